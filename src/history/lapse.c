/* Why a hold no longer had its lock. */
#include "history/explain_parts.h"

static char *why_taken(const Entry *entry)
{
    static const char *const takers[FAULT_KIND_COUNT] = {
        [FAULT_EVICT] = "an eviction",
        [FAULT_RESTART] = "a restart",
        [FAULT_FAILOVER] = "a failover",
        [FAULT_CLOCK_JUMP] = "a clock jump",
    };
    const Hold *hold = &entry->hold;
    if (entry->taker_fault)
        return g_strdup_printf("%s took hold %d's lock at %s", takers[entry->taker_fault - 1],
                               hold->n, MS(hold->lost));
    return g_strdup_printf("hold %d's late release freed hold %d's lock at %s", entry->taken_by,
                           hold->n, MS(hold->lost));
}

/* NULL if no fault explains it. */
static char *why_struck(const Ledger *ledger, const Hold *hold)
{
    const CheckerConfig *checker = &ledger->checker;
    const Injection *pause = injection_on(ledger, hold->n, FAULT_PAUSE);
    const Injection *partition = injection_on(ledger, hold->n, FAULT_PARTITION);
    const Injection *no_renewal = injection_on(ledger, hold->n, FAULT_RENEW_ERROR);
    if (pause && (checker->renew || hold->work < checker->lease))
        return g_strdup_printf(
            "hold %d was paused for %s%s on a %s lease%s", hold->n, MS(pause->length),
            pause->place == AT_MID_RELEASE    ? ", between its GET and its DEL,"
            : pause->place == AT_BEFORE_WRITE ? ", just before its write,"
                                              : "",
            MS(checker->lease), checker->renew ? ", and its renewal froze with it" : "");
    if (no_renewal)
        return g_strdup_printf("hold %d's renewal stopped at %s, and it worked %s on a %s lease",
                               hold->n, MS(no_renewal->at), MS(hold->work), MS(checker->lease));
    if (partition && checker->renew)
        return g_strdup_printf("a partition cut hold %d off for %s, so it could not renew its %s "
                               "lease",
                               hold->n, MS(partition->length), MS(checker->lease));
    return NULL;
}

static bool renewal_keeps_up(const CheckerConfig *checker)
{
    return checker->renew && checker->renew + checker->rtt < checker->lease;
}

/* NULL if the lease should have been long enough. */
static char *why_overran(const Ledger *ledger, const Entry *entry)
{
    const CheckerConfig *checker = &ledger->checker;
    const Hold *hold = &entry->hold;
    Micros work = MAX(hold->work, 0);
    if (work >= checker->lease && !renewal_keeps_up(checker))
        return g_strdup_printf("hold %d worked %s on a %s lease%s", hold->n, MS(work),
                               MS(checker->lease), checker->renew ? ", renewed too seldom" : "");

    Micros until = entry->ended != NEVER ? entry->ended : hold->finished;
    if (until == NEVER)
        return NULL;
    /* A lease begins at the server, which may be long before a starved buyer hears of it. */
    bool ended_early = until < hold->lease_end - MILLISECOND;
    if (ended_early && checker->machine_can_stall && until - hold->requested >= checker->lease)
        return g_strdup_printf("hold %d lost its %s lease early: this machine stalled it before it "
                               "heard of its grant, or the server dropped the key",
                               hold->n, MS(checker->lease));
    if (ended_early)
        return NULL;
    enum { MOST_ROUND_TRIPS = 6 };
    Micros held = until - hold->acquired;
    bool is_late = held > work + MOST_ROUND_TRIPS * checker->rtt + 5 * MILLISECOND;
    if (checker->machine_can_stall &&
        (is_late || (renewal_keeps_up(checker) && work >= checker->lease)))
        return g_strdup_printf("this machine stalled hold %d past its %s lease: its %s of work "
                               "took %s%s",
                               hold->n, MS(checker->lease), MS(work), MS(held),
                               checker->renew ? ", with no renewal in time" : "");
    return g_strdup_printf("hold %d worked %s, and with its round trips held for %s, on a %s lease",
                           hold->n, MS(work), MS(held), MS(checker->lease));
}

