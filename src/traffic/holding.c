#include "traffic/holding.h"

#include "traffic/acquire.h"
#include "traffic/holds.h"
#include "traffic/sender.h"
#include "traffic/stock.h"

/* Some libraries run their release after each refusal, and it comes within this time. */
#define TIDYING (50 * MILLISECOND)
#define SHORTEST_CODE_LIFE MINUTE

enum { MOST_UNCONFIRMED = 8 };

static void note_idle_call(OpenHold *hold, const Caller *caller)
{
    int at = 0;
    while (at < hold->call_count && hold->calls[at].script != caller->script)
        at++;
    bool is_known = at < hold->call_count;
    bool was_in_time =
        is_known && (hold == hold->key->holder || hold->calls[at].spot.at < hold->seen.lost.at);
    if (at == MOST_CALLS_KEPT || (is_known && !was_in_time))
        return;
    hold->calls[at] = (IdleCall){caller->script, caller->spot};
    hold->call_count += !is_known;
}

static void learn_owner_place(const Caller *caller, const OpenHold *hold)
{
    if (caller->script && caller->script->owner_at < 0)
        caller->script->owner_at = name_place(caller, hold->owner);
}

/* A script found the caller's owner in the key. That overrules the replay. NULL if none is known.
 */
static OpenHold *proven_hold(Traffic *traffic, LockKey *key, const Caller *caller)
{
    Micros now = caller->spot.at;
    OpenHold *hold = sender_by_name(key, caller);
    const Attempted *attempt = hold ? NULL : acquire_named_attempt(traffic, key, caller);
    if (attempt && attempt->is_unanswered && attempt->is_waiting)
        hold = acquire_promote(traffic, key, attempt, now);
    bool has_doubtful_holder = key->holder && !key->holder->is_proven && !key->holder->seen.is_sure;
    bool is_alive = hold && hold != key->holder && hold->seen.has_expired && is_tie(hold, now) &&
                    (!key->holder || has_doubtful_holder);
    bool began_unseen = !hold && !attempt && key->doubt_at && (!key->holder || has_doubtful_holder);
    if ((is_alive || began_unseen) && key->holder)
        hold_revoke(traffic, key->holder);
    if (is_alive)
        hold_restore(hold);
    if (began_unseen)
        hold_begin_unseen(traffic, key, caller);
    if (!hold && key->holder && !key->holder->owner)
        hold = key->holder;
    if (hold && hold == key->holder) {
        hold->is_proven = hold->seen.is_sure = true;
        key->doubt_at = 0;
        learn_owner_place(caller, hold);
    }
    return hold;
}

static bool may_be_tidying(const LockKey *key, Spot attempt, const Caller *caller)
{
    return caller->spot.at - attempt.at <= TIDYING && family_may_tidy(key->family);
}

/* The caller's hold, if it names one. An attempt that may have won becomes one. */
static OpenHold *named_hold(Traffic *traffic, LockKey *key, const Caller *caller, Guard guard)
{
    if (guard == GUARD_PASSED)
        return proven_hold(traffic, key, caller);
    OpenHold *hold = sender_by_name(key, caller);
    Attempted *attempt = hold ? NULL : acquire_named_attempt(traffic, key, caller);
    if (!attempt || !attempt->is_waiting || guard == GUARD_NONE)
        return hold;
    if (attempt->may_have_won && !may_be_tidying(key, attempt->last, caller))
        return acquire_promote(traffic, key, attempt, caller->spot.at);
    key->family->tidyings++;
    attempt->is_waiting = attempt->may_have_won = false;
    return NULL;
}

static void renew(OpenHold *hold, const Caller *caller, Micros lease)
{
    TrafficHold *seen = &hold->seen;
    Micros now = caller->spot.at;
    /* SETNX has no expiry of its own, and Symfony first takes a lock for five minutes. */
    bool is_first_lease = !seen->renewal_count && now + MIN(lease, FOREVER) < seen->expires;
    hold->key->family->has_late_expiry |=
        is_first_lease && !seen->lease && !caller->script && hold->owner;
    if (!is_first_lease) {
        seen->least_left = MIN(seen->least_left, seen->expires - now);
        seen->renewals[MIN(seen->renewal_count, RENEWALS_REMEMBERED - 1)] = caller->spot;
        seen->renewal_count += seen->renewal_count < INT32_MAX;
    }
    hold_set_lease(hold, now, lease);
}

