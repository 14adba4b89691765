/* A buyer: get the lock, read the stock, update it, release; and again, for each purchase. */
#include "sale/record.h"
#include "sale/stuck/livelock.h"

#include "world/network.h"
#include "world/sql.h"

#include <string.h>

static bool sees_no_stock(Buyer *buyer)
{
    int64_t stock = 0;
    if (store_look(&buyer->sale->store, buyer->task, &stock) == STORE_DONE && stock <= 0)
        buyer->saw_no_stock = true;
    return buyer->saw_no_stock;
}

static bool can_go_on(const Buyer *buyer)
{
    return !buyer->is_dead && !world_stopped(buyer->task);
}

/* One attempt, as the buyer sees it: a grant whose reply is lost looks like a failure. */
static Attempt attempt(Buyer *buyer, Micros deadline)
{
    Attempt answer = buyer->sale->plan->lock->attempt(&buyer->lock, deadline);
    if (answer == ATTEMPT_GRANTED && !hold_failpoint(&buyer->lock, AT_GRANT))
        answer = ATTEMPT_FAILED;
    if (answer == ATTEMPT_GRANTED) {
        hold_start_renewing(buyer);
        return answer;
    }
    if (buyer->hold && can_go_on(buyer))
        hold_abandon(buyer, ENDING_UNHEARD);
    livelock_count_failed_attempt(buyer->sale);
    return answer;
}

static void withdraw(Buyer *buyer)
{
    const LockType *type = buyer->sale->plan->lock;
    if (type->abandon)
        type->abandon(&buyer->lock);
}

static bool turn_away(Buyer *buyer, bool gave_up)
{
    RECORD(buyer, EVENT_TURNED_AWAY, .buyer = buyer->lock.buyer, .gave_up = gave_up);
    return false;
}

static bool stop_polling(Buyer *buyer, bool gave_up)
{
    const LockType *type = buyer->sale->plan->lock;
    if (type->stop_polling)
        type->stop_polling(&buyer->lock);
    return turn_away(buyer, gave_up);
}

/* Like an attempt with no answer, such a refusal may leave keys behind, so no poll may be skipped.
 */
static bool refusal_may_keep_votes(const Sale *sale)
{
    return sale->lock.nodes > 1 && sale->scenario->redlock_style == REDLOCK_NODE;
}

static bool poll_for_lock(Buyer *buyer, Micros deadline)
{
    const Scenario *scenario = buyer->sale->scenario;
    Poll poll = {
        .retry = &scenario->retry,
        .random = &buyer->retries,
        .most_attempts = scenario->tries,
        .give_up_at = deadline,
        .opaque = lock_is(buyer->sale->plan->lock, LOCK_OPAQUE) || buyer->sale->lock.losers_free_it,
    };
    do {
        world_attempt_begins(buyer->task);
        Attempt answer = attempt(buyer, deadline);
        poll.attempts++;
        poll.granted = answer == ATTEMPT_GRANTED;
        poll.failed = answer == ATTEMPT_FAILED;
        if (poll.failed && can_go_on(buyer))
            withdraw(buyer);
        poll.failed |= answer == ATTEMPT_REFUSED && refusal_may_keep_votes(buyer->sale);
        world_attempt_ends(buyer->task, &poll);
        if (answer == ATTEMPT_GRANTED)
            return true;
        if (!can_go_on(buyer))
            return false;
        if (poll.attempts == 1 && answer == ATTEMPT_REFUSED)
            record_refusal(buyer);
        if (poll.opaque && answer == ATTEMPT_REFUSED)
            buyer->sale->refusals++;
        if (sees_no_stock(buyer))
            return stop_polling(buyer, false);
        if (poll.attempts >= poll.most_attempts || world_now(buyer->task) >= deadline)
            return can_go_on(buyer) && stop_polling(buyer, true);
    } while (world_retry(buyer->task, &poll) != IO_STOPPED);
    return false;
}

static bool wait_for_lock(Buyer *buyer, Micros deadline)
{
    enum { RECONNECT_DELAY = 10 * MILLISECOND };
    for (;;) {
        Attempt answer = attempt(buyer, deadline);
        if (answer == ATTEMPT_GRANTED)
            return true;
        if (!can_go_on(buyer))
            return false;
        Micros now = world_now(buyer->task);
        if (now >= deadline) {
            withdraw(buyer);
            return turn_away(buyer, true);
        }
        if (answer == ATTEMPT_REFUSED)
            continue;
        Micros retry_at = MAX(now + RECONNECT_DELAY, network_unreachable_until(buyer->task));
        world_sleep_until(buyer->task, MIN(retry_at, deadline));
    }
}

static bool take_local_lock(Buyer *buyer, Micros deadline)
{
    HostMutexes *mutexes = buyer->sale->local_locks;
    buyer->has_local_lock = mutexes && host_mutex_lock(mutexes, &buyer->lock, deadline);
    return !mutexes || buyer->has_local_lock || (can_go_on(buyer) && turn_away(buyer, true));
}

