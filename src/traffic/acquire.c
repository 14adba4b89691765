#include "traffic/acquire.h"

#include "traffic/holds.h"

/* A grant that comes this long before the lease should end was still made by its expiry. */
#define CLOCK_SLACK (50 * MILLISECOND)

Claim claim_of(Bytes owner, Micros lease)
{
    enum { SHORTEST_UNIQUE = 8, SHORTEST_CODE = 4, LONGEST_CODE = 8 };
    bool is_digits = owner.length >= SHORTEST_CODE && owner.length <= LONGEST_CODE;
    for (size_t i = 0; is_digits && i < owner.length; i++)
        is_digits = g_ascii_isdigit(owner.text[i]);
    return (Claim){bytes_hash(owner, 0), owner.length < SHORTEST_UNIQUE, lease ? lease : FOREVER,
                   is_digits};
}

static bool may_be_shared(const LockKey *key, Claim claim)
{
    return claim.is_short || family_shares_owner(key->family);
}

/* Notes the attempt under its owner and under its connection, since either may be heard of next. */
static Attempted note(Traffic *traffic, const LockKey *key, const Caller *caller, Claim claim,
                      Attempted attempt)
{
    uint64_t who = may_be_shared(key, claim) ? caller->client.id : claim.owner;
    const Attempted *before = attempts_find(&traffic->attempts, key->id, who);
    Micros lease = claim.lease == FOREVER ? 0 : claim.lease;
    Micros longest_wait = MAX(lease, key->holder ? key->holder->seen.lease : 0) + SECOND;
    bool goes_on = before && before->is_waiting && before->owner == claim.owner &&
                   before->last.line >= traffic->gap.line &&
                   caller->spot.at - before->last.at <= longest_wait;
    key->family->retries += goes_on;
    key->family->moved_waiters += goes_on && before->client.id != caller->client.id;
    key->family->digit_attempts += claim.is_digits;
    attempt.first = goes_on ? before->first : caller->spot.at;
    attempt.last = caller->spot;
    attempt.client = caller->client;
    attempt.owner = claim.owner;
    attempt.lease = lease;

    uint64_t names[] = {claim.owner, caller->client.id};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Attempted *slot = attempts_enter(&traffic->attempts, key->id, names[i]);
        attempt.tag = slot->tag;
        *slot = attempt;
    }
    return attempt;
}

/* An owner that asks again is done with its earlier holds, and so is a connection that has no other
 * use. */
static void settle_earlier_holds(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim)
{
    for (GList *link = key->lapsed.head, *next; link; link = next) {
        OpenHold *hold = link->data;
        next = link->next;
        bool is_same_owner = hold->owner == claim.owner && !may_be_shared(key, claim);
        bool is_done = hold->seen.client.id == caller->client.id && !hold->may_have_released &&
                       (family_is_serial(key->family) || (hold->was_checked && hold->call_count));
        bool is_retry = is_same_owner || (is_done && !hold->seen.has_expired);
        if (is_retry && !hold->seen.is_sure && !hold->call_count && !hold->may_have_released)
            hold_revoke(traffic, hold);
        else if (is_same_owner || is_done)
            hold_settle(traffic, hold);
    }
}

/* The holder's own owner asks for the lock. */
static void doubt_holder(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim)
{
    OpenHold *holder = key->holder;
    if (holder->seen.is_sure && holder->seen.client.id != caller->client.id)
        key->family->repeated_owners++;
    if (may_be_shared(key, claim))
        return;
    if (holder->seen.is_sure)
        holder->asked_again = holder->seen.lease && holder->seen.client.id == caller->client.id;
    else
        hold_revoke(traffic, holder);
}

static OpenHold *announce(const Traffic *traffic, OpenHold *hold)
{
    const TrafficListener *listener = &traffic->options.listener;
    if (listener->granted)
        listener->granted(listener->context, &hold->seen);
    return hold;
}

static void count_refusal(const LockKey *key, const Caller *caller)
{
    key->family->refusals++;
    if (!key->holder)
        return;
    key->holder->seen.last_refusal = caller->spot;
    key->holder->has_shared_connection |=
        key->holder->seen.is_sure && key->holder->seen.client.id == caller->client.id;
}

void acquire_try(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim)
{
    Micros now = caller->spot.at;
    key->family->is_set_with_nx = true;
    key->family->fills += key->missed_by == caller->client.id;
    key->missed_by = 0;
    if (key->holder && key->holder->owner == claim.owner)
        doubt_holder(traffic, key, caller, claim);
    /* A connection that does one thing at a time asks again only if it was refused. */
    if (key->holder && !key->holder->seen.is_sure && family_is_serial(key->family) &&
        key->holder->seen.client.id == caller->client.id)
        hold_revoke(traffic, key->holder);
    bool is_close = key->holder && is_tie(key->holder, now);
    if (key->holder && now >= dead_at(key->holder->seen.expires))
        hold_expire(traffic, key->holder);
    settle_earlier_holds(traffic, key, caller, claim);

    /* A grant that was not seen has expired by now, if it had this lease too. */
    OpenHold *holder = key->holder;
    bool is_known = holder ? holder->seen.is_sure
                           : !key->doubt_at || now - key->doubt_at > claim.lease + 2 * TIE;
    bool is_sure = is_known && !is_close;
    Attempted attempt = note(traffic, key, caller, claim,
                             (Attempted){.is_waiting = holder || !is_sure,
                                         .is_unanswered = true,
                                         .may_have_won = !is_sure});
    Micros doubt_before = key->doubt_at;
    if (!is_sure || !holder)
        key->doubt_at = is_sure ? 0 : now;
    if (!holder) {
        announce(traffic, hold_begin(traffic, key, &attempt, is_sure))->doubt_before =
            is_close ? now : doubt_before;
        return;
    }
    holder->is_contested |= !holder->seen.is_sure && holder->seen.client.id == caller->client.id &&
                            may_be_shared(key, claim);
    count_refusal(key, caller);
}

