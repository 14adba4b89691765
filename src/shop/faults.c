#include "shop/faults.h"

#include <signal.h>

/* How long a lock that a fault has removed may wait for its next grant. */
#define LONGEST_VACANCY (2 * SECOND)
#define LONGEST_DELAY (100 * MILLISECOND)

static bool is_mid_hold(FaultKind kind)
{
    return kind == FAULT_PAUSE || kind == FAULT_CRASH || kind == FAULT_PARTITION;
}

static bool ends_holder(FaultKind kind)
{
    return kind == FAULT_CRASH || kind == FAULT_LOST_REPLY;
}

bool shop_fault_needs_lock(FaultKind kind)
{
    return kind == FAULT_LATE_REPLY || kind == FAULT_LOST_REPLY || kind == FAULT_PARTITION ||
           kind == FAULT_EVICT || kind == FAULT_FAILOVER;
}

static bool hits_instance(FaultKind kind)
{
    return shop_fault_needs_lock(kind) || is_mid_hold(kind);
}

static bool check_fault(const Fault *fault, const ShopFile *file, GError **error)
{
    if (fault->kind == FAULT_REPEAT && !request_uses(file->buy, SLOT_REQUEST))
        return bad_input(error,
                         "the shop cannot tell a repeat from a new order, since \"buy\" has "
                         "no {request}; put that where the service looks for a request's id");
    if (fault->kind != FAULT_REPEAT && !hits_instance(fault->kind))
        return bad_input(error, "a shop cannot have this fault; use late-reply, lost-reply, pause, "
                                "crash, partition, evict, failover or repeat");
    if (fault->kind != FAULT_REPEAT && !file->start)
        return bad_input(
            error,
            "it works only on a service that flashlock starts; give \"start\" instead of \"url\"");
    if (fault->at != AT_AFTER_READ && fault->at != AT_GRANT)
        return bad_input(error, "flashlock cannot see such places in a shop; remove \"at\"");
    return true;
}

bool shop_faults_check(const Scenario *scenario, const ShopFile *file, GError **error)
{
    for (size_t i = 0; i < scenario->fault_count; i++) {
        if (!check_fault(&scenario->faults[i], file, error)) {
            g_prefix_error(error, "fault %s: ", fault_kind_names[scenario->faults[i].kind]);
            return false;
        }
    }
    return true;
}

static const Fault *current(const ShopFaults *faults)
{
    return &faults->scenario->faults[faults->index];
}

/* By then the holder has checked its lease and read the stock, and has not yet written. */
static Micros delay_into_hold(const ShopFaults *faults)
{
    Micros delay = MIN(faults->profile->work / 4, LONGEST_DELAY);
    return faults->tries == MOST_TRIES - 1 ? 0 : delay >> 2 * faults->tries;
}

/* ---- Striking and healing ---- */

static void inject(ShopFaults *faults, FaultKind kind)
{
    int instance = faults->holder.instance;
    if (kind == FAULT_PAUSE || kind == FAULT_CRASH)
        service_signal(faults->service, instance, kind == FAULT_PAUSE ? SIGSTOP : SIGKILL);
    if (kind == FAULT_PARTITION)
        proxy_hold(shop_redis_client(faults->redis, instance), faults->due + MINUTE);
    if (fault_hits_server(kind))
        shop_redis_remove(faults->redis, faults->victim.db, faults->victim.key);
    if (kind == FAULT_FAILOVER)
        shop_redis_drop_clients(faults->redis);
}

/* A lock with no expiry may keep a time in its value, so it is given three of the scenario's TTLs.
 */
