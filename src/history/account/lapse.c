/* Why a hold no longer had its lock. */
#include "history/account/explain.h"

enum { MOST_ROUND_TRIPS = 6 }; /* the most that a hold makes outside its work */

static char *why_taken(const Entry *entry)
{
    static const char *const takers[FAULT_KIND_COUNT] = {
        [FAULT_EVICT] = "an eviction",
        [FAULT_RESTART] = "a restart",
        [FAULT_FAILOVER] = "a failover",
        [FAULT_CLOCK_JUMP] = "a clock jump",
    };
    const Hold *hold = &entry->hold;
    if (entry->taker == TAKER_FAULT)
        return g_strdup_printf("%s removed hold %d's lock at %s", takers[entry->taker_fault],
                               hold->n, MS(hold->lost));
    return g_strdup_printf("hold %d's late %s hold %d's lock at %s", entry->taken_by,
                           entry->taker == TAKER_RENEWAL ? "renewal overwrote" : "release freed",
                           hold->n, MS(hold->lost));
}

static bool renewal_keeps_up(const CheckerConfig *config, Micros lease)
{
    return config->renew && config->renew + config->rtt < lease;
}

/* The fault, if it stops renewal and can have lasted until the lease ran out; or else NULL. */
static const Detail *outlasting(const Checker *checker, const Entry *entry, FaultKind kind)
{
    const Detail *fault = fault_on(checker, entry->hold.n, kind);
    if (!fault || entry->hold.lease_end == NEVER)
        return fault;
    /* After an outage, the next renewal may be a whole period away. */
    Micros delay = kind == FAULT_PAUSE ? entry->lease / 20 : checker->config.renew;
    Micros over = fault->at + fault->length + delay + MOST_ROUND_TRIPS * checker->config.rtt;
    return fault->at <= entry->hold.lease_end && over >= entry->hold.lease_end ? fault : NULL;
}

/* The fault, if the hold would have ended within its lease but for it; or else NULL. */
static const Detail *decisive(const Checker *checker, const Entry *entry, FaultKind kind)
{
    const Hold *hold = &entry->hold;
    const Detail *fault = fault_on(checker, hold->n, kind);
    Micros lease_end = hold->lease_end != NEVER ? hold->lease_end : hold->acquired + entry->lease;
    if (!fault || fault->at > lease_end)
        return NULL;
    if (entry->ended == NEVER)
        return hold->work < entry->lease ? fault : NULL;
    Micros slack = checker->config.machine_can_stall ? entry->lease / 20 : 0;
    return entry->ended - fault->length < lease_end + slack && hold->work < entry->lease ? fault
                                                                                         : NULL;
}

/* "worked 600 ms and ", if the fault alone was shorter than the lease; or else nothing. */
static Label work_beside(const Checker *checker, const Entry *entry, const Detail *fault)
{
    bool counts = fault->length < entry->lease && entry->hold.work > 0 &&
                  !renewal_keeps_up(&checker->config, entry->lease);
    return counts ? label_printf("worked %s and ", MS(entry->hold.work)) : (Label){0};
}

/* The late reply, if it put the first renewal off until the lease had run out; or else NULL. */
static const Detail *delayed_renewal(const Checker *checker, const Entry *entry)
{
    const Detail *late = fault_on(checker, entry->hold.n, FAULT_LATE_REPLY);
    const CheckerConfig *config = &checker->config;
    return late && late->length + config->renew + config->rtt >= entry->lease ? late : NULL;
}

static char *why_paused(const Checker *checker, const Entry *entry, const Detail *pause)
{
    return g_strdup_printf("hold %d %swas paused for %s%s on a %s lease%s", entry->hold.n,
                           work_beside(checker, entry, pause).text, MS(pause->length),
                           pause->failpoint == AT_MID_RELEASE    ? ", between its GET and its DEL,"
                           : pause->failpoint == AT_BEFORE_WRITE ? ", just before its write,"
                                                                 : "",
                           MS(entry->lease),
                           checker->config.renew ? ", and its renewal froze with it" : "");
}

