#include "sale/stuck/stuck.h"

#include "sale/stuck/own_lock.h"
#include "scenario/tail.h"

enum { TTLS_UNTIL_STUCK = 3 };

SaleWatch sale_watch_start(Sale *sale)
{
    SaleWatch watch = {.of_shelf = g_new(StuckWatch, sale->shelf_count)};
    for (int i = 0; i < sale->shelf_count; i++)
        watch.of_shelf[i] = (StuckWatch){
            .shelf = &sale->shelves[i],
            .probe = {.shared = &sale->shelves[i].lock,
                      .task = sale->supervisor,
                      .owner = {"supervisor"}},
        };
    return watch;
}

void sale_watch_end(SaleWatch *watch, const Sale *sale)
{
    for (int i = 0; sale->plan->lock->close && i < sale->shelf_count; i++)
        if (watch->of_shelf[i].probe_is_open)
            sale->plan->lock->close(&watch->of_shelf[i].probe);
    g_free(watch->of_shelf);
}

/* One of our locks is left behind only by a hold that ends with no release. */
static void our_lock_suspect(Look *look)
{
    const LockStatus *status = look->status;
    look->suspects = status->abandoned_holds;
    look->refused = status->refused_since_abandon || status->gave_up_on_holder;
}

static Stuckness our_lock_judge(StuckWatch *watch, const Look *look)
{
    Inspection found = look->sale->plan->lock->inspect ? stuck_inspect(watch) : FOUND_JAMMED;
    /* With the buyers gone, a lease is left to run out, unless something still renews it. */
    bool is_over =
        look->buyers_are_gone && watch->shelf->hold_kept_for_ever != watch->shelf->last_hold;
    return stuck_weigh(watch, look, found, is_over ? NEVER : look->later);
}

static Inspection inspect_local_locks(const Shelf *shelf, Task *supervisor)
{
    return shelf->local_locks ? host_mutexes_inspect_left_behind(shelf->local_locks, supervisor)
                              : FOUND_FREE;
}

/* For a lock that nobody has asked for since its last hold, and that nobody will wait for. */
static bool may_stay_taken(StuckWatch *watch, const Look *look)
{
    const LockType *type = look->sale->plan->lock;
    const Shelf *shelf = watch->shelf;
    if (look->status->stalled_since == NEVER)
        return false;
    if (lock_is(type, LOCK_OPAQUE) || shelf->hold_kept_for_ever == shelf->last_hold)
        return true;
    Inspection found = type->inspect ? stuck_inspect(watch) : FOUND_FREE;
    return found == FOUND_JAMMED || (found == FOUND_TAKEN && !look->sale->lock->lease);
}

bool lease_is_too_long_to_wait_for(const Plan *plan)
{
    return lock_is(plan->lock, LOCK_OPAQUE) && plan->engine == ENGINE_REAL &&
           plan->scenario.ttl > 5 * SECOND;
}

/* A user's own lock does not show its lease, so the probe waits for it in a buyer's place. */
static bool probe_can_wait(const Look *look)
{
    const Plan *plan = look->sale->plan;
    return lock_is(plan->lock, LOCK_OPAQUE) && look->status->stalled_since != NEVER &&
           !lease_is_too_long_to_wait_for(plan);
}

static Stuckness probe_unasked_lock(StuckWatch *watch, const Look *look)
{
    Stuckness found = own_lock_judge(watch, look);
    if (found != STUCK)
        return found;
    look->sale->closing.may_be_stuck = true; /* It is not stuck, since it refused no buyer. */
    watch->cleared = look->suspects;
    return NOT_STUCK;
}

static Stuckness look_at_shelf(StuckWatch *watch, Sale *sale, bool buyers_are_gone)
{
    const Shelf *shelf = watch->shelf;
    const LockStatus *status = checker_lock_status(sale->checker, shelf->lock.number);
    const LockType *type = sale->plan->lock;
    bool is_own = lock_is(type, LOCK_OPAQUE);
    Look look = {.sale = sale, .status = status, .buyers_are_gone = buyers_are_gone};
    (is_own ? own_lock_suspect : our_lock_suspect)(&look);
    look.refused |= shelf->contenders > 0;
    Inspection local = inspect_local_locks(shelf, sale->supervisor);
    bool is_unasked = buyers_are_gone && !look.refused;
    if (is_unasked && (local != FOUND_FREE || !probe_can_wait(&look))) {
        sale->closing.may_be_stuck |= local != FOUND_FREE || may_stay_taken(watch, &look);
        watch->hopeless_looks = 0;
        return NOT_STUCK;
    }
    look.refused |= is_unasked;
    /* A lock that cannot be inspected frees itself, unless its last holder keeps it alive. */
    bool may_be_jammed =
        type->inspect || (shelf->last_hold && shelf->hold_kept_for_ever == shelf->last_hold);
    if ((!may_be_jammed && local == FOUND_FREE) || status->live_holds > 0 ||
        look.suspects == watch->cleared) {
        watch->hopeless_looks = 0;
        return NOT_STUCK;
    }

    Micros now = world_now(sale->supervisor), lease = sale->lock->lease;
    bool nothing_granted = watch->holds_at_look == status->live_holds + status->ended_holds;
    if (now < watch->next_look && nothing_granted && buyers_are_gone == watch->was_alone)
        return MAYBE_STUCK;
    look.now = now;
    look.is_still_refused = look.refused && watch->was_refused && nothing_granted;
    look.stuck_after = TTLS_UNTIL_STUCK * lease;
    look.overdue_at = lease ? status->last_end + look.stuck_after : FOREVER;
    look.later = MIN(now + MAX(LOOK_EVERY, lease / 4), MAX(look.overdue_at, now + LOOK_EVERY));
    watch->was_refused = look.refused;
    watch->was_alone = buyers_are_gone;
    if (is_unasked)
        return probe_unasked_lock(watch, &look);
    /* With no lease, a mutex that nobody waits for is never overdue, but the lock may be jammed. */
    if (local == FOUND_FREE || (local == FOUND_TAKEN && !lease && may_be_jammed)) {
        Stuckness found = is_own ? own_lock_judge(watch, &look) : our_lock_judge(watch, &look);
        if (local == FOUND_FREE || found != NOT_STUCK)
            return found;
        watch->cleared = 0; /* The mutex is still left behind. */
    }
    return stuck_weigh(watch, &look, local, buyers_are_gone ? NEVER : look.later);
}

