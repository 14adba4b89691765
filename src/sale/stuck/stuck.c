#include "sale/stuck/stuck.h"

#include "sale/stuck/own_lock.h"

enum { TTLS_OF_PATIENCE = 3 };

StuckWatch stuck_watch_start(Sale *sale)
{
    return (StuckWatch){
        .probe = {.shared = &sale->lock, .task = sale->supervisor, .owner = {"supervisor"}},
    };
}

void stuck_watch_end(StuckWatch *watch)
{
    const LockType *type = watch->probe.shared->type;
    if (watch->probe_is_open && type->close)
        type->close(&watch->probe);
}

/* One of our locks is left behind only by a hold that ends with no release. */
static void our_lock_suspect(Look *look)
{
    const LockStatus *status = checker_lock_status(look->sale->checker, 0);
    look->suspects = status->abandoned_holds;
    look->refused = status->refused_since_abandon || status->gave_up_on_holder;
}

static Stuckness our_lock_judge(StuckWatch *watch, const Look *look)
{
    Inspection found = look->sale->plan->lock->inspect ? stuck_inspect(watch) : FOUND_JAMMED;
    /* With the buyers gone, a lease is left to run out, unless something still renews it. */
    bool is_over = look->buyers_are_gone && look->sale->hold_kept_for_ever != look->sale->holds;
    return stuck_weigh(watch, look, found, is_over ? NEVER : look->later);
}

static Inspection inspect_local_locks(const Sale *sale)
{
    return sale->local_locks ? host_mutexes_inspect_left_behind(sale->local_locks, sale->supervisor)
                             : FOUND_FREE;
}

Stuckness stuck_watch_look(StuckWatch *watch, Sale *sale, bool buyers_are_gone)
{
    const LockStatus *status = checker_lock_status(sale->checker, 0);
    const LockType *type = sale->plan->lock;
    bool is_own = lock_is(type, LOCK_OPAQUE);
    Look look = {.sale = sale, .buyers_are_gone = buyers_are_gone};
    (is_own ? own_lock_suspect : our_lock_suspect)(&look);
    look.refused |= sale->contenders > 0;
    Inspection local = inspect_local_locks(sale);
    /* A lock that cannot be inspected frees itself, unless its last holder keeps it alive. */
    bool may_be_jammed = type->inspect || (sale->holds && sale->hold_kept_for_ever == sale->holds);
    if ((!may_be_jammed && local == FOUND_FREE) || status->live_holds > 0 ||
        look.suspects == watch->cleared || (buyers_are_gone && !look.refused)) {
        watch->hopeless_looks = 0;
        return NOT_STUCK;
    }

    Micros now = world_now(sale->supervisor), lease = sale->lock.lease;
    bool nothing_granted = watch->holds_at_look == checker_hold_count(sale->checker);
    if (now < watch->next_look && nothing_granted && buyers_are_gone == watch->was_alone)
        return MAYBE_STUCK;
    look.now = now;
    look.is_still_refused = look.refused && watch->was_refused && nothing_granted;
    look.patience = TTLS_OF_PATIENCE * lease;
    look.overdue_at = lease ? status->last_end + look.patience : FOREVER;
    look.later = MIN(now + MAX(LOOK_EVERY, lease / 4), MAX(look.overdue_at, now + LOOK_EVERY));
    watch->was_refused = look.refused;
    watch->was_alone = buyers_are_gone;
    if (local != FOUND_FREE)
        return stuck_weigh(watch, &look, local, buyers_are_gone ? NEVER : look.later);
    return is_own ? own_lock_judge(watch, &look) : our_lock_judge(watch, &look);
}