static bool acquire(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    Micros deadline = MIN(buyer->requested + sale->scenario->wait, FOREVER);
    Micros blocks_until = sale->scenario->tries == 1 ? buyer->requested : deadline;
    if (sale->can_jam)
        sale->contenders++;
    bool granted = take_local_lock(buyer, blocks_until) &&
                   (lock_is(sale->plan->lock, LOCK_BLOCKS) ? wait_for_lock(buyer, blocks_until)
                                                           : poll_for_lock(buyer, deadline));
    if (sale->can_jam)
        sale->contenders--;
    if (!granted && sale->is_stuck)
        record_refusal(buyer);
    return granted;
}

/* The nth hold to find stock gets the nth time, whichever buyer, lock or engine it is. */
static Micros draw_work(Sale *sale)
{
    int turn = sale->turns++;
    Random random = random_stream((uint64_t)sale->seed, RANDOM_WORK, (uint64_t)turn);
    const Measured *measured = sale->scenario->work.measured;
    if (measured && measured_draw_is_open(measured, random, sale->scenario->timeout))
        sale->has_open_work = true;
    return distribution_draw(&sale->scenario->work, &random, turn);
}

static bool read_stock(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    Update update = sale->scenario->update;
    buyer->guard = (Guard){
        .kind = update == UPDATE_FENCED      ? GUARD_FENCE
                : update == UPDATE_VERSIONED ? GUARD_VERSION
                                             : GUARD_NONE,
        .token = buyer->lock.token,
    };
    if (sale->store.type->read(&sale->store, buyer->task, &buyer->guard, &buyer->stock_read) !=
        STORE_DONE)
        return false;
    buyer->saw_no_stock = buyer->stock_read <= 0;
    buyer->work = buyer->saw_no_stock ? 0 : draw_work(sale);
    RECORD(buyer, EVENT_READ, .stock = (int32_t)buyer->stock_read,
           .work = MIN(buyer->work, sale->scenario->timeout));
    return hold_failpoint(&buyer->lock, AT_AFTER_READ);
}

static void name_owner(Buyer *buyer, int64_t purchase)
{
    const Sale *sale = buyer->sale;
    bool is_shared =
        sale->scenario->owner == OWNER_SHARED && lock_is(sale->plan->lock, LOCK_CHECKS_OWNER);
    buyer->shares_owner = is_shared;
    if (is_shared) {
        buyer->lock.owner = (Label){"locked"};
        return;
    }
    /* "buyer-17.1" does what a UUID does, since the key is this sale's alone, and reads better. */
    char *end = stpcpy(buyer->lock.owner.text, OWNER_PREFIX);
    end = integer_write(end, buyer->lock.buyer);
    *end++ = '.';
    integer_write(end, purchase);
}

static void use_lock(Buyer *buyer)
{
    buyer->sale->entries++;
    if (read_stock(buyer)) {
        if (buyer->saw_no_stock)
            hold_release(buyer);
        else
            update_and_release(buyer);
    }
    buyer->sale->exits++;
}

static void purchase(Buyer *buyer, int64_t number)
{
    if (buyer->sale->scenario->precheck && sees_no_stock(buyer))
        return;
    name_owner(buyer, number);
    buyer->hold = 0;
    buyer->requested = world_now(buyer->task);
    if (acquire(buyer))
        use_lock(buyer);
    /* A mutex does not outlive a crashed process, so the host's other buyers go on. */
    hold_drop_local_lock(buyer);
}

static void connect_all(Buyer *buyer)
{
    const Plan *plan = buyer->sale->plan;
    for (int node = 0; node < plan->needs.lock_nodes; node++)
        redis_connect(buyer->task, node);
    if (plan->store->on_redis)
        redis_connect(buyer->task, ROLE_STOCK);
    if (plan->needs.postgres_pool)
        sql_connect(buyer->task);
    if (plan->lock->open)
        plan->lock->open(&buyer->lock);
}

static bool wants_more(const Buyer *buyer)
{
    return can_go_on(buyer) && !buyer->saw_no_stock && !buyer->must_stay;
}

void buyer_main(Task *task, void *context, int number)
{
    Sale *sale = context;
    Buyer buyer = sale->newcomer;
    buyer.task = buyer.lock.task = task;
    buyer.lock.buyer = number;
    buyer.retries = random_stream((uint64_t)sale->seed, RANDOM_RETRY, (uint64_t)number);
    steering_note_buyer(&buyer, true);
    connect_all(&buyer);
    world_await_start(task);
    for (int64_t n = 1; n <= sale->scenario->purchases && wants_more(&buyer); n++)
        purchase(&buyer, n);

    steering_note_buyer(&buyer, false);
    if (--sale->buyers_to_come == 0) {
        sale->last_buyer_left = world_now(task);
        world_wake(sale->supervisor);
    }
    if (buyer.must_stay)
        hold_stay_until_closing(&buyer);
    if (sale->plan->lock->close)
        sale->plan->lock->close(&buyer.lock);
}
