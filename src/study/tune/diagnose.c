/* Whether sales go wrong even with a TTL longer than any hold; and if so, what cures them. */
#include "scenario/tail.h"
#include "study/tune/steps.h"

/* Work is cut at its far tail, so that the TTL is surely long enough. Rare faults strike often. */
static Trial *add_patient_trial(GPtrArray *trials, const Tuner *tuner)
{
    const Scenario *given = &tuner->plan.scenario;
    Micros work = MIN(given->timeout, MIN(distribution_time_at_tail(&given->work, 1e-4), HOUR));
    Micros lost = MAX(tuner->asked->pause, 0);
    for (size_t i = 0; i < given->fault_count; i++)
        lost += given->faults[i].kind == FAULT_SLOWDOWN ? 0 : given->faults[i].length;
    Micros ttl = round_ttl_up(2 * (work + lost + tuner->model.round_trips) + SECOND);

    Trial *trial = trials_add(trials, tuner, ttl, true);
    trial->scenario.timeout = work;
    double often = MIN(0.25, 2 / tuner->model.holds);
    for (size_t i = 0; i < trial->scenario.fault_count; i++)
        if (trial->faults[i].chance > 0)
            trial->faults[i].chance = MAX(trial->faults[i].chance, often);
    return trial;
}

/* A write outside the lock may hit so seldom that the sales of a trial miss it. */
static bool must_leak(const Scenario *scenario)
{
    return scenario->update == UPDATE_RELEASE_FIRST && scenario->buyers > 1;
}

static bool goes_wrong(const Trial *trial)
{
    return must_leak(&trial->scenario) || trial->summary->verdict >= VERDICT_STUCK;
}

typedef struct {
    const char *lock; /* NULL keeps the scenario's, as does UPDATE_COUNT */
    Update update;
    const char *text;
} Cure;

static const Cure cures[] = {
    {NULL, UPDATE_ATOMIC, "Decrement only if stock remains, in one step"},
    {NULL, UPDATE_FENCED, "Have the store reject a write with a stale fencing token"},
    {NULL, UPDATE_READ_WRITE, "Finish the write before the release"},
    {"set-lua", UPDATE_COUNT, "Use a lock that all hosts share, and that always expires"},
    {"redlock", UPDATE_COUNT, "Hold the lock on a majority of several servers"},
    {"set-lua", UPDATE_ATOMIC, "Use a lock that always expires, and decrement in one step"},
};

/* Each is tried before it is advised. */
static bool advise_cures(Tuner *tuner, GError **error)
{
    const Scenario *given = &tuner->plan.scenario;
    g_autoptr(GPtrArray) trials = trials_new();
    const Cure *tried[G_N_ELEMENTS(cures)];
    for (const Cure *cure = cures; cure < cures + G_N_ELEMENTS(cures); cure++) {
        if (cure->update == UPDATE_READ_WRITE && given->update != UPDATE_RELEASE_FIRST)
            continue;
        if (cure->lock && given->own_lock) /* the question is about that lock */
            continue;
        Trial *trial = add_patient_trial(trials, tuner);

        if (cure->update != UPDATE_COUNT)
            trial->scenario.update = cure->update;
        if (cure->lock)
            trial_change_lock(trial, cure->lock);
        tried[trials->len - 1] = cure;
        if (!trial_works(trial))
            g_ptr_array_remove_index(trials, trials->len - 1);
    }
    if (!trials_run(tuner, trials, CURVE_BUDGET, error))
        return false;

    for (guint i = 0, advised = 0; i < trials->len; i++) {
        const Cure *cure = tried[i];
        if (goes_wrong(trials->pdata[i]) || (cure->lock && cure->update != UPDATE_COUNT && advised))
            continue;
        g_autoptr(GString) options = g_string_new(NULL);
        if (cure->lock)
            g_string_append_printf(options, " --lock %s", cure->lock);
        if (cure->update != UPDATE_COUNT)
            g_string_append_printf(options, " --update %s", update_names[cure->update]);
        /* A fault that the cure makes impossible would be refused, so there is no command then. */
        bool can_run = ((Trial *)trials->pdata[i])->scenario.fault_count >= given->fault_count;
        g_autofree char *text = g_strdup_printf("%s (%s)", cure->text, options->str + 1);
        tune_advise(tuner, can_run ? cure->text : text, can_run ? "run" : NULL, options->str + 1);
        advised++;
        if (cure->lock) /* the simplest other lock is enough */
            break;
    }
    return true;
}

static char *name_cause(const Plan *plan)
{
    if (plan->checker.leak)
        return g_strdup(plan->checker.leak);
    GString *cause = g_string_new("the harm is done by");
    unsigned named = 0;
    for (size_t i = 0; i < plan->scenario.fault_count; i++) {
        FaultKind kind = plan->scenario.faults[i].kind;
        if (kind == FAULT_PAUSE || kind == FAULT_SLOWDOWN || named >> kind & 1)
            continue;
        g_string_append_printf(cause, "%s %s", named ? "," : "", fault_kind_names[kind]);
        named |= 1U << kind;
    }
    g_string_append(cause, " faults");
    if (!named)
        g_string_assign(cause, "that takes neither slow work nor a pause");
    return g_string_free(cause, FALSE);
}

bool tune_find_hopeless(Tuner *tuner, GError **error)
{
    g_autoptr(GPtrArray) trials = trials_new();
    const Trial *trial = add_patient_trial(trials, tuner);
    if (!trials_run(tuner, trials, PROBE_BUDGET, error))
        return false;
    const Scenario *given = &tuner->plan.scenario;
    Verdict verdict = must_leak(given) ? VERDICT_CORRUPT : trial->summary->verdict;
    if (verdict == VERDICT_AT_RISK)
        g_ptr_array_add(tuner->report->notes,
                        g_strdup("Sales are still at risk with a TTL longer than any hold, though "
                                 "none of those tried was corrupt."));
    if (verdict < VERDICT_STUCK)
        return true;

    g_autofree char *cause = name_cause(&tuner->plan);
    tuner->tuning->found = TUNE_NO_TTL_HELPS;
    g_ptr_array_add(tuner->tuning->explanation,
                    g_strdup_printf("Sales can end %s %s: %s.", verdict_names[verdict],
                                    lock_is(tuner->plan.lock, LOCK_EXPIRES)
                                        ? "even with a TTL longer than any hold"
                                        : "under this lock, which has no TTL",
                                    cause));
    if (given->own_lock && given->fault_count == 0 && !must_leak(given))
        tune_advise(tuner, "Look for a bug in the scripts", "hunt", "--hazards none");
    return advise_cures(tuner, error);
}
