/* One sentence for each kind of step. */
#include "history/account/sentences.h"

#include "history/account/explain.h"

typedef struct {
    Telling *telling;
    const Scenes *scenes;
    const CheckerConfig *config;
    const Scene *scene;
    const Moment *moment;
    const Detail *detail, *write;
    const Entry *entry;
    const HoldState *state;
    const Hold *hold;
} Context;

G_GNUC_PRINTF(2, 3) static void say(const Context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(context->telling->text, format, arguments);
    va_end(arguments);
}

static void warn(const Context *context, Tone tone, int32_t other)
{
    context->telling->tone = MAX(context->telling->tone, tone);
    if (other)
        context->telling->other = other;
}

/* "hold 1 has", "holds 1 and 2 have", "hold 1 and 7 more have" */
static void say_holds(const Context *context, HoldList holds, const char *one, const char *many)
{
    if (holds.count == 1)
        say(context, "hold %d %s", holds.first[0], one);
    else if (holds.count == 2)
        say(context, "holds %d and %d %s", holds.first[0], holds.first[1], many);
    else
        say(context, "hold %d and %s more %s", holds.first[0], COUNT(holds.count - 1), many);
    warn(context, TONE_WARNING, holds.first[0]);
}

static void tell_grant(const Context *context)
{
    const Hold *hold = context->hold;
    HoldList holders = scene_list(context->scene, STATE_HOLDERS);
    HoldList believers = scene_list(context->scene, STATE_BELIEVERS);
    say(context, "Hold %d begins", hold->n);
    if (checker_lock_scope(context->config) == SCOPE_NONE)
        return;
    say(context, ": buyer %d is granted %s", hold->buyer,
        context->config->is_per_host ? "the lock of its own host" : "the lock");
    if (context->entry->lease && !context->config->lock_is_opaque)
        say(context, " for %s", MS(context->entry->lease));
    if (hold->token_rank)
        say(context, ", with token %d", hold->token_rank);
    if (holders.count && context->config->is_per_host) {
        say(context, ", while ");
        say_holds(context, holders, "has that of another host", "have those of other hosts");
    } else if (holders.count) {
        say(context, ", although ");
        say_holds(context, holders, "has not released it", "have not released it");
    } else if (believers.count) {
        say(context, ", while ");
        say_holds(context, believers, "still believes that it has it",
                  "still believe that they have it");
    }
}

static void tell_admit(const Context *context)
{
    HoldList holders = scene_list(context->scene, STATE_HOLDERS);
    say(context, "Hold %d begins: the acquire tells buyer %d yes, but ", context->hold->n,
        context->hold->buyer);
    if (holders.count)
        say_holds(context, holders, "still has the lock", "still have the lock");
    else
        say(context, "the lock does not become its own");
    warn(context, TONE_WARNING, 0);
}

static void tell_refused(const Context *context)
{
    HoldList holders = scene_list(context->scene, STATE_HOLDERS);
    say(context, "Buyer %d asks for the lock, and is refused", context->detail->buyer);
    if (!holders.count)
        return;
    bool has_left = hold_state(context->scenes, holders.first[0])->has_left;
    say(context,
        has_left ? ": hold %d has gone, but the lock is still its own" : ": hold %d has it",
        holders.first[0]);
    warn(context, has_left ? TONE_WARNING : TONE_NEUTRAL, holders.first[0]);
}

static void tell_gave_up(const Context *context)
{
    int64_t others = context->scenes->checker->gave_up - 1;
    say(context, "Buyer %d stops asking for the lock, and leaves with nothing",
        context->detail->buyer);
    if (others > 0)
        say(context, ". So %s %s more in this sale", others == 1 ? "does" : "do", COUNT(others));
}