/* NULL unless a fault explains it. One that struck, but cannot have cost the lease, does not. */
static char *why_faulted(const Checker *checker, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    const Detail *no_renewal = fault_on(checker, hold->n, FAULT_RENEW_ERROR);
    bool renews = (renewal_keeps_up(&checker->config, entry->lease) && !no_renewal) ||
                  checker->config.renewals_are_unseen;
    const Detail *(*to_blame)(const Checker *, const Entry *, FaultKind) =
        renews ? outlasting : decisive;

    const Detail *fault = to_blame(checker, entry, FAULT_PAUSE);
    if (fault && (!checker->config.renewals_are_unseen || fault->length >= entry->lease / 2 ||
                  decisive(checker, entry, FAULT_PAUSE)))
        return why_paused(checker, entry, fault);
    if (renews && checker->config.renew && (fault = delayed_renewal(checker, entry)))
        return g_strdup_printf("hold %d got the reply to its acquire %s late, so it did not renew "
                               "its %s lease in time",
                               hold->n, MS(fault->length), MS(entry->lease));
    if ((fault = decisive(checker, entry, FAULT_LATE_REPLY)))
        return g_strdup_printf("hold %d %sgot the reply to its acquire %s late, on a %s lease",
                               hold->n, work_beside(checker, entry, fault).text, MS(fault->length),
                               MS(entry->lease));
    if (no_renewal)
        return g_strdup_printf("hold %d's renewal stopped at %s, and it worked %s on a %s lease",
                               hold->n, MS(no_renewal->at), MS(hold->work), MS(entry->lease));
    if ((fault = to_blame(checker, entry, FAULT_PARTITION)) ||
        (renews && (fault = outlasting(checker, entry, FAULT_DISCONNECT))))
        return g_strdup_printf("a %s cut hold %d off for %s, so it could not %s its %s lease",
                               fault_kind_names[fault->fault], hold->n, MS(fault->length),
                               renews ? "renew" : "release within", MS(entry->lease));
    return NULL;
}

/* NULL if the lease should have been long enough. */
static char *why_overran(const Checker *checker, const Entry *entry)
{
    const CheckerConfig *config = &checker->config;
    const Hold *hold = &entry->hold;
    Micros work = MAX(hold->work, 0), lease = entry->lease;
    bool keeps_up = renewal_keeps_up(config, lease);
    Micros waited = (hold->read != NEVER ? hold->read : entry->ended) - hold->acquired;
    if (entry->has_waited && waited >= lease / 10 && waited + work >= lease && !keeps_up)
        return g_strdup_printf(
            "hold %d waited %s for the rest of its cart's locks, and had %s of work, on a %s lease",
            hold->n, MS(waited), MS(work), MS(lease));
    if (work >= lease && !keeps_up)
        return g_strdup_printf("hold %d worked %s on a %s lease%s", hold->n, MS(work), MS(lease),
                               config->renew ? ", which was not renewed often enough" : "");

    Micros until = entry->ended != NEVER ? entry->ended : hold->finished;
    if (until == NEVER)
        return NULL;
    /* A lease begins at the server, which may be long before a starved buyer hears of it. */
    bool ended_early = until < hold->lease_end - MILLISECOND;
    if (ended_early && config->machine_can_stall && until - hold->requested >= lease)
        return g_strdup_printf("hold %d lost its %s lease early: this machine stalled it before it "
                               "got the reply to its acquire, or the server dropped the key",
                               hold->n, MS(lease));
    if (ended_early)
        return NULL;
    Micros held = until - hold->acquired;
    if (hold->work == NEVER)
        return g_strdup_printf("hold %d lasted %s on a %s lease", hold->n, MS(held), MS(lease));
    bool is_late = held > work + MOST_ROUND_TRIPS * config->rtt + 5 * MILLISECOND;
    if (config->machine_can_stall && (is_late || (keeps_up && work >= lease)))
        return g_strdup_printf("this machine stalled hold %d past its %s lease: its %s of work "
                               "took %s%s",
                               hold->n, MS(lease), MS(work), MS(held),
                               config->renew ? ", with no renewal in time" : "");
    return g_strdup_printf("hold %d lasted %s on a %s lease: %s of work, plus its round trips",
                           hold->n, MS(held), MS(lease), MS(work));
}