static Stuckness look_again(SaleWatch *watch, Micros at)
{
    watch->next_look = MIN(watch->next_look, at);
    return MAYBE_STUCK;
}

static Stuckness look_at_shelves(SaleWatch *watch, Sale *sale, bool buyers_are_gone)
{
    /* The supervisor may be woken at every release, and a round of many shelves is dear. */
    if (sale->shelf_count > 1) {
        Micros now = world_now(sale->supervisor);
        if (!sale->is_suspect)
            return NOT_STUCK;
        if (now < watch->next_round && !buyers_are_gone)
            return look_again(watch, watch->next_round);
        watch->next_round = now + LOOK_EVERY;
    }
    Stuckness worst = NOT_STUCK;
    for (int i = 0; i < sale->shelf_count; i++) {
        Stuckness found = look_at_shelf(&watch->of_shelf[i], sale, buyers_are_gone);
        if (found == STUCK) {
            sale->closing.stuck_key = i;
            return STUCK;
        }
        if (found == MAYBE_STUCK)
            worst = look_again(watch, watch->of_shelf[i].next_look);
    }
    return worst;
}

/* One poll, or all of a buyer's tries: a cycle that outlasts those is one of local locks. */
static Micros time_to_poll(const Scenario *scenario)
{
    enum { ROUND_TRIPS_IN_POLL = 4 }; /* at most: the attempt, its withdrawal, and the stock */
    Micros poll = MIN(distribution_time_at_tail(&scenario->retry, 1e-6), LONGEST_DURATION) +
                  ROUND_TRIPS_IN_POLL * MAX(scenario->rtt, MILLISECOND);
    int64_t polls = scenario->tries == UNLIMITED ? 1 : scenario->tries;
    return (Micros)MIN((double)polls * (double)poll, (double)LONGEST_DURATION);
}

/* By then, a lease that was going to lapse has, and a waiter has had the time to see it. */
static Micros patience_with_deadlock(const Sale *sale)
{
    const Scenario *scenario = sale->scenario;
    Micros stuck_after = TTLS_UNTIL_STUCK * sale->lock->lease;
    if (!lock_is(sale->plan->lock, LOCK_BLOCKS))
        stuck_after += time_to_poll(scenario);
    for (size_t i = 0; i < scenario->fault_count; i++)
        stuck_after += scenario->faults[i].length;
    return stuck_after;
}

static Stuckness look_at_deadlocks(SaleWatch *watch, Sale *sale)
{
    const Scenario *scenario = sale->scenario;
    bool buyers_give_up = scenario->wait != FOREVER ||
                          (scenario->tries != UNLIMITED &&
                           !lock_is(sale->plan->lock, LOCK_BLOCKS) && !scenario->local_lock);
    bool server_breaks_them = lock_is(sale->plan->lock, LOCK_HELD_BY_CONNECTION);
    if (scenario->cart.most == 1 || buyers_give_up || server_breaks_them)
        return NOT_STUCK;
    StandingDeadlock oldest = checker_oldest_deadlock(sale->checker);
    if (!oldest.number)
        return NOT_STUCK;
    if (oldest.number != watch->deadlock) {
        watch->deadlock = oldest.number;
        watch->hopeless_looks = 0;
        watch->next_deadlock_look = oldest.since + patience_with_deadlock(sale);
    }
    Micros now = world_now(sale->supervisor);
    if (now >= watch->next_deadlock_look) {
        watch->hopeless_looks++;
        watch->next_deadlock_look = now + LOOK_EVERY;
    }
    if (watch->hopeless_looks <= LOOKS_OF_GRACE)
        return look_again(watch, watch->next_deadlock_look);
    sale->closing.deadlock = oldest.number;
    sale->closing.stuck_key = oldest.key;
    return STUCK;
}

Stuckness sale_watch_look(SaleWatch *watch, Sale *sale, bool buyers_are_gone)
{
    watch->next_look = FOREVER;
    Stuckness deadlock = buyers_are_gone ? NOT_STUCK : look_at_deadlocks(watch, sale);
    Stuckness jam = deadlock == STUCK ? NOT_STUCK : look_at_shelves(watch, sale, buyers_are_gone);
    return MAX(deadlock, jam);
}