static void tell_read(const Context *context)
{
    const Hold *hold = context->hold;
    HoldList working = scene_list(context->scene, STATE_WORKING);
    say(context, "Hold %d %sreads ", hold->n,
        checker_lock_scope(context->config) == SCOPE_NONE ? "takes no lock, and " : "");
    if (hold->stock_read == NO_FIGURE)
        say(context, "the stock");
    else
        say(context, "a stock of %s", COUNT(hold->stock_read));
    if (!context->entry->section) {
        say(context, ": there is nothing to sell");
        return;
    }
    if (hold->token_rank)
        say(context, " with token %d", hold->token_rank);
    if (hold->overlapped && working.count) {
        say(context, ", before ");
        say_holds(context, working, "has finished", "have finished");
    }
    if (hold->work > 0)
        say(context, ". It has %s of work to do", MS(hold->work));
}

static void tell_check(const Context *context)
{
    static const char *const answers[] = {
        [ANSWER_YES] = "is told yes", [ANSWER_NO] = "is told no", [ANSWER_NONE] = "gets no answer"};
    say(context, "Hold %d asks whether the lock is still its own, and %s", context->hold->n,
        answers[context->detail->answer]);
}

static void tell_server_fault(const Context *context)
{
    const Detail *fault = context->detail;
    if (fault->nodes)
        say(context, "On %d of the lock's servers, ", fault->nodes);
    else
        say(context, "On the lock's server, ");
    if (fault->fault == FAULT_CLOCK_JUMP)
        say(context, "the clock jumps forward by %s", MS(fault->length));
    else
        say(context, fault->fault == FAULT_EVICT ? "the lock's key is evicted"
                     : fault->fault == FAULT_RESTART
                         ? "a restart wipes out every key"
                         : "a replica that never saw the grant takes over");
}

