/* A formula gives the TTL. Simulated sales supply its inputs, check it, and show its costs. */
#include "scenario/preset.h"
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

/* A trial may add a pause and a slowdown. */
enum { ADDED_FAULTS = 2 };

static void describe_work(const Distribution *work, Tuning *tuning)
{
    Micros *const times[] = {&tuning->work_p50, &tuning->work_p99, &tuning->work_max};
    static const double tails[] = {0.5, 0.01, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        Micros time = distribution_time_at_tail(work, tails[i]);
        *times[i] = time == FOREVER ? NEVER : time;
    }
    tuning->work_count = work->measured ? measured_sample_size(work->measured) : 0;
}

/* A lock may refuse a very short TTL, which its allowance for clock drift would use up. */
static Micros next_accepted_ttl(const Tuner *tuner, Micros ttl)
{
    g_autoptr(GPtrArray) trials = trials_new();
    while (ttl < LONGEST_DURATION && !trial_can_run(trials_add(trials, tuner, ttl, true)))
        ttl = round_ttl_up(ttl + 1);
    return ttl;
}

/* Measured times must be many enough, and reach far enough, for the risk that was asked. */
static void check_sample(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    tuning->times_needed = (int64_t)MIN(ceil(3 * model->holds / tuning->risk * (1 - 1e-12)), 1e15);
    tuning->supported_risk =
        MAX(risk_least_known(model), risk_upper_bound(model, LONGEST_DURATION));
    if (tuning->supported_risk < 1)
        tuning->supported_ttl = risk_shortest_ttl(model, risk_at, tuning->supported_risk);

    if (tuning->work_count >= tuning->times_needed) {
        if (risk_shortest_ttl(model, risk_upper_bound, tuning->risk) == FOREVER)
            tuning->found = TUNE_OPEN_BUCKET;
    } else if (model->scenario->timeout == FOREVER) {
        tuning->found = TUNE_TOO_FEW_TIMES;
    } else {
        tuning->ttl = risk_shortest_ttl(model, risk_upper_bound, 0);
    }
}

static void apply_formula(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    tuning->ttl = risk_shortest_ttl(model, risk_at, tuning->risk);
    if (model->renews && model->pause == 0)
        tuning->found = TUNE_NEEDS_PAUSE;
    else if (model->scenario->work.measured && !model->renews)
        check_sample(tuner);
    if (tuning->found == TUNE_ANSWERED && tuning->ttl == FOREVER) {
        tuning->found = TUNE_NO_TTL_HELPS;
        if (model->renews)
            tuner_say(tuner,
                      "Renewals come too late to survive a network fault. Use --renew auto.");
        else
            tuner_say(tuner, "Even %s is too short for this work. Stop the work with a time-out.",
                      duration_text(LONGEST_DURATION).text);
    }
}

static bool find_ttl(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    if (!tune_measure_inputs(tuner, error) || !tune_diagnose(tuner, error))
        return false;
    if (tuning->found != TUNE_ANSWERED)
        return true;
    if (!tuner_counts_waits(tuner))
        apply_formula(tuner);
    else if (!tune_measure_carts(tuner, error))
        return false;
    tuning->ttl = tuning->found == TUNE_ANSWERED ? next_accepted_ttl(tuner, tuning->ttl) : NEVER;
    tuner->formula_ttl = tuning->ttl;
    return true;
}

/* Measured times are only a sample, so a TTL is sure to be long enough only above this. */
static Micros sure_ttl(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    return MAX(risk_shortest_ttl(&tuner->model, risk_upper_bound, tuning->risk), tuning->ttl);
}

static TtlCheck judge_check(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    Micros ttl = tuner->asked->check;
    if (ttl == NEVER)
        return CHECK_NOT_ASKED;
    /* Our example work says nothing about the user's TTL. */
    if (tuner_lacks_work(tuner))
        return CHECK_UNKNOWN;
    /* The TTL for carts is itself an upper bound, so a shorter one may still be long enough. */
    if (tuner->model.cart_sales && (tuning->found == TUNE_TOO_FEW_SALES ||
                                    (tuning->found == TUNE_ANSWERED && ttl < tuning->ttl)))
        return risk_lower_bound(&tuner->model, ttl) > tuning->risk ? CHECK_TOO_SHORT
                                                                   : CHECK_UNKNOWN;
    if (tuning->found == TUNE_ANSWERED)
        return ttl < tuning->ttl       ? CHECK_TOO_SHORT
               : ttl < sure_ttl(tuner) ? CHECK_UNKNOWN
                                       : CHECK_PASSED;
    /* Too few times cannot pass a TTL, but they can fail it. */
    return tuning_lacks_times(tuning) && risk_lower_bound(&tuner->model, ttl) > tuning->risk
               ? CHECK_TOO_SHORT
               : CHECK_UNKNOWN;
}