/* NULL unless one owner for all cost this hold its lock before anything else did. */
static char *why_shared(const Checker *checker, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    Micros gone = entry->ended != NEVER ? entry->ended : FOREVER;
    if (entry->next)
        gone = MIN(gone, entry_of(checker, entry->next)->hold.acquired);
    if (gone >= hold->lease_end || (hold->lost != NEVER && hold->lost <= gone))
        return NULL;
    if (checker->config.is_reentered)
        return g_strdup_printf("all buyers share one owner, so the lock treated each attempt as a "
                               "re-entry by hold %d",
                               hold->n);
    if (checker->config.losers_free_it)
        return g_strdup_printf("all buyers share one owner, so a buyer who was refused "
                               "deleted hold %d's keys along with its own",
                               hold->n);
    return NULL;
}

/* The user's own lock may lapse early or late, so this says only what was seen. */
static char *why_own_lapsed(const Checker *checker, const Entry *entry)
{
    const CheckerConfig *config = &checker->config;
    const Hold *hold = &entry->hold;
    Micros work = MAX(hold->work, 0), lease = entry->lease;
    Micros gone = ownership_gone_by(checker, entry), kept = gone - hold->acquired;
    Micros due = hold->lease_end != NEVER ? hold->lease_end : hold->acquired + lease;
    Micros doubt = MIN(lease / 10, 20 * MILLISECOND) + config->rtt;
    if (kept < lease - doubt)
        return g_strdup_printf("hold %d was no longer the only holder %s after its grant, before "
                               "its %s lease had run out",
                               hold->n, MS(kept), MS(lease));
    if (entry->was_misled)
        return g_strdup_printf(
            "hold %d was told that its %s lease was renewed, but the key's expiry did not change",
            hold->n, MS(lease));
    if (gone < due - doubt)
        return g_strdup_printf("hold %d was told that its %s lease was renewed, but it was no "
                               "longer the only holder %s after its grant",
                               hold->n, MS(lease), MS(kept));
    char *why = why_faulted(checker, entry);
    if (why)
        return why;
    if (work >= lease && (renewal_keeps_up(config, lease) || config->renewals_are_unseen))
        return g_strdup_printf("hold %d worked %s on a %s lease, and no renewal kept its lock",
                               hold->n, MS(work), MS(lease));
    if (config->renewals_are_unseen)
        return g_strdup_printf(
            "hold %d worked only %s, but had lost its %s lease %s after its grant", hold->n,
            MS(work), MS(lease), MS(kept));
    return why_overran(checker, entry);
}

static char *why_regained(const Checker *checker, const Entry *entry)
{
    const Detail *pause = fault_on(checker, entry->hold.n, FAULT_PAUSE);
    g_autofree char *lapse = pause && entry->hold.overran
                                 ? why_paused(checker, entry, pause)
                                 : g_strdup_printf("hold %d lost its lock", entry->hold.n);
    return g_strdup_printf("%s; its renewal later set the key again, and reported no error", lapse);
}

static char *why_lapsed(const Checker *checker, const Entry *entry)
{
    int32_t hold = entry->hold.n;
    if (!entry->is_granted)
        return g_strdup_printf("the acquire answered yes to hold %d, but did not give it the lock",
                               hold);
    if (entry->removal == EFFECT_MISSED)
        return g_strdup_printf("hold %d's release freed nothing: the lock was still its own", hold);
    char *why = why_shared(checker, entry);
    if (why)
        return why;
    if (entry->hold.lost != NEVER)
        return why_taken(entry);
    if (entry->was_regained)
        return why_regained(checker, entry);
    if (!entry->lease)
        return NULL;
    if (checker->config.lock_is_opaque) {
        g_autofree char *lapse = why_own_lapsed(checker, entry);
        bool is_short = entry->lease < checker->config.lease - checker->config.lease / 20;
        return lapse && is_short
                   ? g_strdup_printf("%s, although the TTL is %s", lapse, MS(checker->config.lease))
                   : g_steal_pointer(&lapse);
    }
    why = why_faulted(checker, entry);
    return why ? why : why_overran(checker, entry);
}

char *explain_lapse(const Checker *checker, int32_t hold)
{
    const Entry *entry = entry_of(checker, hold);
    g_autofree char *why = why_lapsed(checker, entry);
    if (!why)
        why = g_strdup_printf("hold %d found its lock gone%s", hold,
                              entry->lease ? " before its lease had run out" : "");
    const Hold *next = entry->next ? &entry_of(checker, entry->next)->hold : NULL;
    if (!next || (entry->ended != NEVER && next->acquired > entry->ended))
        return g_steal_pointer(&why);
    return g_strdup_printf("%s; hold %d got the lock at %s", why, next->n, MS(next->acquired));
}