static void tell_client_fault(const Context *context)
{
    const Detail *fault = context->detail;
    int32_t hold = context->hold->n;
    switch ((FaultKind)fault->fault) {
    case FAULT_PAUSE:
        say(context, "Hold %d freezes for %s", hold, MS(fault->length));
        break;
    case FAULT_CRASH:
        say(context, "Hold %d crashes", hold);
        break;
    case FAULT_SLOWDOWN:
        say(context, "The shop slows down: work that starts in the next %s takes longer",
            MS(fault->length));
        break;
    case FAULT_RELEASE_ERROR:
        say(context, "A fault strikes hold %d: its release will not reach the server", hold);
        break;
    case FAULT_RENEW_ERROR:
        say(context, "Hold %d stops renewing its lease, and is not told", hold);
        break;
    case FAULT_LOST_REPLY:
        say(context, "The reply to hold %d is lost, so its buyer never learns of the grant", hold);
        break;
    case FAULT_LATE_REPLY:
        say(context, "The reply to hold %d is held up for %s, while its lease runs", hold,
            MS(fault->length));
        break;
    case FAULT_PARTITION:
        say(context, "A partition holds up all lock traffic of hold %d for %s", hold,
            MS(fault->length));
        break;
    case FAULT_DISCONNECT:
        say(context, "Hold %d is cut off from the lock's servers for %s", hold, MS(fault->length));
        break;
    default:
        say(context, "A fault strikes hold %d: it will forget to release the lock", hold);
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
    warn(context, TONE_WARNING, 0);
    if (fault_hits_server(fault->fault)) {
        tell_server_fault(context);
        return;
    }
    tell_client_fault(context);
    if (places[fault->place] && (fault->fault == FAULT_PAUSE || fault->fault == FAULT_CRASH))
        say(context, "%s", places[fault->place]);
}

static bool is_mistaken(const HoldState *state)
{
    return state->is_in[STATE_BELIEVERS] && !state->is_in[STATE_HOLDERS];
}

static void tell_wake(const Context *context)
{
    say(context, "Hold %d wakes up", context->hold->n);
    if (!is_mistaken(context->state))
        return;
    say(context, ", and carries on as if the lock were still its own");
    warn(context, TONE_WARNING, 0);
}

static void tell_renewal(const Context *context)
{
    const Detail *renewal = context->detail;
    int32_t hold = context->hold->n;
    if (renewal->effect == EFFECT_REVIVED)
        say(context, "Hold %d's renewal finds the key gone, and sets it again", hold);
    else if (renewal->effect == EFFECT_TOOK_OVER)
        say(context, "Hold %d's renewal overwrites a lock that is another's", hold);
    else if (renewal->answer != ANSWER_YES)
        say(context, "Hold %d fails to renew its lease%s", hold,
            context->state->has_left ? "" : ", and works on");
    else if (!context->state->is_in[STATE_HOLDERS])
        say(context, "Hold %d is told that its lease is renewed, but the lock is not its own",
            hold);
    else
        say(context, "Hold %d renews its lease%s", hold,
            context->state->has_left ? ", although it has finished" : "");
    if (!context->state->is_in[STATE_HOLDERS] || renewal->answer != ANSWER_YES)
        warn(context, TONE_WARNING, 0);
}

static void tell_expiry(const Context *context)
{
    const HoldState *state = context->state;
    int32_t hold = context->hold->n;
    say(context, "Hold %d's lease runs out%s%s%s", hold,
        context->moment->fate == LOCK_TAKEN ? " early" : "",
        state->is_in[STATE_FROZEN] ? " while it is frozen" : "",
        context->config->lock_is_opaque ? ", going by the TTL" : "");
    if (!state->is_in[STATE_BELIEVERS]) {
        say(context, ", which frees the lock");
        return;
    }
    say(context, ": the lock is free, and nothing tells hold %d", hold);
    warn(context, TONE_WARNING, 0);
}

static void tell_loss(const Context *context)
{
    const Entry *entry = context->entry;
    const Entry *next = entry->next ? entry_of(context->scenes->checker, entry->next) : NULL;
    bool believes = context->state->is_in[STATE_BELIEVERS];
    if (context->moment->fate == LOCK_TAKEN)
        say(context, "Hold %d has lost the lock%s", entry->hold.n,
            believes ? ", and is not told" : "");
    else if (next && next->removal == EFFECT_UNNESTED && next->hold.buyer == entry->hold.buyer)
        say(context, "Buyer %d asks again, and the lock counts that as a second entry by its owner",
            entry->hold.buyer);
    else
        say(context, "By now the lock is no longer hold %d's", entry->hold.n);
    warn(context, believes ? TONE_WARNING : TONE_NEUTRAL, 0);
}

static void say_stock_moves(const Context *context, const Detail *change)
{
    int32_t was = context->scene->stock;
    if (was == NO_FIGURE)
        say(context, ", and the stock is now %s", COUNT(change->stock));
    else if (was == change->stock)
        say(context, ", and the stock stays at %s", COUNT(was));
    else
        say(context, ", and the stock goes %sfrom %s to %s", change->stock > was ? "up " : "",
            COUNT(was), COUNT(change->stock));
}

/* A lost update: the write sets what the hold worked out from an old read. */
static void say_overwrite(const Context *context, const Detail *write)
{
    const Scene *scene = context->scene;
    int32_t missed = scene->writes - context->state->writes_at_read;
    if (!write->is_blind || !missed || scene->stock == context->hold->stock_read)
        return;
    say(context, ". Its write rests on the %s that it read, so it overwrites ",
        COUNT(context->hold->stock_read));
    if (missed == 1)
        say(context, "the write of hold %d", scene->last_writer);
    else
        say(context, "the %s writes made since", COUNT(missed));
    warn(context, TONE_BAD, scene->last_writer);
}

static void tell_write(const Context *context)
{
    say(context, "Hold %d writes", context->hold->n);
    say_stock_moves(context, context->detail);
    say_overwrite(context, context->detail);
}

static void tell_rejection(const Context *context)
{
    const Hold *hold = context->hold;
    say(context, "The store rejects the write of hold %d: ", hold->n);
    if (hold->token_rank && hold->token_rank < context->scene->highest_token)
        say(context, "it has token %d, but the store has seen %d", hold->token_rank,
            context->scene->highest_token);
    else
        say(context, "what it read is out of date");
    say(context, ". There is no order");
}

static void tell_sale(const Context *context)
{
    const Hold *hold = context->hold;
    int64_t stock = key_state(context->scenes->checker, context->entry->key)->stock;
    if (hold->item == NO_FIGURE)
        say(context, "Hold %d places an order", hold->n);
    else
        say(context, "Hold %d sells %s", hold->n, item_words(hold->item).text);
    if (context->write)
        say_stock_moves(context, context->write);
    if (hold->ending != ENDING_ORDERED && hold->ending != ENDING_CANCELLED)
        say(context, ". The order counts only once it is committed");
    if (context->write)
        say_overwrite(context, context->write);
    if (hold->duplicate_of && hold->item >= 1)
        say(context, ". Hold %d has already sold that item", hold->duplicate_of);
    if (hold->oversold)
        say(context, ". That makes %s orders for a stock of %s", COUNT(context->scene->orders + 1),
            COUNT(stock));
    if (hold->duplicate_of || hold->oversold)
        warn(context, TONE_BAD, hold->duplicate_of);
}

static void tell_finish(const Context *context)
{
    int32_t hold = context->hold->n;
    if (context->hold->ending == ENDING_REJECTED)
        tell_rejection(context);
    else if (context->hold->ending == ENDING_WITHHELD)
        say(context, "Hold %d cannot confirm that the lock is its own, so it places no order",
            hold);
    else if (context->hold->ending == ENDING_SOLD_OUT)
        say(context, "Hold %d finds that the stock has run out since its read, and places no order",
            hold);
    else
        tell_sale(context);
}

static void tell_late_release(const Context *context)
{
    const Entry *entry = context->entry;
    bool is_foreign = entry->hold.release == RELEASE_FOREIGN;
    say(context, "The release that hold %d gave up on reaches the server, and %s", entry->hold.n,
        is_foreign        ? "deletes a lock that is another's"
        : entry->is_freed ? "frees the lock"
                          : "frees nothing");
    warn(context, is_foreign ? TONE_WARNING : TONE_NEUTRAL, entry->victim);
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
        warn(context, TONE_WARNING, entry->victim);

    if (entry->told == ANSWER_NONE)
        say(context, "Hold %d tries to release the lock, and gets an error", hold);
    else if (entry->removal == EFFECT_UNNESTED)
        say(context, "Hold %d releases once, but its buyer entered twice, so the lock stays", hold);
    else if (entry->removal == EFFECT_MISSED)
        say(context, "Hold %d runs its release, but the lock stays its own", hold);
    else if (entry->hold.release == RELEASE_LOST)
        say(context, "Hold %d goes to release the lock, but it is not its own", hold);
    else if (entry->hold.release == RELEASE_OK)
        say(context, "Hold %d releases the lock%s", hold,
            context->state->is_in[STATE_WORKING] ? ", before its write has landed" : "");
    else if (context->config->is_reentered)
        say(context, "Hold %d releases a lock that others have entered since", hold);
    else if (entry->victim)
        say(context,
            "Hold %d releases a lock that is no longer its own, and so deletes that of hold %d",
            hold, entry->victim);
    else
        say(context, "Hold %d releases a lock that is no longer its own, and so deletes another's",
            hold);
}

static void tell_leave(const Context *context)
{
    if (context->hold->ending == ENDING_UNHEARD)
        say(context, "Buyer %d has given up on that attempt, and never learns of the grant",
            context->hold->buyer);
    else
        say(context, "Hold %d ends, and never releases the lock", context->hold->n);
    warn(context, TONE_WARNING, 0);
}

static void tell_cancel(const Context *context)
{
    say(context, "Hold %d's release failed, so its order is cancelled", context->hold->n);
    say_stock_moves(context, context->detail);
}

static void tell_rollback(const Context *context)
{
    say(context, "Hold %d's write is rolled back", context->hold->n);
    say_stock_moves(context, context->detail);
}

void tell_moment(Telling *telling, const Scenes *scenes, const Moment *moment, const Moment *write)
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
        [STEP_ROLLBACK] = tell_rollback,
    };
    const HoldState *state = moment->entry ? hold_state(scenes, moment->entry->hold.n) : NULL;
    tellers[moment->kind](&(Context){
        .telling = telling,
        .scenes = scenes,
        .config = &scenes->checker->config,
        .scene = &scenes->scenes[moment->key],
        .moment = moment,
        .detail = moment->detail,
        .write = write ? write->detail : NULL,
        .entry = moment->entry,
        .state = state,
        .hold = state ? state->hold : NULL,
    });
}
