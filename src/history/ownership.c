#include "history/ownership.h"

static void start_lease(const Checker *checker, Entry *entry, const Event *event)
{
    bool has_end = event->lease && !checker->config.renewals_are_unseen;
    entry->hold.lease_end = has_end ? event->at + event->lease : NEVER;
    entry->lease = event->lease;
}

/* Two threads may number their holds in one order and record them in the other. */
static void link_grant(const Checker *checker, KeyState *key, Entry *entry)
{
    int32_t number = entry->hold.n;
    entry->previous = key->latest_grant;
    while (entry->previous > number) {
        entry->next = entry->previous;
        entry->previous = entry_of(checker, entry->next)->previous;
    }
    if (entry->previous && entry_of(checker, entry->previous)->hold.n)
        entry_of(checker, entry->previous)->next = number;
    if (!entry->next)
        key->latest_grant = number;
    else if (entry_of(checker, entry->next)->hold.n)
        entry_of(checker, entry->next)->previous = number;
}

void ownership_grant(Checker *checker, Entry *entry, const Event *event)
{
    KeyState *key = key_state(checker, entry->key);
    entry->is_granted = true;
    start_lease(checker, entry, event);
    link_grant(checker, key, entry);
    if (!checker->config.is_per_host) /* A grant on one host says nothing of the others. */
        key->lock.gave_up_on_holder = key->gave_up_on_next;
    key->gave_up_on_next = false;

    Micros since = key->lock.stalled_since;
    if (since != NEVER && event->at - since > checker->longest_stall.length)
        checker->longest_stall = (Stall){event->at - since, key->last_left, event->hold};
    key->lock.stalled_since = NEVER;
}

void ownership_extend(Checker *checker, Entry *entry, const Event *event)
{
    start_lease(checker, entry, event);
    entry->is_extended = true;
    /* A clock jump only shortens a lease, and this one was extended in time. */
    if (entry->taker == TAKER_FAULT && entry->taker_fault == FAULT_CLOCK_JUMP) {
        entry->hold.lost = NEVER;
        entry->taker = TAKER_NONE;
    }
}

static void take_lock(Entry *victim, Taker taker, int32_t by, Micros at, uint32_t order)
{
    victim->hold.lost = at;
    victim->taker = taker;
    victim->taken_by = by;
    victim->order[MARK_TAKEN] = order;
}

void ownership_regain(Checker *checker, Entry *entry, const Event *event)
{
    KeyState *key = key_state(checker, entry->key);
    ownership_seen_gone(checker, entry, event->at);
    LockEnd end = ownership_end(checker, entry, &(Closing){.duration = event->at});
    keep_detail(checker, &(Event){.at = end.at, .hold = event->hold},
                (Detail){.kind = end.fate == LOCK_EXPIRED ? STEP_EXPIRY : STEP_LOSS,
                         .taken = end.fate == LOCK_TAKEN ? entry->order[MARK_TAKEN] : 0});
    keep_detail(checker, event,
                (Detail){.kind = STEP_RENEWAL, .answer = ANSWER_YES, .effect = event->effect});
    entry->hold.overran |= end.fate == LOCK_EXPIRED;

    if (event->effect == EFFECT_TOOK_OVER && key->latest_grant != event->hold &&
        key->latest_grant && entry_of(checker, key->latest_grant)->hold.n) {
        entry->victim = key->latest_grant;
        take_lock(entry_of(checker, entry->victim), TAKER_RENEWAL, event->hold, event->at,
                  checker->order);
    }
    key->latest_grant = event->hold;
    entry->is_granted = entry->was_regained = true;
    entry->next = 0;
    entry->taker = TAKER_NONE;
    entry->hold.lost = entry->gone = NEVER;
    start_lease(checker, entry, event);
}

void ownership_seen_gone(const Checker *checker, Entry *entry, Micros at)
{
    if (entry->gone != NEVER)
        return;
    entry->gone = at;
    entry->order[MARK_GONE] = checker->order;
}

void ownership_release_sent(const Checker *checker, Entry *entry)
{
    entry->latest_grant = key_state(checker, entry->key)->latest_grant;
    entry->latest_was_out = !entry->latest_grant || entry->latest_grant == entry->hold.n ||
                            release_lost_lock(entry_of(checker, entry->latest_grant)->hold.release);
}

static Release judge_removal(const Checker *checker, const Entry *entry)
{
    /* Whatever the reply said, the lock cannot have been this hold's after a later grant. */
    bool is_superseded = checker->config.is_exclusive && entry->latest_grant > entry->hold.n;
    switch (entry->removal) {
    case EFFECT_AS_TOLD:
        return is_superseded ? RELEASE_LOST : RELEASE_OK;
    case EFFECT_FREED:
        return is_superseded ? RELEASE_FOREIGN : RELEASE_OK;
    case EFFECT_FREED_OWN:
        /* A key that its renewal overwrote is still the lock of the hold that was granted it. */
        return entry->victim && entry_of(checker, entry->victim)->ended == NEVER ? RELEASE_FOREIGN
                                                                                 : RELEASE_OK;
    case EFFECT_UNNESTED:
        return RELEASE_OK;
    case EFFECT_FREED_ANOTHERS:
        return RELEASE_FOREIGN;
    default:
        return RELEASE_LOST;
    }
}

