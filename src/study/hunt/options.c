#include "study/hunt/options.h"

/* Steps take a microsecond each, so that a clock never gives the same token twice. */
enum { STEP_TIME = 1, ROOM_FOR_STEPS = 100 * STEP_TIME };

typedef struct {
    Micros earliest, latest;
} Window;

static const Window any_time = {0, FOREVER}, no_time = {FOREVER, FOREVER};

int course_fault_ended_by(const Course *course, const Move *move)
{
    for (int i = 0; i < course->faults && move->kind == MOVE_WAKE; i++)
        if (move->due == course->injected[i].due && move->buyer == course->injected[i].buyer)
            return i;
    return -1;
}

/* A reply that is later than the buyer's time-out is another of the space's faults. */
static Window fault_window(const Course *course, const Injected *injected)
{
    Micros timeout = course->space->plan.scenario.command_timeout;
    bool is_reply = injected->fault.kind == FAULT_LATE_REPLY && timeout < FOREVER;
    return is_reply ? (Window){0, injected->since + timeout - STEP_TIME} : any_time;
}

static Window work_window(const Course *course, const Move *move)
{
    const SearchSpace *space = course->space;
    Micros most = move->since >= course->slowdown_since ? space->slowest_work : space->most_work;
    Micros timeout = space->plan.scenario.timeout;
    return (Window){move->since + MIN(space->least_work, timeout),
                    move->since + MIN(most, timeout)};
}

static Window window_of(const Course *course, const Move *move)
{
    const SearchSpace *space = course->space;
    int ended = course_fault_ended_by(course, move);
    switch (move->kind) {
    case MOVE_ARRIVE:
        return any_time;
    case MOVE_RETRY:
        return course->polls < space->bounds.polls ? any_time : no_time;
    case MOVE_LAND:
        return (Window){move->since, move->since + space->plan.scenario.rtt};
    case MOVE_END_WORK:
        return work_window(course, move);
    default:
        return ended < 0 ? (Window){move->due, move->due}
                         : fault_window(course, &course->injected[ended]);
    }
}

/* Whether the move carries on what the last step began. */
static bool continues(const Course *course, const Move *move)
{
    return move->kind == MOVE_LAND && move->task == course->running_task;
}

/* How late anything may be, so that events that are this close come in any order. */
static Micros slack_of(const Course *course)
{
    return course->space->bounds.resolution / 2;
}

/* How far the clock may go before something else must happen. */
typedef struct {
    Micros at;
    /*
     * Only sleeps end then. A move just before that is the same as one just after it, with the
     * sleeper overtaken, so it need not be tried.
     */
    bool is_soft;
} Horizon;

static Horizon horizon_without(const Course *course, const Junction *junction,
                               const Window *windows, int left_out)
{
    Micros first = FOREVER, first_hard = FOREVER;
    for (int i = 0; i < junction->count; i++) {
        if (i == left_out)
            continue;
        first = MIN(first, windows[i].latest);
        if (junction->moves[i].kind != MOVE_WAKE || windows[i].earliest < windows[i].latest)
            first_hard = MIN(first_hard, windows[i].latest);
    }
    return (Horizon){first, first == FOREVER || first_hard > first + slack_of(course)};
}

/* Offers the move at each moment of its window that is worth trying. */
static void offer(const Course *course, Decision move, Window window, Horizon horizon,
                  GArray *options)
{
    Micros slack = slack_of(course);
    if (window.earliest >= FOREVER || window.earliest > horizon.at + slack)
        return;
    move.at = MAX(move.at, window.earliest);
    g_array_append_val(options, move);

    Micros last = MIN(window.latest, horizon.at - ROOM_FOR_STEPS);
    if (last > move.at + slack && (last == window.latest || !horizon.is_soft)) {
        move.at = last;
        g_array_append_val(options, move);
    }
}

void options_at_junction(const Course *course, const Junction *junction, GArray *options)
{
    Window *windows = g_newa(Window, junction->count + 1);
    int continuation = -1;
    for (int i = junction->count; i-- > 0;) {
        windows[i] = window_of(course, &junction->moves[i]);
        continuation = continues(course, &junction->moves[i]) ? i : continuation;
    }
    bool may_reorder = course->reorderings < course->space->bounds.reorderings &&
                       course_may_depart(course) && !course->has_only_sent;
    for (int i = 0; i < junction->count; i++) {
        Decision move = {junction->now + STEP_TIME, (uint16_t)i, DECIDE_MOVE,
                         .reorders = continuation >= 0 && i != continuation};
        if (may_reorder || !move.reorders)
            offer(course, move, windows[i], horizon_without(course, junction, windows, i), options);
    }
}