void holding_extend(Traffic *traffic, LockKey *key, const Caller *caller, Guard guard, Micros lease)
{
    OpenHold *hold = named_hold(traffic, key, caller, guard);
    if (hold && caller->script)
        caller->script->renews = true;
    if (hold && hold != key->holder && caller->script)
        note_idle_call(hold, caller);
    OpenHold *holder = key->holder;
    if (!holder && key->doubt_at && guard == GUARD_NONE)
        key->doubt_at = caller->spot.at;
    if (!holder || (guard == GUARD_UNSEEN && hold != holder))
        return;
    holder->is_uncertain |= guard != GUARD_PASSED && is_tie(holder, caller->spot.at);
    renew(holder, caller, lease);
}

static void count_release(const OpenHold *hold, const Caller *caller, bool is_named)
{
    Family *family = hold->key->family;
    if (!hold->owner)
        return;
    bool is_plain = !is_named && hold->seen.client.host == caller->client.host;
    family->owner_releases += is_named;
    family->plain_releases += is_plain;
    family->checked_releases += is_plain && hold->was_checked;
    family->slow_releases += (is_named || (is_plain && hold->was_checked)) &&
                             hold->seen.lease >= SHORTEST_CODE_LIFE && !hold->seen.renewal_count &&
                             caller->spot.at - hold->seen.granted.at >= SECOND;
    family->own_refusals +=
        hold->has_shared_connection && hold == hold->key->holder && !hold->is_uncertain;
    if (hold->seen.client.id == caller->client.id)
        family->same_connection++;
    else
        family->other_connection +=
            is_named || (hold->seen.is_sure && !hold->is_uncertain && hold == hold->key->holder);
}

/* The DEL came on another connection: through a pool, unless the holder's own DEL follows. */
static void release_unconfirmed(Traffic *traffic, OpenHold *hold, Spot spot)
{
    LockKey *key = hold->key;
    hold->may_have_released = true;
    stock_forget_reader(hold);
    hold_lose(traffic, hold, spot);
    int kept = 0;
    for (GList *link = key->lapsed.tail, *before; link; link = before) {
        before = link->prev;
        if (((OpenHold *)link->data)->may_have_released && ++kept > MOST_UNCONFIRMED)
            hold_settle(traffic, link->data);
    }
}

static void release_own(Traffic *traffic, OpenHold *hold, const Caller *caller, Guard guard,
                        bool is_named)
{
    bool is_own_connection = hold->seen.client.id == caller->client.id;
    bool is_no_proof =
        hold->is_contested ||
        (guard == GUARD_UNSEEN && may_be_tidying(hold->key, hold->seen.granted, caller));
    hold->seen.is_sure |= (is_named || is_own_connection) && !is_no_proof;
    if (guard == GUARD_UNSEEN && (hold->seen.is_sure || !hold->seen.last_refusal.line))
        hold->key->doubt_at = hold->seen.is_sure ? 0 : hold->doubt_before;
    hold->is_uncertain |= guard != GUARD_PASSED && is_tie(hold, caller->spot.at);
    if (!is_named && !is_own_connection && hold->seen.is_sure && !hold->is_uncertain) {
        release_unconfirmed(traffic, hold, caller->spot);
        return;
    }
    hold->seen.ended = caller->spot;
    hold_settle(traffic, hold);
}

static void release_late(Traffic *traffic, OpenHold *hold, const Caller *caller, bool removes_key)
{
    OpenHold *victim = removes_key ? hold->key->holder : NULL;
    hold->seen.ended = caller->spot;
    hold->seen.is_sure |= removes_key && hold->seen.client.id == caller->client.id &&
                          !hold->is_contested && family_is_serial(hold->key->family);
    if (victim && (is_tie(victim, caller->spot.at) || is_tie(hold, caller->spot.at)))
        victim->is_uncertain = true;
    else if (victim)
        hold->seen.victim = victim->seen.number;
    int64_t number = hold->seen.number;
    bool rests_on_connection = victim && !caller->name_count &&
                               !family_is_pooled(hold->key->family) &&
                               victim->seen.client.host == caller->client.host;
    hold->seen.rests_on_connection |= rests_on_connection;
    hold_settle(traffic, hold);
    if (!victim)
        return;
    if (!victim->seen.is_sure)
        victim->key->foreign_delete = (ForeignDelete){caller->spot, victim->seen.number, number};
    victim->seen.taken_by = number;
    victim->seen.rests_on_connection = rests_on_connection;
    victim->seen.is_witness = true;
    hold_lose(traffic, victim, caller->spot);
}