void acquire_refuse(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim)
{
    if (key->holder && key->holder->owner == claim.owner)
        doubt_holder(traffic, key, caller, claim);
    settle_earlier_holds(traffic, key, caller, claim);
    note(traffic, key, caller, claim, (Attempted){.is_waiting = true});
    count_refusal(key, caller);
}

/* Another owner was granted the lock at that moment, so the holder had none by then. */
static void displace_holder(Traffic *traffic, LockKey *key, Spot spot)
{
    OpenHold *holder = key->holder;
    if (!holder)
        return;
    Micros slack = MIN(CLOCK_SLACK, holder->seen.lease / 4) + TIE;
    if (holder->seen.granted.line > spot.line || !holder->seen.is_sure) {
        hold_revoke(traffic, holder);
    } else if (spot.at >= holder->seen.expires - slack) {
        holder->seen.expires = MIN(holder->seen.expires, spot.at);
        hold_expire(traffic, holder);
    } else {
        holder->was_displaced = true;
        hold_lose(traffic, holder, spot);
    }
}

OpenHold *acquire_grant(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim)
{
    /* A script may hand the lock to a waiter, who has then waited since its own attempt. */
    const Attempted *waiter = attempts_find(&traffic->attempts, key->id, claim.owner);
    bool is_handed_over = waiter && name_place(caller, claim.owner) < 0;
    Caller owner = {.spot = caller->spot,
                    .client = is_handed_over ? waiter->client : caller->client};
    Micros first = is_handed_over ? waiter->first : FOREVER;

    displace_holder(traffic, key, caller->spot);
    settle_earlier_holds(traffic, key, &owner, claim);
    Attempted attempt = note(traffic, key, &owner, claim, (Attempted){0});
    attempt.first = MIN(attempt.first, first);
    key->doubt_at = 0;
    OpenHold *hold = hold_begin(traffic, key, &attempt, true);
    hold->is_proven = true;
    return announce(traffic, hold);
}

static Attempted stop_waiting(const Traffic *traffic, const LockKey *key, const Attempted *attempt)
{
    Attempted won = *attempt;
    uint64_t names[] = {won.owner, won.client.id};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Attempted *slot = attempts_find(&traffic->attempts, key->id, names[i]);
        if (slot && slot->last.line == won.last.line)
            slot->is_waiting = slot->is_unanswered = slot->may_have_won = false;
    }
    return won;
}

OpenHold *acquire_promote_victim(Traffic *traffic, LockKey *key, const Attempted *attempt)
{
    Attempted won = stop_waiting(traffic, key, attempt);
    OpenHold *holder = key->holder, *hold = hold_begin(traffic, key, &won, true);
    ForeignDelete foreign_delete = key->foreign_delete;
    key->foreign_delete = (ForeignDelete){0};
    /* It takes the place of the attempt that the replay took for the victim. */
    for (GList *link = key->lapsed.head, *next; link; link = next) {
        next = link->next;
        if (((OpenHold *)link->data)->seen.number == foreign_delete.victim)
            hold_revoke(traffic, link->data);
    }
    hold->seen.number = foreign_delete.victim;
    hold->seen.taken_by = foreign_delete.taken_by;
    hold->is_uncertain = foreign_delete.spot.at >= hold->seen.expires - TIE;
    hold_lose(traffic, hold, foreign_delete.spot);
    key->holder = holder;
    return hold;
}

OpenHold *acquire_promote(Traffic *traffic, LockKey *key, const Attempted *attempt, Micros now)
{
    Attempted won = stop_waiting(traffic, key, attempt);

    /* A holder that came after this one's lease keeps the lock. */
    Micros dead = won.lease ? dead_at(won.last.at + won.lease) : FOREVER;
    OpenHold *later =
        key->holder && key->holder->seen.granted.at >= dead - TIE ? key->holder : NULL;
    if (!later)
        displace_holder(traffic, key, won.last);
    OpenHold *hold = hold_begin(traffic, key, &won, true);
    if (later || now > dead + TIE)
        hold_expire(traffic, hold);
    if (later)
        key->holder = later;
    return hold;
}

Attempted *acquire_named_attempt(const Traffic *traffic, const LockKey *key, const Caller *caller)
{
    enum { MOST_NAMES_TRIED = 8 };
    for (int i = 0; i < MIN(caller->name_count, MOST_NAMES_TRIED); i++) {
        Attempted *attempt = attempts_find(&traffic->attempts, key->id, caller->names[i]);
        if (attempt && attempt->last.line >= traffic->gap.line)
            return attempt;
    }
    return NULL;
}