static Micros ttl_to_set(const Tuner *tuner)
{
    const char *like = tuner->plan.scenario.like;
    const OwnLock *own = tuner->plan.scenario.own_lock;
    Micros ttl = round_ttl_up(sure_ttl(tuner));
    if ((like && preset_find(like, NULL)->takes_whole_seconds) || (own && own->takes_whole_seconds))
        return (ttl + SECOND - 1) / SECOND * SECOND;
    return ttl;
}

static bool find_costs(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    const Scenario *scenario = model->scenario;
    Micros *marks = tuning->marks, centre = tuning->ttl, checked = tuner->asked->check;
    /* A user who checks a TTL does not run our default one. */
    if (!tuner->changes.had_no_ttl &&
        (checked == NEVER || scenario->like || scenario_gives(scenario, "ttl")))
        marks[TTL_PRESENT] = scenario->ttl;
    if (tuning->work_p99 > 0 && !model->renews)
        marks[TTL_P99] = (tuning->work_p99 + MILLISECOND - 1) / MILLISECOND * MILLISECOND;
    if (tuning->found == TUNE_ANSWERED) {
        marks[TTL_SHORTEST] = tuning->ttl;
        marks[TTL_ROUND] = ttl_to_set(tuner);
    } else {
        centre = tail_last_known(scenario->work.measured) + model->round_trips + model->pause;
    }
    tuning->sales_ttl = checked != NEVER ? checked : marks[TTL_ROUND];
    return tune_find_costs(tuner, centre, error);
}

static bool tune(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    describe_work(&tuner->plan.scenario.work, tuning);
    if (!tune_refuse_deadlocks(tuner) && !find_ttl(tuner, error))
        return false;
    if (tuning->found == TUNE_ANSWERED && !tune_confirm(tuner, error))
        return false;
    tuning->check = judge_check(tuner);
    tuning->marks[TTL_CHECKED] = tuner->asked->check;
    bool has_curve = tuning->found == TUNE_ANSWERED ||
                     (tuning_lacks_times(tuning) && !tuner_counts_waits(tuner));
    if (has_curve && !find_costs(tuner, error))
        return false;
    tune_explain(tuner);
    return true;
}

static ExitCode exit_code_of(const Tuning *tuning)
{
    if (tuning->check == CHECK_TOO_SHORT)
        return EXIT_FAILED;
    return tuning->found == TUNE_ANSWERED && tuning->check != CHECK_UNKNOWN ? EXIT_PASSED
                                                                            : EXIT_NO_ANSWER;
}

static bool check_can_tune(const Scenario *scenario, GError **error)
{
    enum { MOST_UNITS = 1000000 };
    if (scenario->update == UPDATE_OWN)
        return no_answer(error,
                         "--update-script: a script runs as one step, so no TTL decides whether it "
                         "oversells. Test it with run or hunt");
    if (scenario->products > 1 && scenario->stock * scenario->products > MOST_UNITS &&
        !scenario_gives(scenario, "buyers"))
        return no_answer(error, "products: there are too many units to simulate selling them all. "
                                "Give the number of --buyers that you expect");
    return true;
}

Report *study_tune(const Scenario *scenario, const TuneOptions *asked, const StudyOptions *options,
                   GError **error)
{
    if (scenario->fault_count > MOST_FAULTS - ADDED_FAULTS) {
        error_set(error, EXIT_BAD_INPUT, "faults: tune takes at most %d",
                  MOST_FAULTS - ADDED_FAULTS);
        return NULL;
    }
    if (!check_can_tune(scenario, error))
        return NULL;
    g_autoptr(Report) report = report_new(REPORT_TUNE, ENGINE_VIRTUAL, scenario->seed);
    report->tuning = tuning_new(asked->risk);
    note_add_all(report->notes, scenario->notes);
    if (scenario->work.measured)
        report->work_file = work_file_describe(scenario->work.measured);

    g_autoptr(GString) run_options = g_string_new(NULL);
    Tuner tuner = {.asked = asked,
                   .options = options,
                   .changes.options = run_options,
                   .report = report,
                   .tuning = report->tuning};
    Scenario changed = *scenario;
    tune_prepare(&changed, &tuner.changes, report->notes);
    if (!plan_make(&tuner.plan, &changed, ENGINE_VIRTUAL, error))
        return NULL;
    tuner.model.scenario = &tuner.plan.scenario;
    Scenario shown = tuner.plan.scenario;
    shown.no_ttl = scenario->no_ttl;
    report->scenario = scenario_to_json(&shown);
    plan_note_unused_keys(&tuner.plan, report->notes);
    bool is_done = tune(&tuner, error);
    g_clear_pointer(&tuner.model.cart_sales, summary_free);
    if (!is_done)
        return NULL;
    report->exit_code = exit_code_of(report->tuning);
    return g_steal_pointer(&report);
}
