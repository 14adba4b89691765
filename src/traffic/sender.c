#include "traffic/sender.h"

#include "traffic/acquire.h"
#include "traffic/holds.h"

typedef enum { LIKE_NOT, LIKE_BY_NAME, LIKE_BY_HOST, LIKE_BY_CONNECTION } Likeness;

/* Under a pool, the holder's connection says no more than any other of its host. */
static Likeness likeness(const OpenHold *hold, const Caller *caller, bool by_name)
{
    if (!hold || hold->may_have_released || (by_name && name_place(caller, hold->owner) < 0))
        return LIKE_NOT;
    const TrafficClient *client = &hold->seen.client;
    bool is_pooled = family_is_pooled(hold->key->family);
    if (client->id == caller->client.id && !is_pooled)
        return LIKE_BY_CONNECTION;
    bool is_about = hold == hold->key->holder || is_recent(hold, caller->spot.at);
    if (client->host == caller->client.host && is_pooled && is_about)
        return LIKE_BY_HOST;
    return by_name ? LIKE_BY_NAME : LIKE_NOT;
}

/* Of two that fit equally well, the older is the likelier to have crashed. */
static OpenHold *likeliest_lapsed(const LockKey *key, const Caller *caller, bool by_name,
                                  bool skips_checked)
{
    OpenHold *best = NULL;
    Likeness most = LIKE_NOT;
    for (GList *link = key->lapsed.tail; link; link = link->prev) {
        OpenHold *hold = link->data;
        Likeness like = likeness(hold, caller, by_name);
        if (skips_checked && hold->call_count)
            continue;
        if (best && like == most) {
            hold->may_be_mistaken = true;
            best->seen.other_sender = MAX(best->seen.other_sender, hold->seen.granted.line);
        }
        if (like > most) {
            most = like;
            best = hold;
        }
    }
    return best;
}

OpenHold *sender_among_lapsed(const LockKey *key, const Caller *caller)
{
    return likeliest_lapsed(key, caller, false, true);
}

/*
 * Where the holder and a lapsed hold fit equally well, the command is taken as the holder's, which
 * accuses nobody. If that is wrong, one release too many comes later, and shows the overrun.
 */
static OpenHold *choose(const LockKey *key, const Caller *caller, bool by_name)
{
    OpenHold *holder = key->holder, *lapsed = likeliest_lapsed(key, caller, by_name, false);
    Likeness of_holder = likeness(holder, caller, by_name);
    Likeness of_lapsed = likeness(lapsed, caller, by_name);
    if (of_lapsed > of_holder)
        return lapsed;
    if (of_holder && of_lapsed == of_holder && !holder->was_checked &&
        is_recent(lapsed, caller->spot.at))
        holder->is_uncertain = lapsed->may_be_mistaken = true;
    return of_holder ? holder : NULL;
}

OpenHold *sender_by_name(const LockKey *key, const Caller *caller)
{
    return choose(key, caller, true);
}

/* No holder can have sent this DEL, so an earlier one was not the release that it seemed. */
static OpenHold *hold_freed_by_another(const LockKey *key, const Caller *caller)
{
    for (GList *link = key->lapsed.tail; link; link = link->prev) {
        OpenHold *hold = link->data;
        if (hold->may_have_released && hold->seen.client.id == caller->client.id) {
            hold->may_have_released = false;
            key->family->other_connection--;
            return hold;
        }
    }
    return NULL;
}

OpenHold *sender_by_connection(Traffic *traffic, LockKey *key, const Caller *caller)
{
    OpenHold *hold = choose(key, caller, false);
    const Attempted *attempt = attempts_find(&traffic->attempts, key->id, caller->client.id);
    bool is_rival = attempt && attempt->may_have_won && attempt->last.line >= traffic->gap.line;
    bool is_pooled = family_is_pooled(key->family);
    if (hold && is_rival && attempt->last.line > hold->seen.granted.line) {
        /* The connection has asked again since, so the DEL may end that attempt instead. */
        if (hold != key->holder && family_is_serial(key->family))
            hold = NULL;
        else if (!hold->seen.is_sure)
            hold->is_contested = true;
        else
            hold->is_uncertain |= hold != key->holder && !is_pooled;
    }
    if (hold)
        return hold;
    if (is_rival && !is_pooled && key->removed_line < attempt->last.line)
        return acquire_promote(traffic, key, attempt, caller->spot.at);
    if (is_rival && family_is_serial(key->family) &&
        key->foreign_delete.spot.line > attempt->last.line)
        return acquire_promote_victim(traffic, key, attempt);
    if (key->holder && (is_pooled || key->holder->seen.client.host == caller->client.host))
        return key->holder;
    hold = hold_freed_by_another(key, caller);
    if (key->holder)
        return hold ? hold : key->holder;
    /* It may be a late release through a pool that nothing has shown yet. */
    OpenHold *last = g_queue_peek_tail(&key->lapsed);
    if (!hold && last && !last->may_have_released && is_recent(last, caller->spot.at))
        last->is_uncertain = true;
    return hold;
}