void holding_remove(Traffic *traffic, LockKey *key, const Caller *caller, Guard guard,
                    bool is_member)
{
    OpenHold *hold = named_hold(traffic, key, caller, guard);
    bool is_named = hold != NULL, removes_key = guard != GUARD_UNSEEN && !is_member;
    if (!hold && removes_key)
        hold = sender_by_connection(traffic, key, caller);
    if (removes_key || (hold && hold == key->holder && hold->seen.is_sure))
        key->doubt_at = 0;
    if (removes_key)
        key->removed_line = caller->spot.line;
    if (!hold)
        return;
    if (caller->script && is_named)
        caller->script->releases = true;
    if (is_member && hold->was_displaced)
        key->family->admits_many = true;
    count_release(hold, caller, is_named);
    if (hold == key->holder)
        release_own(traffic, hold, caller, guard, is_named);
    else
        release_late(traffic, hold, caller, removes_key);
}

/* The script is known as a release, and the owner that it names has no hold. */
static void release_of_no_hold(Traffic *traffic, LockKey *key, const Caller *caller)
{
    int place = caller->script->owner_at;
    Attempted *attempt = acquire_named_attempt(traffic, key, caller);
    bool is_late = attempt && attempt->is_waiting && attempt->is_unanswered && attempt->lease &&
                   caller->spot.at > attempt->last.at + attempt->lease;
    if (attempt)
        attempt->is_waiting = attempt->may_have_won = false;
    if ((attempt && !is_late) || place < 0 || place >= caller->name_count)
        return;
    /* It had a hold that was not seen, and lost it; or it was refused before the traffic began. */
    OpenHold *holder = key->holder;
    hold_settle(traffic, hold_begin_unseen(traffic, key, caller));
    key->holder = holder;
    attempts_enter(&traffic->attempts, key->id, caller->names[place])->last = caller->spot;
}

/* The replay has this hold as the holder, and yet its release found no lock. */
static void release_in_vain(Traffic *traffic, OpenHold *hold, const Caller *caller)
{
    Micros now = caller->spot.at;
    bool was_refused = !hold->seen.is_sure || now - hold->seen.granted.at <= TIDYING;
    if (now >= hold->seen.expires - TIE) {
        hold->seen.expires = MIN(hold->seen.expires, now);
        hold_expire(traffic, hold);
    } else if (was_refused && !hold->is_proven) {
        hold->key->doubt_at = now;
        hold_revoke(traffic, hold);
        return;
    } else {
        hold->key->doubt_at = now;
        hold_lose(traffic, hold, caller->spot);
    }
    count_release(hold, caller, true);
    release_late(traffic, hold, caller, false);
}

void holding_idle_call(Traffic *traffic, LockKey *key, const Caller *caller)
{
    const ScriptRole *script = caller->script;
    OpenHold *hold = sender_by_name(key, caller);
    const Attempted *attempt = hold ? NULL : acquire_named_attempt(traffic, key, caller);
    if (attempt && attempt->may_have_won && attempt->lease &&
        caller->spot.at > attempt->last.at + attempt->lease)
        hold = acquire_promote(traffic, key, attempt, caller->spot.at);

    if (!hold && script->releases) {
        release_of_no_hold(traffic, key, caller);
    } else if (hold && !script->releases) {
        note_idle_call(hold, caller);
    } else if (hold && hold == key->holder) {
        release_in_vain(traffic, hold, caller);
    } else if (hold) {
        count_release(hold, caller, true);
        release_late(traffic, hold, caller, false);
    }
}

void holding_check(LockKey *key, const Caller *caller)
{
    OpenHold *holder = key->holder, *lapsed = sender_among_lapsed(key, caller);
    key->family->reads++;
    key->missed_by = holder ? 0 : caller->client.id;
    bool may_be_holder = holder && (holder->seen.client.id == caller->client.id ||
                                    (family_is_pooled(key->family) || !lapsed));
    if (may_be_holder && (!holder->was_checked || !lapsed)) {
        holder->was_checked = true;
        if (lapsed)
            lapsed->may_be_mistaken = true;
        if (is_tie(holder, caller->spot.at))
            note_idle_call(holder, caller);
    } else if (lapsed) {
        lapsed->was_checked = true;
        note_idle_call(lapsed, caller);
    }
}

void holding_overwrite(Traffic *traffic, LockKey *key, Micros at)
{
    key->family->overwrites++;
    key->doubt_at = at;
    if (!key->holder)
        return;
    key->family->overwritten_holds += key->holder->seen.is_sure;
    key->holder->is_uncertain = true;
    hold_settle(traffic, key->holder);
}
