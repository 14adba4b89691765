/* The sentence for each step that concerns the lock or a fault. */
#include "history/account/sentences.h"

#include "history/account/explain.h"
#include "history/account/stock_sentences.h"

/* The user's own lock is taken to keep to its TTL, unless its key showed another lease. */
static bool lease_is_assumed(const Context *context)
{
    return context->config->lock_is_opaque && context->entry->lease == context->config->lease;
}

static void tell_grant(const Context *context)
{
    const Hold *hold = context->hold;
    HoldList holders = snapshot_list(context->snapshot, STATE_HOLDERS);
    HoldList believers = snapshot_list(context->snapshot, STATE_BELIEVERS);
    tell(context, "Hold %d begins%s", hold->n,
         hold->is_repeat ? ", for a request that was sent again" : "");
    if (checker_lock_scope(context->config) == SCOPE_NONE)
        return;
    tell(context, ": buyer %d is granted %s", hold->buyer,
         context->config->is_per_host ? "the lock of its own host" : "the lock");
    if (hold->key && !context->snapshots->checker->has_lines)
        tell(context, " of %s", hold->key);
    if (context->entry->lease && !context->config->lock_is_opaque)
        tell(context, " for %s", MS(context->entry->lease));
    if (hold->token_rank)
        tell(context, ", with token %d", hold->token_rank);
    if (holders.count && context->config->is_per_host) {
        tell(context, ", while ");
        tell_holds(context, holders, "has that of another host", "have those of other hosts");
    } else if (holders.count) {
        tell(context, ", although ");
        tell_holds(context, holders, "has not released it", "have not released it");
    } else if (believers.count) {
        tell(context, ", while ");
        tell_holds(context, believers, "still believes that it has it",
                   "still believe that they have it");
    }
}

static void tell_admit(const Context *context)
{
    HoldList holders = snapshot_list(context->snapshot, STATE_HOLDERS);
    tell(context, "Hold %d begins: the acquire tells buyer %d yes, but ", context->hold->n,
         context->hold->buyer);
    if (holders.count)
        tell_holds(context, holders, "still has the lock", "still have the lock");
    else
        tell(context, "does not give it the lock");
    tell_tone(context, TONE_WARNING, 0);
}

static void tell_refused(const Context *context)
{
    HoldList holders = snapshot_list(context->snapshot, STATE_HOLDERS);
    tell(context, "Buyer %d asks for the lock, and is refused", context->detail->buyer);
    if (!holders.count)
        return;
    bool has_left = hold_state(context->snapshots, holders.first[0])->has_left;
    tell(context,
         has_left ? ": hold %d has gone, but the lock is still its own" : ": hold %d has it",
         holders.first[0]);
    tell_tone(context, has_left ? TONE_WARNING : TONE_NEUTRAL, holders.first[0]);
}

static void tell_gave_up(const Context *context)
{
    int64_t others = context->snapshots->checker->gave_up - 1;
    tell(context, "Buyer %d stops asking for the lock, and leaves with no order",
         context->detail->buyer);
    if (others > 0)
        tell(context, ". So %s %s more in this sale", others == 1 ? "does" : "do", COUNT(others));
}

static void tell_check(const Context *context)
{
    static const char *const answers[] = {
        [ANSWER_YES] = "is told yes", [ANSWER_NO] = "is told no", [ANSWER_NONE] = "gets no answer"};
    tell(context, "Hold %d asks whether the lock is still its own, and %s", context->hold->n,
         answers[context->detail->answer]);
}

static void tell_server_fault(const Context *context)
{
    const Detail *fault = context->detail;
    if (fault->nodes)
        tell(context, "On %d of the lock's servers, ", fault->nodes);
    else
        tell(context, "On the lock's server, ");
    if (fault->fault == FAULT_CLOCK_JUMP)
        tell(context, "the clock jumps forward by %s", MS(fault->length));
    else
        tell(context, fault->fault == FAULT_EVICT ? "the lock's key is evicted"
                      : fault->fault == FAULT_RESTART
                          ? "a restart deletes every key"
                          : "a replica that never saw the grant takes over");
}