/* Nothing but its own release can have freed this hold's lock by then. */
static bool must_still_hold(const Checker *checker, const Entry *entry, Micros at)
{
    return !checker->config.lock_is_opaque && entry->taker == TAKER_NONE && !entry->is_freed &&
           (entry->hold.lease_end == NEVER || at < entry->hold.lease_end);
}

void ownership_remove(Checker *checker, Entry *entry, const Event *event)
{
    bool is_late = entry->ended != NEVER;
    if (is_late || !entry->latest_grant)
        ownership_release_sent(checker, entry);
    /* A thread may record its grant before the late release that let it in is on record. */
    if (is_late && checker->config.machine_can_stall && must_still_hold(checker, entry, event->at))
        entry->latest_grant = entry->hold.n;
    entry->removal = event->effect;
    Release release = judge_removal(checker, entry);
    /* A release that its buyer gave up on stays an error, unless it does harm when it lands. */
    if (!is_late || release == RELEASE_FOREIGN)
        entry->hold.release = release;
    if (is_late)
        keep_detail(checker, event, (Detail){.kind = STEP_RELEASE, .effect = event->effect});
    if (release_left_lock(entry))
        return;

    entry->is_freed = release == RELEASE_OK || entry->removal == EFFECT_FREED_OWN;
    if (entry->is_freed)
        entry->gone = NEVER;
    ownership_seen_gone(checker, entry, event->at);
    if (release == RELEASE_FOREIGN && !entry->is_freed) {
        ForeignRelease foreign = {event->at, event->hold, checker->order};
        g_array_append_val(checker->foreign_releases, foreign);
    }
}

void ownership_leave(const Checker *checker, const Entry *entry, Micros at)
{
    KeyState *key = key_state(checker, entry->key);
    if (!entry->is_granted)
        return;
    /* A hold whose lock has gone to another must not take the blame for what that one left. */
    if (entry->hold.n == key->latest_grant || !key->last_left || checker->config.is_per_host)
        key->last_left = entry->hold.n;
    key->refusal_is_news = true;
    if (entry->hold.n == key->latest_grant)
        key->lock.stalled_since = at;
}

void ownership_still_refuses(Checker *checker, int32_t number, Micros at)
{
    const KeyState *key = key_state(checker, number);
    if (key->lock.stalled_since == NEVER)
        return;
    const Entry *left = entry_of(checker, key->last_left);
    LockEnd end = ownership_end(checker, left, &(Closing){.duration = at});
    Micros until = checker->config.lock_is_opaque ? at : MIN(at, end.at);
    checker->longest_open_stall = MAX(checker->longest_open_stall, until - key->lock.stalled_since);
}

void ownership_count_last_stalls(Checker *checker)
{
    for (int32_t number = 0; number < (int32_t)checker->keys->len; number++) {
        const KeyState *key = key_state(checker, number);
        if (key->lock.stalled_since == NEVER || !key->lock.gave_up_on_holder)
            continue;
        const Entry *left = entry_of(checker, key->last_left);
        /* A client may undo a grant that it did not hear of, within a round trip or two. */
        bool may_be_undone = left->hold.ending == ENDING_UNHEARD &&
                             checker->longest_open_stall <= 2 * checker->config.rtt;
        if (left->hold.lease_end != NEVER && left->gone == NEVER && !may_be_undone)
            ownership_still_refuses(checker, number, left->hold.lease_end);
    }
}

/* The grant that shows that this hold's lock was gone, or NULL. */
static const Entry *successor(const Checker *checker, const Entry *entry)
{
    bool admits_one = checker->config.is_exclusive && !checker->config.is_reentered;
    const Entry *next = admits_one && entry->next ? entry_of(checker, entry->next) : NULL;
    return next && next->hold.n ? next : NULL;
}

static void lose_to_fault(const Checker *checker, Entry *entry, const Event *fault)
{
    Hold *hold = &entry->hold;
    bool has_lease = hold->lease_end != NEVER;
    if (entry->ended != NEVER || !entry->is_granted || !hold->n || successor(checker, entry) ||
        (has_lease && hold->lease_end < fault->at) ||
        (hold->lost != NEVER && hold->lost <= fault->at))
        return;
    take_lock(entry, TAKER_FAULT, fault->hold, fault->at, checker->order);
    entry->taker_fault = fault->fault;
    if (fault->fault == FAULT_CLOCK_JUMP && has_lease)
        hold->lost = hold->lease_end = MAX(fault->at, hold->lease_end - fault->length);
}

/* The other locks are on the same servers. A failover spares those granted before this cart's. */
static void lose_other_keys(Checker *checker, const Entry *target, const Event *fault)
{
    const Hold *first = &target->hold;
    while (first->follows)
        first = &entry_of(checker, first->follows)->hold;
    int32_t least = fault->fault == FAULT_FAILOVER ? first->n : 1;
    for (int32_t key = 0; key < (int32_t)checker->keys->len; key++) {
        int32_t latest = key_state(checker, key)->latest_grant;
        if (key != target->key && latest >= least)
            lose_to_fault(checker, entry_of(checker, latest), fault);
    }
}

