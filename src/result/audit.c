#include "result/audit.h"

const char *const audit_total_names[AUDIT_TOTAL_COUNT] = {
    [AUDIT_HOLDS] = "holds",
    [AUDIT_OVERRUNS] = "overruns",
    [AUDIT_FOREIGN_RELEASES] = "foreign_releases",
    [AUDIT_LOST_LOCKS] = "lost_locks",
    [AUDIT_UNRELEASED] = "unreleased",
    [AUDIT_NO_EXPIRY] = "no_expiry",
    [AUDIT_UNCERTAIN] = "uncertain",
    [AUDIT_LOST_UPDATES] = "lost_updates",
};

// clang-format off
const Words audit_total_words[AUDIT_TOTAL_COUNT] = {
    [AUDIT_HOLDS] = {"holds", TONE_NEUTRAL, "holds whose result the capture shows", NULL},
    [AUDIT_OVERRUNS] = {"overruns", TONE_WARNING, "holds that lasted longer than their lease", NULL},
    [AUDIT_FOREIGN_RELEASES] = {"foreign releases", TONE_WARNING, "releases that freed the lock of another hold", NULL},
    [AUDIT_LOST_LOCKS] = {"lost locks", TONE_WARNING, "holds that lost their lock before their lease ended", NULL},
    [AUDIT_UNRELEASED] = {"unreleased", TONE_WARNING, "holds that never tried to release", NULL},
    [AUDIT_NO_EXPIRY] = {"no expiry", TONE_WARNING, "holds whose lock had no expiry", NULL},
    [AUDIT_UNCERTAIN] = {"uncertain", TONE_NEUTRAL, "holds whose result the capture does not show; no other total has them", NULL},
    [AUDIT_LOST_UPDATES] = {"lost updates", TONE_BAD, "writes that were based on an old read of the stock", NULL},
};
// clang-format on

const char *const audit_verdict_meanings[VERDICT_COUNT] = {
    [VERDICT_SAFE] = "in this capture, no holder lost its lock",
    [VERDICT_INCONCLUSIVE] = "there is no answer",
    [VERDICT_AT_RISK] = "a holder lost its lock while it was still working",
    [VERDICT_STUCK] = "nobody could get a lock any more",
    [VERDICT_CORRUPT] = "the stock is wrong",
};

static void clear_lock(void *item)
{
    AuditedLock *lock = item;
    g_free(lock->name);
    cJSON_Delete(lock->scenario);
}

static void clear_candidate(void *item)
{
    g_free(((Candidate *)item)->name);
}

Audit *audit_new(void)
{
    Audit *audit = g_new0(Audit, 1);
    audit->locks = list_new(sizeof(AuditedLock), clear_lock);
    audit->candidates = list_new(sizeof(Candidate), clear_candidate);
    audit->clients = g_ptr_array_new_with_free_func(g_free);
    return audit;
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    g_free(audit->source);
    list_free(audit->locks);
    list_free(audit->candidates);
    g_ptr_array_unref(audit->clients);
    g_free(audit);
}