static void tell_client_fault(const Context *context)
{
    const Detail *fault = context->detail;
    int32_t hold = context->hold->n;
    switch ((FaultKind)fault->fault) {
    case FAULT_PAUSE:
        tell(context, "Hold %d freezes for %s", hold, MS(fault->length));
        break;
    case FAULT_CRASH:
        tell(context, "Hold %d crashes", hold);
        break;
    case FAULT_SLOWDOWN:
        tell(context, "The shop slows down: work that starts in the next %s takes longer",
             MS(fault->length));
        break;
    case FAULT_RELEASE_ERROR:
        tell(context, "Hold %d gets a fault: its release will not reach the server", hold);
        break;
    case FAULT_RENEW_ERROR:
        tell(context, "Hold %d stops renewing its lease, and is not told", hold);
        break;
    case FAULT_REPEAT:
        tell(context,
             fault->failpoint == AT_RETURN ? "The cancellation of hold %d's order is sent again"
                                           : "The request of hold %d is sent again",
             hold);
        if (fault->length)
            tell(context, ", and will come in %s", MS(fault->length));
        break;
    case FAULT_LOST_REPLY:
        tell(context, "The reply to hold %d is lost, so its buyer never learns of the grant", hold);
        break;
    case FAULT_LATE_REPLY:
        tell(context, "The reply to hold %d is delayed for %s, and its lease has already begun",
             hold, MS(fault->length));
        break;
    case FAULT_PARTITION:
        tell(context, "A partition delays all lock traffic of hold %d for %s", hold,
             MS(fault->length));
        break;
    case FAULT_DISCONNECT:
        tell(context, "Hold %d is cut off from the lock's servers for %s", hold, MS(fault->length));
        break;
    default:
        tell(context, "Hold %d gets a fault: it will forget to release the lock", hold);
        break;
    }
}

static void tell_fault(const Context *context)
{
    static const char *const places[FAILPOINT_COUNT] = {
        [AT_MID_ACQUIRE] = ", after the key is set and before it has an expiry",
        [AT_BEFORE_WRITE] = ", just before its write",
        [AT_BEFORE_RELEASE] = ", just before its release",
        [AT_MID_RELEASE] = ", between its check that the lock is its own and its DEL",
    };
    const Detail *fault = context->detail;
    tell_tone(context, TONE_WARNING, 0);
    if (fault_hits_server(fault->fault)) {
        tell_server_fault(context);
        return;
    }
    tell_client_fault(context);
    if (places[fault->failpoint] && (fault->fault == FAULT_PAUSE || fault->fault == FAULT_CRASH))
        tell(context, "%s", places[fault->failpoint]);
}

static bool is_mistaken(const HoldState *state)
{
    return state->is_in[STATE_BELIEVERS] && !state->is_in[STATE_HOLDERS];
}

static void tell_wake(const Context *context)
{
    tell(context, "Hold %d wakes up", context->hold->n);
    if (!is_mistaken(context->state))
        return;
    tell(context, ", and believes that it still has the lock");
    tell_tone(context, TONE_WARNING, 0);
}

static void tell_renewal(const Context *context)
{
    const Detail *renewal = context->detail;
    int32_t hold = context->hold->n;
    if (renewal->effect == EFFECT_REVIVED)
        tell(context, "Hold %d's renewal finds the key gone, and sets it again", hold);
    else if (renewal->effect == EFFECT_TOOK_OVER)
        tell(context, "Hold %d's renewal overwrites another buyer's lock", hold);
    else if (renewal->answer != ANSWER_YES)
        tell(context, "Hold %d fails to renew its lease%s", hold,
             context->state->has_left ? "" : ", and continues to work");
    else if (renewal->effect == EFFECT_MISSED)
        tell(context,
             "Hold %d is told that its lease is renewed, but the key's expiry does not change",
             hold);
    else if (!context->state->is_in[STATE_HOLDERS])
        tell(context, "Hold %d is told that its lease is renewed, but the lock is not its own",
             hold);
    else
        tell(context, "Hold %d renews its lease%s", hold,
             context->state->has_left ? ", although it has finished" : "");
    if (!context->state->is_in[STATE_HOLDERS] || renewal->answer != ANSWER_YES ||
        renewal->effect == EFFECT_MISSED)
        tell_tone(context, TONE_WARNING, 0);
}

static void tell_expiry(const Context *context)
{
    const HoldState *state = context->state;
    int32_t hold = context->hold->n;
    tell(context, "Hold %d's lease runs out%s%s%s", hold,
         context->moment->fate == LOCK_TAKEN ? " early" : "",
         state->is_in[STATE_FROZEN] ? " while it is frozen" : "",
         lease_is_assumed(context) ? ", according to the TTL" : "");
    if (!state->is_in[STATE_BELIEVERS]) {
        tell(context, ", which frees the lock");
        return;
    }
    tell(context, ": the lock is free, and hold %d does not know", hold);
    tell_tone(context, TONE_WARNING, 0);
}

