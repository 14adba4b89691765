#include "lab/offers.h"

static const char *const fault_words[FAULT_KIND_COUNT] = {
    [FAULT_PAUSE] = "Pause",
    [FAULT_CRASH] = "Crash",
    [FAULT_PARTITION] = "Cut it off from the lock",
    [FAULT_EVICT] = "Evict the lock's key",
    [FAULT_RESTART] = "Restart the lock's server",
    [FAULT_FAILOVER] = "Cause a failover",
};

static const char *const failpoint_doings[FAILPOINT_COUNT] = {
    [AT_MID_ACQUIRE] = "is about to set the expiry",
    [AT_AFTER_READ] = "has just read the stock",
    [AT_BEFORE_WRITE] = "is about to write the stock",
    [AT_BEFORE_RELEASE] = "is about to release the lock",
    [AT_MID_RELEASE] = "is about to delete the key",
    [AT_GRANT] = "has just got the lock",
};

/* The fault that this move ends, or FAULT_KIND_COUNT. */
static FaultKind fault_ended_by(const Course *course, const Move *move)
{
    int ended = course_fault_ended_by(course, move);
    return ended < 0 ? FAULT_KIND_COUNT : course->injected[ended].fault.kind;
}

static const char *wake_words(const Course *course, const Move *move)
{
    FaultKind fault = fault_ended_by(course, move);
    if (fault != FAULT_KIND_COUNT)
        return fault == FAULT_PAUSE ? "End the pause" : "End the partition";
    return move->is_helper ? "Let its renewal wake up" : "Stop waiting";
}

static Label landing_words(const Course *course, const Move *move)
{
    const char *what = move->is_helper ? "Background command" : "Next command";
    if (move->role >= ROLE_LOCK && course->space->bounds.nodes > 1)
        return label_printf("%s to node %d", what, move->role + 1);
    return label_printf("%s to the %s", what, move->role == ROLE_STOCK ? "stock" : "lock");
}

static Label move_words(const Course *course, const Move *move)
{
    static const char *const plain[] = {[MOVE_ARRIVE] = "Arrive",
                                        [MOVE_RETRY] = "Try the lock again",
                                        [MOVE_END_WORK] = "Finish the work",
                                        [MOVE_EXPIRE] = "Wait: a key expires"};
    if (move->kind == MOVE_LAND)
        return landing_words(course, move);
    return label_printf("%s",
                        move->kind == MOVE_WAKE ? wake_words(course, move) : plain[move->kind]);
}

Offer offer_for(const PathEnd *end, guint index)
{
    const SearchSpace *space = end->course->space;
    const Decision *options = (const Decision *)(void *)end->options->data;
    Decision decision = options[index];
    Micros wait = (decision.at - end->junction.now) / MILLISECOND * MILLISECOND;
    Offer offer = {decision, end->buyer, wait, .words = {"Continue"}};
    if (decision.kind == DECIDE_MOVE) {
        const Move *move = &end->junction.moves[decision.index];
        offer.buyer = move->buyer;
        offer.is_late = index > 0 && options[index - 1].index == decision.index;
        offer.words = move_words(end->course, move);
    } else if (decision.kind == DECIDE_FAULT) {
        const Fault *fault = &g_array_index(space->faults, Fault, decision.index);
        Label nodes = label_printf(" (%d of %d)", fault->nodes, (int)space->bounds.nodes);
        bool names_nodes = fault_hits_server(fault->kind) && space->bounds.nodes > 1;
        offer.words = label_printf("%s%s", fault_words[fault->kind], names_nodes ? nodes.text : "");
    }
    return offer;
}

static bool has_crashed(const Course *course, int buyer)
{
    for (int i = 0; i < course->faults; i++)
        if (course->injected[i].buyer == buyer && course->injected[i].fault.kind == FAULT_CRASH)
            return true;
    return false;
}

const char *doing_of(const PathEnd *end, int buyer, bool is_present)
{
    if (buyer == end->buyer)
        return failpoint_doings[end->at];
    if (has_crashed(end->course, buyer))
        return "has crashed";
    const char *doing = is_present ? "is waiting" : "has left";
    for (int i = 0; i < end->junction.count; i++) {
        const Move *move = &end->junction.moves[i];
        if (move->kind == MOVE_ARRIVE && move->buyer <= buyer)
            return "has not come yet";
        if (move->buyer != buyer || move->is_helper)
            continue;
        if (move->kind == MOVE_LAND)
            return "has a command on its way";
        if (move->kind == MOVE_END_WORK)
            doing = "is working";
        else if (move->kind == MOVE_RETRY)
            doing = "was refused, and will try again";
        else if (fault_ended_by(end->course, move) == FAULT_PAUSE)
            doing = "is paused";
    }
    return doing;
}