static void strike(ShopFaults *faults)
{
    const Fault *fault = current(faults);
    Micros now = g_get_monotonic_time(), lease = faults->victim.lease ? faults->profile->lease : 0;
    faults->phase = PHASE_STRUCK;
    faults->has_next_grant = false;
    faults->free_from = fault_hits_server(fault->kind) ? now : now + lease;
    faults->due = now + (fault_hits_server(fault->kind) ? LONGEST_VACANCY
                         : !ends_holder(fault->kind)    ? fault->length
                         : faults->victim.number        ? lease + 3 * faults->scenario->ttl
                                                        : 0);
    Strike done = {faults->index,           fault->kind, faults->victim.number,
                   faults->holder.instance, now,         now};
    g_array_append_val(faults->strikes, done);
    inject(faults, fault->kind);
}

void shop_faults_end(ShopFaults *faults)
{
    bool has_struck = faults->phase == PHASE_STRUCK;
    faults->phase = PHASE_IDLE;
    if (!has_struck)
        return;
    g_array_index(faults->strikes, Strike, faults->strikes->len - 1).until = g_get_monotonic_time();
    ProxyClient *client = shop_redis_client(faults->redis, faults->holder.instance);
    if (current(faults)->kind == FAULT_PAUSE)
        service_signal(faults->service, faults->holder.instance, SIGCONT);
    else if (current(faults)->kind == FAULT_LOST_REPLY)
        proxy_drop_parked(client);
    proxy_hold(client, 0);
    proxy_deliver_parked(client);
}

/* The hold was over before the fault could take effect. */
static void miss(ShopFaults *faults)
{
    bool has_struck = faults->phase == PHASE_STRUCK;
    shop_faults_end(faults);
    if (has_struck)
        g_array_set_size(faults->strikes, faults->strikes->len - 1);
    faults->has_missed |= current(faults)->hold != 0;
}

/* ---- Aiming ---- */

static bool is_awaited(const ShopFaults *faults, size_t index)
{
    const Fault *fault = &faults->scenario->faults[index];
    return fault->hold && hits_instance(fault->kind) && !fault_set_has(&faults->spent, index);
}

/* Picks the fault for this hold, if there is one. */
static bool choose(ShopFaults *faults, int64_t hold)
{
    for (size_t i = 0; i < faults->scenario->fault_count; i++) {
        const Fault *fault = &faults->scenario->faults[i];
        bool can_strike = faults->profile->family
                              ? hits_instance(fault->kind)
                              : fault->kind == FAULT_PAUSE || fault->kind == FAULT_CRASH;
        if (can_strike && (fault->hold ? is_awaited(faults, i) && fault->hold <= hold
                                       : random_fraction(&faults->random) < fault->chance)) {
            faults->index = i;
            fault_set_add(&faults->spent, i);
            faults->phase = PHASE_AIMED;
            faults->due = g_get_monotonic_time() + delay_into_hold(faults);
            return true;
        }
    }
    return false;
}

/* The holder of a pause goes on when the next holder is as far as it is. */
static void follow_next_grant(ShopFaults *faults)
{
    FaultKind kind = current(faults)->kind;
    faults->has_next_grant = true;
    faults->has_let_in_another |= !ends_holder(kind) && kind != FAULT_LATE_REPLY;
    if (kind == FAULT_PAUSE)
        faults->due = MIN(faults->due, g_get_monotonic_time() + delay_into_hold(faults));
    else
        shop_faults_end(faults);
}

static void follow_victim(ShopFaults *faults, Sender sender, bool is_grant)
{
    const LockWatch *watch = faults->watch;
    bool is_next = is_grant && watch->latest.key == faults->victim.key;
    bool is_released = watch->last_released == faults->victim.number;
    bool is_holder = sender.instance == faults->holder.instance &&
                     sender.connection == faults->holder.connection;
    if ((is_released && is_mid_hold(current(faults)->kind)) ||
        (is_next && faults->phase == PHASE_AIMED))
        miss(faults);
    else if (faults->phase == PHASE_AIMED && is_holder && watch->used_other_key)
        strike(faults);
    else if (is_next && !faults->has_next_grant)
        follow_next_grant(faults);
}

