/* Finds the sales that go wrong with any TTL, and what to change in them. */
#include "scenario/cart.h"
#include "scenario/tail.h"
#include "study/tune/steps.h"

/* A sale whose TTL is surely longer than every hold. Its rare faults are made frequent. */
static Trial *add_long_ttl_trial(GPtrArray *trials, const Tuner *tuner)
{
    const Scenario *given = &tuner->plan.scenario;
    Micros work = MIN(given->timeout, MIN(distribution_time_at_tail(&given->work, 1e-4), HOUR));
    Micros lost = MAX(tuner->asked->pause, 0);
    for (size_t i = 0; i < given->fault_count; i++)
        lost += given->faults[i].kind == FAULT_SLOWDOWN ? 0 : given->faults[i].length;
    Micros ttl = round_ttl_up(2 * (work + lost + tuner->model.round_trips) + SECOND);
    if (tuner_counts_waits(tuner))
        ttl = MAX(ttl, tuner_long_ttl(tuner));

    Trial *trial = trials_add(trials, tuner, ttl, true);
    trial->scenario.timeout = work;
    double often = MIN(0.25, 2 / tuner->model.holds);
    for (size_t i = 0; i < trial->scenario.fault_count; i++)
        if (trial->faults[i].chance > 0)
            trial->faults[i].chance = MAX(trial->faults[i].chance, often);
    return trial;
}

/* A write after the release may collide so seldom that a trial misses it. */
static bool writes_after_release(const Scenario *scenario)
{
    return scenario->update == UPDATE_RELEASE_FIRST && scenario->buyers > 1;
}

static Verdict worst_possible(const Trial *trial)
{
    return writes_after_release(&trial->scenario) ? VERDICT_CORRUPT : trial->summary->verdict;
}

typedef struct {
    LockPick lock; /* PICK_NEVER keeps the scenario's lock */
    Update update; /* UPDATE_COUNT keeps its update */
    const char *text;
} Cure;

static const Cure cures[] = {
    {PICK_NEVER, UPDATE_ATOMIC, "Check and decrement the stock in one step"},
    {PICK_NEVER, UPDATE_FENCED, "Make the store reject a write with an old fencing token"},
    {PICK_NEVER, UPDATE_READ_WRITE, "Finish the write before the release"},
    {PICK_SIMPLE, UPDATE_COUNT, "Use a lock that all hosts share, and that always expires"},
    {PICK_MAJORITY, UPDATE_COUNT, "Hold the lock on a majority of several servers"},
    {PICK_SIMPLE, UPDATE_ATOMIC, "Use a lock that always expires, and decrement in one step"},
};

/* More servers help only if one fails, and if so few buyers poll that votes seldom split. */
static bool majority_may_help(const Scenario *sale)
{
    enum { MOST_POLLS_A_SECOND = 50000 };
    bool loses_server = false;
    for (size_t i = 0; i < sale->fault_count; i++)
        loses_server |= fault_hits_server(sale->faults[i].kind);
    Micros period = distribution_time_at_tail(&sale->retry, 0.5) + sale->rtt;
    return loses_server && sale->buyers * SECOND / MAX(period, 1) <= MOST_POLLS_A_SECOND;
}

/* Only a cure that works in a trial is advised. */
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
        Trial *trial = add_long_ttl_trial(trials, tuner);
        if (cure->update != UPDATE_COUNT)
            trial->scenario.update = cure->update;
        if (cure->lock)
            trial_change_lock(trial, cure->lock);
        tried[trials->len - 1] = cure;
        if (!trial_can_run(trial) ||
            (cure->lock == PICK_MAJORITY && !majority_may_help(&trial->scenario)))
            g_ptr_array_remove_index(trials, trials->len - 1);
    }
    if (!trials_run(tuner, trials, CURVE_BUDGET, error))
        return false;

    for (guint i = 0, advised = 0; i < trials->len; i++) {
        const Cure *cure = tried[i];
        if (worst_possible(trials->pdata[i]) >= VERDICT_AT_RISK ||
            (cure->lock && cure->update != UPDATE_COUNT && advised))
            continue;
        g_autoptr(GString) options = g_string_new(NULL);
        if (cure->lock)
            g_string_append_printf(options, " --lock %s", lock_type_picked(cure->lock)->name);
        if (cure->update != UPDATE_COUNT)
            g_string_append_printf(options, " --update %s", update_names[cure->update]);
        /* `run` refuses a fault that cannot strike the new lock, so then no command is given. */
        bool can_run = ((Trial *)trials->pdata[i])->scenario.fault_count >= given->fault_count;
        g_autofree char *text = g_strdup_printf("%s (%s)", cure->text, options->str + 1);
        tuner_advise(tuner, can_run ? cure->text : text, can_run ? "run" : NULL, options->str + 1);
        advised++;
        if (cure->lock) /* the simplest other lock is enough */
            break;
    }
    return true;
}