/* The end of the hold or the next grant, whichever came first; FOREVER if neither did. */
static Micros gone_by(const Ledger *ledger, const Entry *entry)
{
    Micros ended = entry->ended != NEVER ? entry->ended : FOREVER;
    int32_t next = entry->hold.n + 1;
    return next > ledger_holds(ledger) ? ended
                                       : MIN(ended, ledger_entry(ledger, next)->hold.acquired);
}

/* NULL unless one owner for all cost this hold its lock before anything else did. */
static char *why_shared(const Ledger *ledger, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    Micros gone = gone_by(ledger, entry);
    if (gone >= hold->lease_end || (hold->lost != NEVER && hold->lost <= gone))
        return NULL;
    if (ledger->checker.is_reentered)
        return g_strdup_printf("every buyer has hold %d's owner, so the lock took each attempt for "
                               "a re-entry",
                               hold->n);
    if (ledger->checker.losers_free_it)
        return g_strdup_printf("every buyer has hold %d's owner, so one who lost a split vote "
                               "deleted hold %d's keys along with its own",
                               hold->n, hold->n);
    return NULL;
}

/* The user's own lock may lapse early or late, so this says only what was seen. */
static char *why_own_lapsed(const Ledger *ledger, const Entry *entry)
{
    const CheckerConfig *checker = &ledger->checker;
    const Hold *hold = &entry->hold;
    Micros work = MAX(hold->work, 0), gone = gone_by(ledger, entry);
    Micros due = hold->lease_end != NEVER ? hold->lease_end : hold->acquired + checker->lease;
    Micros doubt = MIN(checker->lease / 10, 20 * MILLISECOND) + checker->rtt;
    Micros kept = gone - hold->acquired;
    if (kept < checker->lease - doubt)
        return g_strdup_printf("the lock was no longer hold %d's alone %s after its grant, before "
                               "its %s lease had run out",
                               hold->n, MS(kept), MS(checker->lease));
    if (gone < due - doubt)
        return g_strdup_printf("hold %d was told that its %s lease was renewed, yet the lock was "
                               "no longer its alone %s after its grant",
                               hold->n, MS(checker->lease), MS(kept));
    char *why = why_struck(ledger, hold);
    if (why)
        return why;
    if (work >= checker->lease && (renewal_keeps_up(checker) || checker->renewals_are_unseen))
        return g_strdup_printf("hold %d worked %s on a %s lease, and no renewal kept its lock",
                               hold->n, MS(work), MS(checker->lease));
    if (checker->renewals_are_unseen)
        return g_strdup_printf(
            "hold %d worked only %s, but had lost its %s lease %s after its grant", hold->n,
            MS(work), MS(checker->lease), MS(kept));
    return why_overran(ledger, entry);
}

static char *why_lapsed(const Ledger *ledger, const Entry *entry)
{
    char *why = why_shared(ledger, entry);
    if (why)
        return why;
    if (entry->hold.lost != NEVER)
        return why_taken(entry);
    if (!ledger->checker.lease)
        return NULL;
    if (ledger->checker.lock_is_opaque)
        return why_own_lapsed(ledger, entry);
    why = why_struck(ledger, &entry->hold);
    return why ? why : why_overran(ledger, entry);
}

char *explain_lapse(const Ledger *ledger, int32_t hold)
{
    const Entry *entry = ledger_entry(ledger, hold);
    g_autofree char *why = why_lapsed(ledger, entry);
    if (!why)
        why = g_strdup_printf("hold %d found its lock gone%s", hold,
                              ledger->checker.lease ? " before its lease had run out" : "");
    const Hold *next = hold < ledger_holds(ledger) ? &ledger_entry(ledger, hold + 1)->hold : NULL;
    if (!next || (entry->ended != NEVER && next->acquired > entry->ended))
        return g_steal_pointer(&why);
    return g_strdup_printf("%s; hold %d was let in at %s", why, next->n, MS(next->acquired));
}
