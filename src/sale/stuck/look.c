#include "sale/stuck/look.h"

#include "world/network.h"

Inspection stuck_inspect(StuckWatch *watch)
{
    const LockType *type = watch->probe.shared->type;
    world_use_lock(watch->probe.task, watch->probe.shared->number, watch->probe.shared->key);
    if (!watch->probe_is_open && type->open)
        type->open(&watch->probe);
    watch->probe_is_open = true;
    return type->inspect(&watch->probe);
}

Stuckness stuck_look_again(StuckWatch *watch, const Look *look, Micros at)
{
    watch->next_look = at;
    watch->holds_at_look = look->status->live_holds + look->status->ended_holds;
    return MAYBE_STUCK;
}

/* Stuck once the lock has looked hopeless for a while, with no grant in between. */
static Stuckness confirm(StuckWatch *watch, const Look *look)
{
    const Sale *sale = look->sale;
    Micros last_landing = network_last_landing(sale->supervisor);
    if (last_landing) { /* A release that a partition holds up may yet free the lock. */
        watch->hopeless_looks = 0;
        return stuck_look_again(watch, look, MAX(last_landing, look->now) + LOOK_EVERY);
    }
    if (watch->holds_then != watch->shelf->last_hold)
        watch->hopeless_looks = 0;
    watch->holds_then = watch->shelf->last_hold;
    if (++watch->hopeless_looks > LOOKS_OF_GRACE)
        return STUCK;
    return stuck_look_again(watch, look, look->now + LOOK_EVERY);
}

Stuckness stuck_weigh(StuckWatch *watch, const Look *look, Inspection found, Micros again_at)
{
    bool is_overdue = found == FOUND_TAKEN && look->now >= look->overdue_at;
    if (look->refused && (found == FOUND_JAMMED || is_overdue))
        return confirm(watch, look);
    watch->hopeless_looks = 0;
    if (found == FOUND_FREE)
        watch->cleared = look->suspects;
    if (found == FOUND_FREE || again_at == NEVER)
        return NOT_STUCK;
    return stuck_look_again(watch, look, again_at);
}
