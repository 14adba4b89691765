/* A buyer waits for one lock at a time, so a cycle is found by following the waits from the newest.
 */
#include "history/state.h"

void deadlocks_clear(Deadlocks *deadlocks)
{
    if (!deadlocks->stalled)
        return;
    g_hash_table_unref(deadlocks->stalled);
    g_array_unref(deadlocks->found);
    g_array_unref(deadlocks->members);
    *deadlocks = (Deadlocks){0};
}

static GArray *stalled_on(const Deadlocks *deadlocks, int32_t key)
{
    GArray *holds = g_hash_table_lookup(deadlocks->stalled, GINT_TO_POINTER(key));
    if (!holds) {
        holds = g_array_new(FALSE, FALSE, sizeof(StalledHold));
        g_hash_table_insert(deadlocks->stalled, GINT_TO_POINTER(key), holds);
    }
    return holds;
}

/* A lease that is renewed, or that the user's script set, may outlast the end that is known. */
static bool has_lock(const Checker *checker, const Entry *entry, Micros now)
{
    const CheckerConfig *config = &checker->config;
    const Hold *hold = &entry->hold;
    bool is_due_to_end = (hold->lease_end != NEVER && hold->lease_end < now) ||
                         (hold->lost != NEVER && hold->lost <= now);
    if (is_due_to_end && !config->renew && !config->lock_is_opaque)
        return false;
    return config->is_exclusive && !config->is_reentered && entry->gone == NEVER &&
           key_state(checker, entry->key)->latest_grant == hold->n;
}

/* The hold that this waiter waits for, if its buyer waits too. A host's mutex comes first. */
static const StalledHold *blocker_of(const Checker *checker, const StalledHold *waiter, Micros now)
{
    const GArray *holds = stalled_on(&checker->deadlocks, waiter->wanted_key);
    bool has_mutexes = checker->config.is_per_host || checker->config.has_local_lock;
    const StalledHold *blocker = NULL;
    list_each(const StalledHold, stalled, holds) {
        const Entry *entry = entry_of(checker, stalled->hold);
        if (entry->ended != NEVER)
            continue;
        if (has_mutexes && stalled->host == waiter->host)
            return stalled;
        blocker = has_lock(checker, entry, now) ? stalled : blocker;
    }
    return blocker;
}

static void look_for_cycle(Checker *checker, StalledHold newest, const Event *event)
{
    Deadlocks *deadlocks = &checker->deadlocks;
    Deadlock deadlock = {event->at, deadlocks->members->len, 0};
    const StalledHold *next = &newest;
    while ((next = blocker_of(checker, next, event->at))) {
        g_array_append_vals(deadlocks->members, next, 1);
        deadlock.count++;
        if (next->last_hold == newest.last_hold) {
            g_array_append_val(deadlocks->found, deadlock);
            keep_detail(checker, event,
                        (Detail){.kind = STEP_DEADLOCK, .deadlock = deadlock_count(deadlocks)});
            return;
        }
        /* The waits may lead into an older cycle, without this buyer. Floyd's test sees that. */
        const StalledHold *walk = &g_array_index(deadlocks->members, StalledHold, deadlock.first);
        if (deadlock.count > 1 && next->last_hold == walk[deadlock.count / 2 - 1].last_hold)
            break;
    }
    g_array_set_size(deadlocks->members, deadlock.first);
}

void deadlocks_begin_wait(Checker *checker, const Event *event)
{
    Deadlocks *deadlocks = &checker->deadlocks;
    if (!deadlocks->stalled)
        *deadlocks = (Deadlocks){
            .stalled = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
            .found = g_array_new(FALSE, FALSE, sizeof(Deadlock)),
            .members = g_array_new(FALSE, FALSE, sizeof(StalledHold)),
        };
    StalledHold stalled = {event->hold, event->hold, event->key, event->host};
    for (; stalled.hold; stalled.hold = entry_of(checker, stalled.hold)->hold.follows) {
        Entry *entry = entry_of(checker, stalled.hold);
        entry->has_waited = true;
        g_array_append_val(stalled_on(deadlocks, entry->key), stalled);
    }
    look_for_cycle(checker, stalled, event);
}

void deadlocks_end_wait(Checker *checker, const Event *event)
{
    for (int32_t hold = event->hold; hold; hold = entry_of(checker, hold)->hold.follows) {
        GArray *holds = stalled_on(&checker->deadlocks, entry_of(checker, hold)->key);
        guint index = 0;
        while (g_array_index(holds, StalledHold, index).hold != hold)
            index++;
        g_array_remove_index_fast(holds, index);
    }
}

static bool stands(const Checker *checker, int32_t number)
{
    const Deadlock *deadlock = deadlock_at(&checker->deadlocks, number);
    const StalledHold *members = deadlock_members(&checker->deadlocks, number);
    for (guint i = 0; i < deadlock->count; i++) {
        const StalledHold *blocker = blocker_of(checker, &members[i], deadlock->at);
        if (!blocker || blocker->last_hold != members[(i + 1) % deadlock->count].last_hold)
            return false;
    }
    return true;
}

StandingDeadlock checker_oldest_deadlock(Checker *checker)
{
    Deadlocks *deadlocks = &checker->deadlocks;
    for (; (int32_t)deadlocks->first_standing < deadlock_count(deadlocks);
         deadlocks->first_standing++) {
        int32_t number = (int32_t)deadlocks->first_standing + 1;
        if (stands(checker, number))
            return (StandingDeadlock){number, deadlock_members(deadlocks, number)->wanted_key,
                                      deadlock_at(deadlocks, number)->at};
    }
    return (StandingDeadlock){0};
}
