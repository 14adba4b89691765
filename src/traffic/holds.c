#include "traffic/holds.h"

#include "traffic/stock.h"

enum { MOST_LAPSED = 256 };

void hold_set_lease(OpenHold *hold, Micros at, Micros lease)
{
    hold->seen.lease = lease == FOREVER ? 0 : lease;
    hold->seen.expires = hold->seen.lease ? at + lease : FOREVER;
}

OpenHold *hold_begin(Traffic *traffic, LockKey *key, const Attempted *attempt, bool is_sure)
{
    OpenHold *hold = g_new(OpenHold, 1);
    *hold = (OpenHold){
        .seen = {.number = ++traffic->hold_count,
                 .key = key->name,
                 .db = key->db,
                 .family = key->family,
                 .client = attempt->client,
                 .is_sure = is_sure,
                 .requested = MIN(attempt->first, attempt->last.at),
                 .granted = attempt->last,
                 .least_left = FOREVER},
        .key = key,
        .owner = attempt->owner,
        .entries = 1,
        .in_key.data = hold,
        .in_traffic.data = hold,
        .in_stock.data = hold,
    };
    hold_set_lease(hold, attempt->last.at, attempt->lease);
    g_queue_push_tail_link(&traffic->open_holds, &hold->in_traffic);
    key->holder = hold;
    key->family->grants += hold->owner != 0;

    OpenHold *before = g_queue_peek_tail(&key->lapsed);
    if (before && before->seen.has_expired && !before->seen.lost.line)
        before->seen.lost.line = attempt->last.line;
    hold->seen.is_witness = before && before->seen.lost.line == attempt->last.line;
    return hold;
}

OpenHold *hold_begin_unseen(Traffic *traffic, LockKey *key, const Caller *caller)
{
    Attempted unknown = {.first = caller->spot.at, .last = caller->spot, .client = caller->client};
    OpenHold *hold = hold_begin(traffic, key, &unknown, true);
    hold->is_uncertain = true;
    return hold;
}

void hold_lose(Traffic *traffic, OpenHold *hold, Spot spot)
{
    LockKey *key = hold->key;
    hold->seen.lost = spot;
    key->holder = NULL;
    if (key->lapsed.length == MOST_LAPSED)
        hold_settle(traffic, g_queue_peek_head(&key->lapsed));
    g_queue_push_tail_link(&key->lapsed, &hold->in_key);
}

void hold_expire(Traffic *traffic, OpenHold *hold)
{
    hold->seen.has_expired = true;
    hold->key->family->expiries++;
    hold_lose(traffic, hold, (Spot){.at = hold->seen.expires});
}

void hold_restore(OpenHold *hold)
{
    g_queue_unlink(&hold->key->lapsed, &hold->in_key);
    hold->key->holder = hold;
    hold->seen.has_expired = false;
    hold->seen.lost = (Spot){0};
}

static void discard(Traffic *traffic, OpenHold *hold)
{
    if (hold->key->holder == hold)
        hold->key->holder = NULL;
    else
        g_queue_unlink(&hold->key->lapsed, &hold->in_key);
    g_queue_unlink(&traffic->open_holds, &hold->in_traffic);
    stock_forget_reader(hold);
    g_free(hold);
}

void hold_revoke(Traffic *traffic, OpenHold *hold)
{
    hold->key->family->grants -= hold->owner != 0;
    discard(traffic, hold);
}

/* Where holders GET the key before their DEL, a late one sends only the GET. */
static bool checks_before_release(const Family *family)
{
    return 2 * family->checked_releases > family->plain_releases &&
           family->reads <= 2 * family->grants;
}

static bool is_release(const OpenHold *hold, const IdleCall *call, bool is_late)
{
    const ScriptRole *script = call->script;
    if (!script)
        return is_late && checks_before_release(hold->key->family);
    return script->releases ||
           (is_late && script->takes_no_time && !script->acquires && !script->renews);
}

/* By now the scripts' roles are known, so its idle calls may show that it outlived its lock. */
static void read_idle_calls(OpenHold *hold)
{
    TrafficHold *seen = &hold->seen;
    Spot renewal = {0};
    bool has_other_late_call = false;
    for (const IdleCall *call = hold->calls; call < hold->calls + hold->call_count; call++) {
        bool is_late = (seen->has_expired || seen->lost.line) && call->spot.at >= seen->lost.at;
        if (is_release(hold, call, is_late)) {
            seen->ended = call->spot;
            hold->key->family->owner_releases += call->script != NULL;
            if (is_late)
                return;
            /* Its lock was gone early, unless this was the tidying after a refusal. */
            hold->is_uncertain |= !hold->is_proven;
            seen->has_expired = false;
            seen->lost = call->spot;
            return;
        }
        if (is_late && call->script && call->script->renews)
            renewal = call->spot;
        has_other_late_call |= is_late;
    }
    seen->ended = renewal;
    seen->never_released = true;
    hold->is_uncertain |= (has_other_late_call || hold->may_be_mistaken) && !renewal.line;
}

static HoldEnd end_of(OpenHold *hold)
{
    TrafficHold *seen = &hold->seen;
    if (hold->may_have_released) {
        seen->ended = seen->lost;
        seen->lost = (Spot){0};
    }
    if (!seen->ended.line)
        read_idle_calls(hold);
    bool has_lost = seen->has_expired || seen->lost.line;
    /* An owner that comes back after a whole lease was not refused. */
    if (seen->has_expired && seen->ended.line && !hold->is_contested)
        seen->is_sure = true;

    if (hold->is_uncertain || !seen->is_sure || (has_lost && hold->asked_again))
        return END_UNCERTAIN;
    if (!has_lost)
        return seen->ended.line ? END_RELEASED : END_OPEN;
    if (!seen->ended.line)
        return END_UNRELEASED;
    return seen->has_expired ? END_OVERRAN : END_LOST;
}

/* The traffic ended too soon after its lease to tell a slow holder from a dead one. */
static bool may_still_work(const Traffic *traffic, const TrafficHold *seen)
{
    enum { LEASES = 10 };
    return traffic->has_ended && traffic->now.at - seen->lost.at <= LEASES * seen->lease;
}

void hold_settle(Traffic *traffic, OpenHold *hold)
{
    TrafficHold *seen = &hold->seen;
    seen->end = end_of(hold);
    seen->may_have_overrun = seen->has_expired && seen->is_sure && hold->owner &&
                             (seen->end == END_UNCERTAIN ||
                              (seen->end == END_UNRELEASED && may_still_work(traffic, seen)));
    if (seen->lease && seen->ended.line)
        seen->least_left = MIN(seen->least_left, seen->expires - seen->ended.at);
    const TrafficListener *listener = &traffic->options.listener;
    if (listener->settled)
        listener->settled(listener->context, seen);
    discard(traffic, hold);
}

void traffic_review(TrafficHold *hold)
{
    const Family *family = hold->family;
    bool shows_pool = family_is_pooled(family) || (50 * family->moved_waiters > family->retries &&
                                                   !family_shares_owner(family));
    if (!hold->rests_on_connection || !shows_pool)
        return;
    hold->end = END_UNCERTAIN;
    hold->victim = hold->taken_by = 0;
    hold->may_have_overrun = hold->has_expired;
}