bool shop_faults_follow(ShopFaults *faults, Sender sender)
{
    LockWatch *watch = faults->watch;
    bool is_grant = watch->grants > faults->grants_seen;
    bool was_idle = faults->phase == PHASE_IDLE;
    if (!faults->profile->family)
        return false;
    faults->grants_seen = watch->grants;
    if (!was_idle)
        follow_victim(faults, sender, is_grant);
    watch->used_other_key = false;
    if (!was_idle || !is_grant || !watch->latest.is_sure || sender.instance == faults->instances ||
        !choose(faults, watch->grants))
        return false;

    faults->victim = watch->latest;
    faults->holder = sender;
    bool waits = is_mid_hold(current(faults)->kind);
    if (!waits || !delay_into_hold(faults))
        strike(faults);
    return !waits;
}

/* With no lock, a hold is a request, and the busiest instance is struck. */
static void aim_without_lock(ShopFaults *faults, const HttpCrowd *crowd)
{
    int64_t hold = http_crowd_answered(crowd) + 1;
    if (faults->phase == PHASE_IDLE && hold > faults->grants_seen && http_crowd_waiting(crowd)) {
        faults->grants_seen = hold;
        choose(faults, hold);
    }
    for (int i = 0; faults->phase == PHASE_AIMED && i < faults->instances; i++)
        if (http_crowd_waiting_on(crowd, i) > http_crowd_waiting_on(crowd, faults->holder.instance))
            faults->holder.instance = i;
    if (faults->phase == PHASE_AIMED && !http_crowd_waiting(crowd))
        miss(faults);
}

/* ---- Time ---- */

static bool awaits_hold(const ShopFaults *faults)
{
    for (size_t i = 0; i < faults->scenario->fault_count; i++)
        if (is_awaited(faults, i))
            return true;
    return false;
}

/* A shop that asks only once for its lock has turned everyone away, so a buyer has to come back. */
static bool keep_crowd_coming(ShopFaults *faults, HttpCrowd *crowd)
{
    if (faults->phase == PHASE_STRUCK) {
        int holder = faults->holder.instance;
        int elsewhere = http_crowd_waiting(crowd) - (faults->instances == 1
                                                         ? !ends_holder(current(faults)->kind)
                                                         : http_crowd_waiting_on(crowd, holder));
        if (elsewhere <= 0 && !faults->has_next_grant &&
            g_get_monotonic_time() >= faults->free_from)
            http_crowd_recall(crowd, holder);
        return true;
    }
    if (faults->phase == PHASE_AIMED || !http_crowd_is_done(crowd))
        return true;
    bool last_was_granted = faults->watch->grants > faults->grants_at_recall;
    faults->grants_at_recall = faults->watch->grants;
    return awaits_hold(faults) && last_was_granted && http_crowd_recall(crowd, -1);
}

static void end_wait(ShopFaults *faults)
{
    if (ends_holder(current(faults)->kind) && faults->victim.number) {
        /* A service may clear its locks as it starts. */
        if (!service_address(faults->service, faults->holder.instance))
            return;
        Micros left = shop_redis_time_left(faults->redis, faults->victim.db, faults->victim.key);
        /* Symfony first takes its lock for five minutes, and only then sets the real lease. */
        faults->is_stuck = left > 3 * MAX(faults->profile->lease, faults->scenario->ttl);
    }
    shop_faults_end(faults);
}

bool shop_faults_tick(ShopFaults *faults, HttpCrowd *crowd)
{
    if (!faults->profile->family)
        aim_without_lock(faults, crowd);
    bool is_due = g_get_monotonic_time() >= faults->due;
    if (faults->phase == PHASE_STRUCK && current(faults)->kind == FAULT_LOST_REPLY)
        proxy_drop_parked(shop_redis_client(faults->redis, faults->holder.instance));
    if (faults->phase == PHASE_AIMED && is_due)
        strike(faults);
    else if (faults->phase == PHASE_STRUCK && is_due)
        end_wait(faults);
    return faults->profile->family ? keep_crowd_coming(faults, crowd) : faults->phase != PHASE_IDLE;
}
