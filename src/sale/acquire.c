#include "sale/acquire.h"

#include "sale/cart.h"
#include "sale/hold.h"
#include "sale/record.h"
#include "sale/stuck/livelock.h"
#include "world/network.h"

/* One attempt, as the buyer sees it: a grant whose reply is lost looks like a failure. */
static Attempt attempt(CartLine *line, Micros deadline)
{
    Attempt answer = line->lock.shared->type->attempt(&line->lock, deadline);
    if (answer == ATTEMPT_GRANTED && !hold_failpoint(&line->lock, AT_GRANT))
        answer = ATTEMPT_FAILED;
    if (answer == ATTEMPT_GRANTED) {
        hold_start_renewing(line);
        return answer;
    }
    if (line->hold && can_go_on(line->buyer))
        hold_abandon(line, ENDING_UNHEARD);
    livelock_count_failed_attempt(line->buyer->sale);
    return answer;
}

static void withdraw(CartLine *line)
{
    const LockType *type = line->lock.shared->type;
    if (type->abandon)
        type->abandon(&line->lock);
}

static bool turn_away(CartLine *line, bool gave_up)
{
    RECORD(line, EVENT_TURNED_AWAY, .buyer = line->lock.buyer, .gave_up = gave_up);
    return false;
}

static bool stop_polling(CartLine *line, bool gave_up)
{
    const LockType *type = line->lock.shared->type;
    if (type->stop_polling)
        type->stop_polling(&line->lock);
    return turn_away(line, gave_up);
}

/* Like an attempt with no answer, such a refusal may leave keys behind, so no poll may be skipped.
 */
static bool refusal_may_keep_votes(const Sale *sale)
{
    return sale->lock->nodes > 1 && sale->scenario->redlock_style == REDLOCK_NODE;
}

static bool poll_for_lock(CartLine *line, Poll *poll)
{
    Buyer *buyer = line->buyer;
    const Scenario *scenario = buyer->sale->scenario;
    bool looks_at_stock = scenario->update != UPDATE_STALE_READ && !is_cancellation(buyer);
    Micros deadline = poll->give_up_at;
    poll->opaque =
        lock_is(line->lock.shared->type, LOCK_OPAQUE) || line->lock.shared->losers_free_it;
    do {
        world_attempt_begins(line->lock.task);
        Attempt answer = attempt(line, deadline);
        poll->attempts++;
        poll->granted = answer == ATTEMPT_GRANTED;
        poll->likeness = line->lock.likeness;
        poll->failed = answer == ATTEMPT_FAILED;
        if (poll->failed && can_go_on(line->buyer))
            withdraw(line);
        poll->failed |= answer == ATTEMPT_REFUSED && refusal_may_keep_votes(buyer->sale);
        world_attempt_ends(line->lock.task, poll);
        if (answer == ATTEMPT_GRANTED)
            return true;
        if (!can_go_on(line->buyer))
            return false;
        if (poll->attempts == 1 && answer == ATTEMPT_REFUSED)
            record_refusal(buyer->sale, buyer->task, line->item->shelf, buyer->number);
        if (poll->opaque && answer == ATTEMPT_REFUSED)
            line->shelf->refusals++;
        if (looks_at_stock && cart_sees_too_little(line))
            return stop_polling(line, false);
        if (poll->attempts >= poll->most_attempts || world_now(line->lock.task) >= deadline)
            return can_go_on(line->buyer) && stop_polling(line, true);
    } while (world_retry(line->lock.task, poll) != IO_STOPPED);
    return false;
}

static bool wait_for_lock(CartLine *line, Micros deadline)
{
    enum { RECONNECT_DELAY = 10 * MILLISECOND };
    for (;;) {
        Attempt answer = attempt(line, deadline);
        if (answer == ATTEMPT_GRANTED)
            return true;
        if (!can_go_on(line->buyer))
            return false;
        Micros now = world_now(line->lock.task);
        /* A connection that fails is closed, and the cart's earlier locks go with it. */
        bool loses_cart = answer == ATTEMPT_FAILED && line->lock.is_nested &&
                          lock_is(line->lock.shared->type, LOCK_HELD_BY_CONNECTION);
        if (loses_cart)
            holds_lose_connection(line->buyer, ENDING_BACKED_OUT);
        if (now >= deadline || answer == ATTEMPT_ABORTED || loses_cart) {
            withdraw(line);
            return turn_away(line, true);
        }
        if (answer == ATTEMPT_REFUSED)
            continue;
        Micros retry_at = MAX(now + RECONNECT_DELAY, network_unreachable_until(line->lock.task));
        world_sleep_until(line->lock.task, MIN(retry_at, deadline));
    }
}

static bool take_local_lock(CartLine *line, Micros deadline)
{
    HostMutexes *mutexes = line->shelf->local_locks;
    line->has_local_lock = mutexes && host_mutex_lock(mutexes, &line->lock, deadline);
    return !mutexes || line->has_local_lock || (can_go_on(line->buyer) && turn_away(line, true));
}

/* A buyer goes on where its stand-in stopped, if it had one. */
static void start_polls(Buyer *buyer, Poll *poll, const Poll *so_far)
{
    Micros since = so_far ? so_far->since : world_now(buyer->task);
    poll_start(poll, buyer->sale->scenario, &buyer->retries, since);
    if (so_far) {
        poll->attempts = so_far->attempts;
        buyer->retries = *so_far->random;
    } else if (is_cancellation(buyer)) { /* It is a background job, which never gives up. */
        poll->most_attempts = UNLIMITED;
        poll->give_up_at = FOREVER;
    }
}

static bool acquire(CartLine *line)
{
    Buyer *buyer = line->buyer;
    Sale *sale = buyer->sale;
    const Poll *so_far = world_take_over(buyer->task);
    Poll poll;
    start_polls(buyer, &poll, so_far);
    Micros now = line->requested = poll.since;
    Micros blocks_until = poll.most_attempts == 1 ? now : poll.give_up_at;
    bool can_deadlock = line > buyer->lines && blocks_until > now;
    line_select(line);
    if (can_deadlock)
        record_wait(line);
    if (sale->can_jam && !so_far)
        line->shelf->contenders++;
    bool granted = take_local_lock(line, blocks_until) &&
                   (lock_is(sale->plan->lock, LOCK_BLOCKS) ? wait_for_lock(line, blocks_until)
                                                           : poll_for_lock(line, &poll));
    if (sale->can_jam)
        line->shelf->contenders--;
    if (can_deadlock && can_go_on(buyer))
        RECORD(line - 1, EVENT_WAITED);
    if (!granted && sale->is_stuck)
        record_refusal(buyer->sale, buyer->task, line->item->shelf, buyer->number);
    return granted;
}

bool acquire_all(Buyer *buyer)
{
    FOR_EACH_LINE(line, buyer)
        if (!acquire(line))
            return false;
    return true;
}
