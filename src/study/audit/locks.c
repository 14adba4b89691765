#include "study/audit/locks.h"

#include "scenario/value.h"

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
                     "%s is left out: it lets in several holders at once, "
                     "as a semaphore or a read lock does.",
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

static void append_option(GString *command, const char *name, const char *value)
{
    value_append_word(command, label_printf("--%s", name).text);
    value_append_word(command, value);
}

static GString *command_with_lock(const char *verb, const cJSON *scenario, bool with_work)
{
    GString *command = g_string_new(g_get_prgname());
    value_append_word(command, verb);
    for (const cJSON *key = scenario->child; key; key = key->next)
        if (with_work || !g_str_equal(key->string, "work"))
            append_option(command, key->string, key->valuestring);
    return command;
}

static void add_advice(Report *report, GString *command, char *text)
{
    g_array_append_val(report->advice, ((Advice){text, g_string_free(command, FALSE)}));
}

void advise_on_lock(Report *report, const char *path, bool was_named)
{
    const GArray *locks = report->audit->locks;
    const AuditedLock *lock = locks->len ? &g_array_index(locks, AuditedLock, 0) : NULL;
    if (!lock || lock->figures.hold.max == NEVER)
        return;
    if (path) {
        GString *tune = command_with_lock("tune", lock->scenario, false);
        g_autofree char *file = g_strconcat("@", path, NULL);
        append_option(tune, "work", file);
        if (locks->len > 1 || was_named)
            append_option(tune, "work-metric", lock->name);
        add_advice(
            report, tune,
            g_strdup_printf("Find a TTL for %s from these times; add your --stock", lock->name));
    } else {
        note_add(report->notes, "`tune --work @FILE` finds a TTL from a capture. "
                                "With --redis, --save FILE keeps one.");
    }
    add_advice(report, command_with_lock("hunt", lock->scenario, true),
               g_strdup("Find the smallest sale that breaks such a lock"));
    GString *compare = command_with_lock("compare", lock->scenario, true);
    append_option(compare, "vary", "update=read-write,atomic");
    Label pause = duration_text(lock->ttl ? 2 * lock->ttl : SECOND);
    append_option(compare, "fault", label_printf("kind=pause,hold=1,for=%s", pause.text).text);
    add_advice(report, compare, g_strdup("See whether an atomic update would guard the stock"));
}