static void tell_loss(const Context *context)
{
    const Entry *entry = context->entry;
    const Entry *next = entry->next ? entry_of(context->snapshots->checker, entry->next) : NULL;
    bool believes = context->state->is_in[STATE_BELIEVERS];
    if (context->moment->fate == LOCK_TAKEN)
        tell(context, "Hold %d has lost the lock%s", entry->hold.n,
             believes ? ", and is not told" : "");
    else if (next && next->removal == EFFECT_UNNESTED && next->hold.buyer == entry->hold.buyer)
        tell(context,
             "Buyer %d asks again, and the lock counts that as a second entry by its owner",
             entry->hold.buyer);
    else
        tell(context, "By now the lock is no longer hold %d's", entry->hold.n);
    tell_tone(context, believes ? TONE_WARNING : TONE_NEUTRAL, 0);
}

static void tell_late_release(const Context *context)
{
    const Entry *entry = context->entry;
    bool is_foreign = entry->hold.release == RELEASE_FOREIGN;
    tell(context, "The release that hold %d gave up on reaches the server, and %s", entry->hold.n,
         is_foreign        ? "deletes another buyer's lock"
         : entry->is_freed ? "frees the lock"
                           : "frees nothing");
    tell_tone(context, is_foreign ? TONE_WARNING : TONE_NEUTRAL, entry->victim);
}

static void tell_release(const Context *context)
{
    const Entry *entry = context->entry;
    int32_t hold = entry->hold.n;
    if (context->detail) {
        tell_late_release(context);
        return;
    }
    if (entry->hold.release != RELEASE_OK || release_left_lock(entry))
        tell_tone(context, TONE_WARNING, entry->victim);

    if (entry->told == ANSWER_NONE)
        tell(context, "Hold %d tries to release the lock, and gets an error", hold);
    else if (entry->removal == EFFECT_UNNESTED)
        tell(context, "Hold %d releases once, but its buyer entered twice, so the lock stays",
             hold);
    else if (entry->removal == EFFECT_MISSED)
        tell(context, "Hold %d runs its release, but the lock stays its own", hold);
    else if (entry->hold.release == RELEASE_LOST)
        tell(context, "Hold %d tries to release the lock, but it is not its own", hold);
    else if (entry->hold.release == RELEASE_OK)
        tell(context, "Hold %d releases the lock%s", hold,
             context->state->is_in[STATE_WORKING] ? ", before its write reaches the store" : "");
    else if (context->config->is_reentered)
        tell(context, "Hold %d releases a lock that others have entered since", hold);
    else if (entry->victim)
        tell(
            context,
            "Hold %d releases a lock that is no longer its own, and so deletes the lock of hold %d",
            hold, entry->victim);
    else
        tell(context,
             "Hold %d releases a lock that is no longer its own, and so deletes another buyer's "
             "lock",
             hold);
}

static void tell_leave(const Context *context)
{
    if (context->hold->ending == ENDING_UNHEARD)
        tell(context, "Buyer %d has given up on that attempt, and never learns of the grant",
             context->hold->buyer);
    else
        tell(context, "Hold %d ends, and never releases the lock", context->hold->n);
    tell_tone(context, TONE_WARNING, 0);
}

void tell_moment(StepText *step_text, const Snapshots *snapshots, const Moment *moment,
                 const Moment *write)
{
    static void (*const tellers[STEP_KIND_COUNT])(const Context *) = {
        [STEP_GRANT] = tell_grant,       [STEP_ADMIT] = tell_admit,
        [STEP_REFUSED] = tell_refused,   [STEP_GAVE_UP] = tell_gave_up,
        [STEP_READ] = tell_read,         [STEP_CHECK] = tell_check,
        [STEP_FAULT] = tell_fault,       [STEP_WAKE] = tell_wake,
        [STEP_RENEWAL] = tell_renewal,   [STEP_EXPIRY] = tell_expiry,
        [STEP_LOSS] = tell_loss,         [STEP_WRITE] = tell_write,
        [STEP_FINISH] = tell_finish,     [STEP_RELEASE] = tell_release,
        [STEP_LEAVE] = tell_leave,       [STEP_CANCEL] = tell_cancel,
        [STEP_ROLLBACK] = tell_rollback, [STEP_RETURN] = tell_return,
        [STEP_DEADLOCK] = tell_deadlock,
    };
    const HoldState *state = moment->entry ? hold_state(snapshots, moment->entry->hold.n) : NULL;
    tellers[moment->kind](&(Context){
        .step_text = step_text,
        .snapshots = snapshots,
        .config = &snapshots->checker->config,
        .snapshot = &snapshots->of_key[moment->key],
        .moment = moment,
        .detail = moment->detail,
        .write = write ? write->detail : NULL,
        .entry = moment->entry,
        .state = state,
        .hold = state ? state->hold : NULL,
    });
}