void options_at_failpoint(const Course *course, const Target *target, Micros now, GArray *options)
{
    const SearchSpace *space = course->space;
    g_array_append_val(options, ((Decision){.at = now, .kind = DECIDE_NO_FAULT}));
    bool may_repeat = !target->follow_up || target->at == AT_RETURN; /* A repeat is not repeated. */
    for (guint i = 0; i < space->faults->len; i++) {
        const Fault *fault = &g_array_index(space->faults, Fault, i);
        if (fault->at == target->at && (may_repeat || fault->kind != FAULT_REPEAT))
            g_array_append_val(options, ((Decision){now, (uint16_t)i, DECIDE_FAULT, false}));
    }
}

bool course_is_in_passing(const Course *course, const Junction *junction, const GArray *options)
{
    const SearchSpace *space = course->space;
    if (options->len < 2 || course->polls >= space->bounds.polls ||
        space->plan.scenario.rtt > slack_of(course))
        return false;
    for (int i = 0; i < junction->count; i++)
        if (junction->moves[i].kind == MOVE_LAND)
            return true;
    return g_array_index(options, Decision, 0).kind == DECIDE_NO_FAULT;
}

/* ---- Telling states apart ---- */

/* Work or a late reply, which may last only so much longer. */
static bool has_time_left(const Course *course, const Move *move)
{
    return move->kind == MOVE_END_WORK ||
           (course_fault_ended_by(course, move) >= 0 && window_of(course, move).latest < FOREVER);
}

static void digest_move(const Course *course, const Move *move, Digest *digest)
{
    Window window = window_of(course, move);
    digest_add(digest, move->kind);
    digest_add_buyer(digest, move->buyer);
    digest_add(digest, move->is_helper | move->follow_up << 1);
    digest_add(digest, move->kind == MOVE_LAND ? move->lock : 0);
    digest_add(digest, move->role);
    digest_add(digest, continues(course, move));
    digest_add(digest, (course_fault_ended_by(course, move) < 0) | has_time_left(course, move)
                                                                       << 1);
    if (move->kind != MOVE_RETRY)
        digest_add_moment(digest, move->kind == MOVE_LAND ? window.latest : window.earliest);
    digest_end_item(digest);
}

/* By the buyers' hashes first, which do not depend on their names. */
static bool ranks_before(const Digest *digest, const Move *one, const Move *other)
{
    uint64_t first = digest->of_buyer[one->buyer], second = digest->of_buyer[other->buyer];
    if (first != second)
        return first < second;
    return one->buyer != other->buyer ? one->buyer < other->buyer
                                      : one->follow_up < other->follow_up;
}

/* Returns a hash of the times for which the budget has no room. */
static uint64_t count_time_left(const Course *course, const Junction *junction,
                                const Digest *digest, Budget *budget)
{
    uint64_t rest = 0;
    const Move *end = junction->moves + junction->count;
    for (const Move *move = junction->moves; move < end; move++) {
        if (!has_time_left(course, move))
            continue;
        int rank = 0;
        for (const Move *other = junction->moves; other < end; other++)
            rank += ranks_before(digest, other, move) && has_time_left(course, other);
        Micros left = window_of(course, move).latest - junction->now + digest->resolution / 2;
        left = CLAMP(left / digest->resolution, 0, INT32_MAX);
        if (rank < DIGEST_BUYERS)
            budget->time_left[rank] = (int32_t)left;
        else
            rest += random_next(&(Random){(uint64_t)left << 8 | (uint64_t)rank});
    }
    return rest;
}

uint64_t course_digest(const Course *course, const Junction *junction, Digest *digest,
                       Budget *budget)
{
    for (int i = 0; i < junction->count; i++)
        digest_move(course, &junction->moves[i], digest);
    digest_add(digest, course->slowdown_since < FOREVER);
    digest_end_item(digest);
    uint64_t state = digest_close(digest);

    *budget = (Budget){
        (uint8_t)course->faults, (uint8_t)course->reorderings, (uint8_t)course->polls, {0}};
    return state + count_time_left(course, junction, digest, budget);
}

bool budget_covers(const Budget *budget, const Budget *other)
{
    for (int i = 0; i < DIGEST_BUYERS; i++)
        if (budget->time_left[i] < other->time_left[i])
            return false;
    return budget->faults <= other->faults && budget->reorderings <= other->reorderings &&
           budget->polls <= other->polls;
}
