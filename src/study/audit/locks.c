#include "study/audit/locks.h"

enum { MOST_CANDIDATES = 50 };

/* The one of our locks that sends the same kind of commands. */
static const char *lock_like(const Family *family, Micros ttl)
{
    if (family->is_hash)
        return "watchdog";
    if (family->owner_releases >= family->plain_releases)
        return "set-lua";
    if (2 * family->checked_releases > family->plain_releases)
        return "set-get-del";
    return !ttl ? "setnx" : family->has_late_expiry ? "setnx-expire" : "set-del";
}

static cJSON *scenario_of(const Family *family, const FamilyTally *tally, const AuditedLock *lock)
{
    const char *name = lock_like(family, lock->ttl);
    Micros period = times_percentiles(&tally->renewal_periods).p50 / MILLISECOND * MILLISECOND;
    bool can_renew = lock->ttl && (family->is_hash || g_str_equal(name, "set-lua"));
    cJSON *scenario = cJSON_CreateObject();
    cJSON_AddStringToObject(scenario, "lock", name);
    if (!g_str_equal(name, "setnx"))
        cJSON_AddStringToObject(scenario, "ttl",
                                lock->ttl ? duration_text(lock->ttl).text : "none");
    /* A renewal straight after the grant only sets the lease. */
    if (can_renew && period > lock->ttl / 20 && period < lock->ttl)
        cJSON_AddStringToObject(scenario, "renew", duration_text(period).text);
    else if (family->is_hash && lock->figures.hold.max > lock->ttl / 2)
        cJSON_AddStringToObject(scenario, "renew", "off");
    if (family_shares_owner(family))
        cJSON_AddStringToObject(scenario, "owner", "shared");
    if (lock->figures.hold.p50 != NEVER)
        cJSON_AddStringToObject(scenario, "work", duration_text(lock->figures.hold.p50).text);
    return scenario;
}

static void add_lock(Audit *audit, const Family *family, const FamilyTally *tally)
{
    AuditedLock lock = {
        .name = g_strdup(family->name),
        .keys = family->keys,
        .renewals = tally->renewals,
        .ttl = MAX(times_percentiles(&tally->leases).p50, 0),
        .least_left = tally->least_left > FOREVER / 2 ? FOREVER : tally->least_left,
        .figures = {.hold = times_percentiles(&tally->holds),
                    .wait = times_percentiles(&tally->waits)},
    };
    for (AuditTotal total = 0; total < AUDIT_TOTAL_COUNT; total++) {
        lock.figures.totals[total] = tally->totals[total];
        audit->figures.totals[total] += tally->totals[total];
    }
    lock.scenario = scenario_of(family, tally, &lock);
    g_array_append_val(audit->locks, lock);
}

static void add_candidate(GArray *candidates, const Family *family)
{
    g_autofree char *name = family_guarded_name(family);
    list_each(Candidate, candidate, candidates) {
        if (g_str_equal(candidate->name, name)) {
            candidate->keys += family->keys;
            return;
        }
    }
    if (candidates->len < MOST_CANDIDATES)
        g_array_append_val(candidates, ((Candidate){g_steal_pointer(&name), family->keys}));
}

static int by_trouble(const void *first, const void *second)
{
    static const AuditTotal order[] = {AUDIT_LOST_UPDATES, AUDIT_OVERRUNS, AUDIT_LOST_LOCKS,
                                       AUDIT_UNRELEASED, AUDIT_HOLDS};
    const int64_t *a = ((const AuditedLock *)first)->figures.totals;
    const int64_t *b = ((const AuditedLock *)second)->figures.totals;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (a[order[i]] != b[order[i]])
            return a[order[i]] > b[order[i]] ? -1 : 1;
    return 0;
}

void sum_up_locks(Report *report, Collector *collector, const Traffic *traffic, bool watches_stock)
{
    Audit *audit = report->audit;
    const GPtrArray *families = traffic_families(traffic);
    Times holds = {0}, waits = {0};
    for (guint i = 0; i < families->len; i++) {
        const Family *family = families->pdata[i];
        const FamilyTally *tally = collector_tally(collector, family);
        if (family_is_lock(family)) {
            add_lock(audit, family, tally);
            times_merge(&holds, &tally->holds);
            times_merge(&waits, &tally->waits);
        } else if (family->admits_many) {
            g_autofree char *name = family_guarded_name(family);
            note_add(report->notes,
                     "%s is left out: it allows several holders at once, as a semaphore or a read "
                     "lock does.",
                     name);
        } else if (family->is_set_with_nx) {
            add_candidate(audit->candidates, family);
        }
    }
    audit->figures.hold = times_percentiles(&holds);
    audit->figures.wait = times_percentiles(&waits);
    times_clear(&holds);
    times_clear(&waits);
    g_array_sort(audit->locks, by_trouble);

    audit->figures.totals[AUDIT_LOST_UPDATES] = watches_stock ? collector->lost_updates : -1;
    for (guint i = 0; !watches_stock && i < audit->locks->len; i++)
        g_array_index(audit->locks, AuditedLock, i).figures.totals[AUDIT_LOST_UPDATES] = -1;
}
