#include "shop/locks.h"

#include "base/list.h"
#include "traffic/hold_list.h"
#include "traffic/operation.h"

#include <string.h>

static bool is_shops_lock(const ShopProfile *profile, const Family *family)
{
    return g_strcmp0(family->name, profile->family) == 0;
}

static void on_granted(void *context, const TrafficHold *hold)
{
    LockWatch *watch = context;
    if (!watch->profile->family || is_shops_lock(watch->profile, hold->family))
        watch->open_hold = hold->number;
    if (watch->profile->family ? !is_shops_lock(watch->profile, hold->family)
                               : !family_is_lock(hold->family))
        return;
    watch->grants++;
    if (g_strcmp0(watch->latest.key, hold->key) != 0)
        watch->latest.key = g_intern_string(hold->key);
    watch->latest = (Grant){hold->number, watch->latest.key, hold->db, hold->lease, hold->is_sure};
}

static void on_settled(void *context, const TrafficHold *hold)
{
    LockWatch *watch = context;
    if (hold->number == watch->open_hold)
        watch->open_hold = 0;
    if (hold->end == END_RELEASED && is_shops_lock(watch->profile, hold->family))
        watch->last_released = hold->number;
    hold_list_add(watch->holds, hold);
}

void lock_watch_init(LockWatch *watch, const ShopProfile *profile, bool starts_empty)
{
    TrafficListener listener = {.granted = on_granted, .settled = on_settled, .context = watch};
    *watch = (LockWatch){
        .profile = profile,
        .traffic =
            traffic_new(&(TrafficOptions){.starts_empty = starts_empty, .listener = listener}),
        .holds = hold_list_new(),
    };
}

void lock_watch_clear(LockWatch *watch)
{
    list_free(watch->holds);
    traffic_free(watch->traffic);
}

/* A library may keep more keys under the lock's name. */
static bool names_key(const TrafficCommand *command, const char *key)
{
    for (int i = 1; key && i < command->count; i++)
        if (strstr(command->words[i].text, key))
            return true;
    return false;
}

void lock_watch_add(LockWatch *watch, const TrafficCommand *command)
{
    traffic_add(watch->traffic, command);
    const Verb *verb = command->count > 1 ? verb_named(command->words[0]) : NULL;
    watch->has_counter |= verb && watch->latest.key && !names_key(command, watch->latest.key) &&
                          (verb->kind == OP_ADD || (verb->kind == OP_SET && command->count == 3));
    if (command->is_from_script)
        return;
    watch->commands++;
    watch->used_other_key |= command->count > 1 && !names_key(command, watch->latest.key);
}

/* A key that is never released is a lock too, if it turned buyers away and they got no order. */
static bool acts_as_lock(const Family *family, int64_t orders)
{
    return family_is_lock(family) || (family->refusals && family->keys == 1 && !family->reads &&
                                      !family->overwrites && orders <= family->grants);
}

static double sharing(const Family *family)
{
    return (double)(family->grants + family->refusals) / (double)MAX(family->keys, 1);
}

static const Family *most_shared_lock(const GPtrArray *families, int64_t orders)
{
    const Family *best = NULL;
    for (guint i = 0; i < families->len; i++) {
        const Family *family = families->pdata[i];
        if (acts_as_lock(family, orders) && (!best || sharing(family) > sharing(best)))
            best = family;
    }
    return best;
}

static void note_other_locks(const GPtrArray *families, const ShopProfile *profile,
                             GPtrArray *notes)
{
    int others = 0;
    for (guint i = 0; i < families->len; i++)
        others += family_is_lock(families->pdata[i]) && !is_shops_lock(profile, families->pdata[i]);
    if (others)
        note_add(notes,
                 "The shop takes %d kinds of lock. Only the one that buyers share most gets faults "
                 "and is checked.",
                 others + 1);
}

/* The first holds are those that find stock. The shortest of them met the least delay. */
static void learn_times(const GArray *holds, ShopProfile *profile)
{
    enum { FIRST_FEW = 2 };
    for (guint i = 0; i < MIN(holds->len, FIRST_FEW); i++) {
        const TrafficHold *hold = &g_array_index(holds, TrafficHold, i);
        Micros length = hold->ended.line ? hold->ended.at - hold->granted.at : 0;
        profile->lease = MAX(profile->lease, hold->lease);
        profile->work = i ? MIN(profile->work, length) : length;
    }
}

void lock_watch_finish(LockWatch *watch, int64_t orders, ShopProfile *profile, GPtrArray *notes)
{
    traffic_finish(watch->traffic);
    const GPtrArray *families = traffic_families(watch->traffic);
    const Family *found = profile->family ? NULL : most_shared_lock(families, orders);
    if (found) {
        profile->family = g_strdup(found->name);
        note_other_locks(families, profile, notes);
    }
    for (guint i = watch->holds->len; i-- > 0;)
        if (!is_shops_lock(profile, g_array_index(watch->holds, TrafficHold, i).family))
            g_array_remove_index_fast(watch->holds, i);
    list_each(TrafficHold, hold, watch->holds)
        traffic_review(hold);
    hold_list_sort(watch->holds);
    profile->keeps_more_in_redis |= watch->has_counter;
    if (found)
        learn_times(watch->holds, profile);
}