/* The formula allows for these faults. Only a sale can show what another does. */
static bool is_in_formula(FaultKind kind)
{
    return kind == FAULT_PAUSE || kind == FAULT_SLOWDOWN;
}

static char *name_cause(const Plan *plan)
{
    if (plan->checker.leak)
        return g_strdup(plan->checker.leak);
    GString *cause = g_string_new("the cause is");
    unsigned named = 0;
    for (size_t i = 0; i < plan->scenario.fault_count; i++) {
        FaultKind kind = plan->scenario.faults[i].kind;
        if (is_in_formula(kind) || named >> kind & 1)
            continue;
        g_string_append_printf(cause, "%s %s", named ? "," : "", fault_kind_names[kind]);
        named |= 1U << kind;
    }
    g_string_append(cause, " faults");
    if (!named)
        g_string_assign(cause, plan->scenario.unpaid > 0 || scenario_has_repeats(&plan->scenario)
                                   ? "the cause is in the lock, the update, a repeat or a return"
                                   : "the cause is in the lock or the update");
    return g_string_free(cause, FALSE);
}

static bool explain_failure(Tuner *tuner, Verdict verdict, GError **error)
{
    const Scenario *given = &tuner->plan.scenario;
    g_autofree char *cause = name_cause(&tuner->plan);
    tuner->tuning->found = TUNE_NO_TTL_HELPS;
    tuner_say(tuner, "Sales can end %s %s: %s.", verdict_names[verdict],
              lock_is(tuner->plan.lock, LOCK_EXPIRES) ? "even with a very long TTL"
                                                      : "with this lock, which has no TTL",
              cause);
    if (scenario_has_repeats(given) && given->dedupe != DEDUPE_ATOMIC)
        tuner_advise_tuning(tuner, "Stop repeated requests", tuner->tuning->risk,
                            "--dedupe atomic");
    if (given->unpaid > 0 && given->restock != RESTOCK_LOCKED)
        tuner_advise_tuning(tuner, "Return units under the lock", tuner->tuning->risk,
                            "--restock locked");
    if (given->own_lock && given->fault_count == 0 && !writes_after_release(given))
        tuner_advise(tuner, "Look for a bug in the scripts", "hunt", "--hazards none");
    return advise_cures(tuner, error);
}

static void check_faults_injected(Tuner *tuner, const Trial *trial)
{
    const Scenario *given = &tuner->plan.scenario;
    for (size_t i = 0; i < given->fault_count; i++) {
        const Fault *fault = &given->faults[i];
        if (is_in_formula(fault->kind) || (!fault->hold && fault->chance == 0) ||
            fault_set_has(&trial->summary->injected, i))
            continue;
        tuner->tuning->found = TUNE_UNTESTED;
        tuner_say(tuner,
                  "The %s fault never happened. Name an earlier hold or another place, or give "
                  "more stock, buyers or --runs.",
                  fault_kind_names[fault->kind]);
    }
}

/* The user's scripts may ignore the TTL that they are given, and only a crash shows that. */
static bool check_expiry(Tuner *tuner, GError **error)
{
    const Scenario *scenario = &tuner->plan.scenario;
    bool expires = lock_is(tuner->plan.lock, LOCK_EXPIRES);
    if (scenario->own_lock) {
        g_autoptr(GPtrArray) trials = trials_new();
        /* A script may round its TTL up to whole seconds. */
        const Trial *crash = trials_add_crash(trials, tuner, MAX(scenario->ttl, SECOND));
        if (!trials_run(tuner, trials, 0, error))
            return false;
        expires = crash->summary->verdict != VERDICT_STUCK;
    }
    if (!expires)
        tuner->tuning->found = TUNE_NO_EXPIRY;
    return true;
}

bool tune_diagnose(Tuner *tuner, GError **error)
{
    g_autoptr(GPtrArray) trials = trials_new();
    const Trial *trial = add_long_ttl_trial(trials, tuner);
    if (!trials_run(tuner, trials, PROBE_BUDGET, error))
        return false;
    Verdict verdict = worst_possible(trial);
    if (verdict >= VERDICT_AT_RISK)
        return explain_failure(tuner, verdict, error);
    if (!check_expiry(tuner, error))
        return false;
    if (tuner->tuning->found == TUNE_ANSWERED)
        check_faults_injected(tuner, trial);
    return true;
}