void ownership_inject(Checker *checker, Entry *entry, const Event *event)
{
    keep_detail(checker, event,
                (Detail){.kind = STEP_FAULT,
                         .fault = event->fault,
                         .failpoint = event->failpoint,
                         .length = event->length,
                         .nodes = event->nodes});
    if (!event->takes_lock)
        return;
    int32_t latest = key_state(checker, entry->key)->latest_grant;
    lose_to_fault(checker, entry, event);
    if (latest && latest != event->hold)
        lose_to_fault(checker, entry_of(checker, latest), event);
    /* Of several servers, each lock has its own majority, which the event does not show. */
    if (event->fault != FAULT_EVICT && !event->nodes)
        lose_other_keys(checker, entry, event);
}

/* The next grant of the key after this hold's. It steps over the holds that were retired. */
static int32_t grant_after(const Checker *checker, int32_t key, int32_t hold)
{
    const Entry *entry = hold ? entry_of(checker, hold) : NULL;
    if (entry && entry->hold.n)
        return entry->next;
    while (++hold <= checker->entries.count)
        if (entry_of(checker, hold)->is_granted && entry_of(checker, hold)->key == key)
            return hold;
    return 0;
}

/* Whether the hold's lock was there for a release at that moment to free. */
static bool could_be_victim(const Entry *entry, Micros at)
{
    bool was_taken = entry->taker == TAKER_FAULT && entry->hold.lost <= at && entry->next;
    return entry->hold.release != RELEASE_OK && !was_taken;
}

/* A foreign release frees the latest hold's lock, or one that was granted while it travelled. */
static int32_t find_victim(const Checker *checker, const Entry *entry, Micros at)
{
    int32_t victim = entry->latest_grant;
    if (entry->latest_was_out)
        victim = grant_after(checker, entry->key, victim);
    while (victim && !could_be_victim(entry_of(checker, victim), at))
        victim = grant_after(checker, entry->key, victim);
    return victim;
}

void ownership_close(Checker *checker)
{
    list_each(const ForeignRelease, release, checker->foreign_releases) {
        Entry *entry = entry_of(checker, release->hold);
        entry->victim = find_victim(checker, entry, release->at);
        if (entry->victim)
            take_lock(entry_of(checker, entry->victim), TAKER_RELEASE, release->hold, release->at,
                      release->order);
    }
}

bool ownership_overran(const Checker *checker, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    if (entry->was_regained)
        return hold->overran;
    /* A failed release proves a lapse, unless a shared owner let another buyer free the lock. */
    if ((checker->config.is_reentered || checker->config.losers_free_it) &&
        hold->released < hold->lease_end)
        return false;
    return entry->lease && entry->is_granted && release_lost_lock(hold->release) &&
           hold->lost == NEVER && !release_left_lock(entry);
}

Micros ownership_gone_by(const Checker *checker, const Entry *entry)
{
    const Entry *next = successor(checker, entry);
    Micros granted = next ? MAX(next->hold.acquired, entry->hold.acquired) : FOREVER;
    return entry->gone == NEVER ? granted : MIN(granted, entry->gone);
}

LockEnd ownership_end(const Checker *checker, const Entry *entry, const Closing *closing)
{
    /* A buyer hears of its grant a little after the server has started its lease. */
    enum { LEASE_SLACK = 20 };
    const CheckerConfig *config = &checker->config;
    const Hold *hold = &entry->hold;
    const Entry *next = successor(checker, entry);
    Micros gone = ownership_gone_by(checker, entry);
    uint32_t proof = MIN(next ? next->order[MARK_BEGIN] : UINT32_MAX,
                         entry->gone != NEVER ? entry->order[MARK_GONE] : UINT32_MAX);
    if (!entry->is_granted || checker_lock_scope(config) == SCOPE_NONE)
        return (LockEnd){LOCK_NEVER_HAD, hold->acquired, proof};
    if (entry->is_freed || (config->is_reentered && hold->release == RELEASE_FOREIGN))
        return (LockEnd){LOCK_FREED, gone, proof};

    bool is_shared = config->is_reentered && entry->taker == TAKER_RELEASE;
    if (hold->lost != NEVER && !is_shared && (gone < FOREVER || hold->lost <= closing->duration))
        return (LockEnd){LOCK_TAKEN, MIN(hold->lost, gone), proof};
    bool is_jammed = closing->stuck && closing->stuck_key == entry->key && gone == FOREVER;
    Micros latest = gone < FOREVER ? gone + entry->lease / LEASE_SLACK : closing->duration;
    if (hold->lease_end != NEVER && hold->lease_end <= latest && !is_jammed)
        return (LockEnd){LOCK_EXPIRED, MIN(hold->lease_end, gone), proof};
    if (gone < FOREVER)
        return (LockEnd){LOCK_VANISHED, gone, proof};
    return (LockEnd){LOCK_KEPT, MAX(closing->duration, hold->acquired), proof};
}
