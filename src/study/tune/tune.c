/* A formula gives the TTL; virtual sales supply its inputs, check it, and price it. */
#include "scenario/preset.h"
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

/* A trial may add a pause and a slowdown. */
enum { FAULTS_OF_OURS = 2 };

/*
 * A TTL for 500 items must last 500 holds, so the default crowd grows to sell the stock out, and
 * to leave some buyers over: without them no sale could oversell. Returns the options for it.
 */
static char *fill_the_shop(Scenario *scenario, GPtrArray *notes)
{
    enum { MOST_BUYERS = 10000 };
    if (scenario_gives(scenario, "buyers") ||
        scenario->buyers * scenario->purchases > scenario->stock) {
        if (scenario->buyers * scenario->purchases < scenario->stock)
            g_ptr_array_add(notes,
                            g_strdup("There are too few buyers to sell the stock out, and the "
                                     "risk is for their purchases alone."));
        return NULL;
    }
    int64_t wanted = 2 * scenario->stock;
    scenario->buyers = MIN((wanted + scenario->purchases - 1) / scenario->purchases, MOST_BUYERS);
    if (!scenario_gives(scenario, "purchases"))
        scenario->purchases = (wanted + scenario->buyers - 1) / scenario->buyers;
    g_ptr_array_add(notes,
                    g_strdup_printf("No buyers were given, so %s come, to sell the stock out.",
                                    count_text(scenario->buyers).text));
    Label purchases = label_printf(" --purchases %s", integer_text(scenario->purchases).text);
    return g_strdup_printf(
        "%s%s--buyers %s%s", scenario->arguments, *scenario->arguments ? " " : "",
        integer_text(scenario->buyers).text,
        scenario->purchases > 1 && !scenario_gives(scenario, "purchases") ? purchases.text : "");
}

static void describe_work(const Distribution *work, Tuning *tuning)
{
    Micros *const times[] = {&tuning->work_p50, &tuning->work_p99, &tuning->work_max};
    static const double tails[] = {0.5, 0.01, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        Micros time = distribution_time_at_tail(work, tails[i]);
        *times[i] = time == FOREVER ? NEVER : time;
    }
    tuning->work_count = work->measured ? work->measured->count : 0;
}

static void describe_renewal(Tuner *tuner)
{
    const Scenario *scenario = &tuner->plan.scenario;
    RiskModel *model = &tuner->model;
    if (!tuner->plan.renew)
        return;
    if (scenario->renew == RENEW_AUTO)
        model->renew_share = 1.0 / 3;
    else if (scenario->like && !scenario_gives(scenario, "renew"))
        model->renew_share = preset_find(scenario->like, NULL)->renews_after;
    model->renew_period = model->renew_share > 0 ? 0 : scenario->renew;
    /* Where renewal can die, the first lease must last the whole hold. */
    model->renews = !scenario_has_fault(scenario, FAULT_RENEW_ERROR);
}

/* The round trips of a hold, and how many holds work, are whatever the sale's own code does. */
static bool measure_model(Tuner *tuner, GError **error)
{
    const Scenario *scenario = &tuner->plan.scenario;
    RiskModel *model = &tuner->model;
    Micros ample = MIN(HOUR + 100 * scenario->rtt, LONGEST_DURATION);
    g_autoptr(GPtrArray) trials = trials_new();
    Trial *brief = trials_add(trials, tuner, ample, false);
    trial_make_brief(brief);
    if (!trials_run(tuner, trials, 0, error))
        return false;
    model->round_trips = trial_spread(brief, TIMING_HOLD_MAX)->max;

    model->holds = (double)MIN(scenario->stock, scenario->buyers * scenario->purchases);
    if (scenario->tries != UNLIMITED || scenario->wait != FOREVER || scenario->limit != FOREVER) {
        g_ptr_array_set_size(trials, 0);
        const Trial *whole = trials_add(trials, tuner, ample, false);
        if (!trials_run(tuner, trials, PROBE_BUDGET, error))
            return false;
        /* A hold that the limit cuts off places no order. */
        double holds = trial_spread(whole, TOTAL_ORDERS)->mean + (whole->summary->cut_short > 0);
        model->holds = MIN(model->holds, holds);
    }
    model->holds = MAX(model->holds, 1);
    risk_model_complete(model, tuner->asked->risk, MAX(tuner->asked->pause, 0));
    return true;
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

/* Redlock, for one, refuses a TTL that its allowance for drift would use up. */
static Micros workable(const Tuner *tuner, Micros ttl)
{
    g_autoptr(GPtrArray) trials = trials_new();
    while (ttl < LONGEST_DURATION && !trial_works(trials_add(trials, tuner, ttl, true)))
        ttl = round_ttl_up(ttl + 1);
    return ttl;
}

/* No overrun among n times bounds the chance for each hold only to 3/n. */
static void weigh_measured_times(Tuner *tuner, const Measured *measured)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    double least = 3 * model->holds / (double)measured->count;
    tuning->times_needed = (int64_t)MIN(ceil(3 * model->holds / tuning->risk * (1 - 1e-12)), 1e15);
    tuner->least_known_risk = MIN(least, 1);
    tuning->supported_risk = MIN(MAX(least, risk_at(model, LONGEST_DURATION)), 1);
    if (tuning->supported_risk < 1)
        tuning->supported_ttl = risk_shortest_ttl(model, risk_at, tuning->supported_risk);
    if (measured->count >= tuning->times_needed) {
        if (tuning->ttl == FOREVER)
            tuning->found = TUNE_OPEN_BUCKET;
        return;
    }
    if (model->scenario->timeout == FOREVER)
        tuning->found = TUNE_TOO_FEW_TIMES;
    else
        tuning->ttl = risk_shortest_ttl(model, risk_bound_at, 0);
}

static void compute_ttl(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    tuning->ttl = risk_shortest_ttl(model, risk_at, tuning->risk);
    if (model->renews && model->pause == 0)
        tuning->found = TUNE_NEEDS_PAUSE;
    else if (model->scenario->work.measured && !model->renews)
        weigh_measured_times(tuner, model->scenario->work.measured);
    if (tuning->found == TUNE_ANSWERED && tuning->ttl == FOREVER) {
        tuning->found = TUNE_NO_TTL_HELPS;
        g_ptr_array_add(tuning->explanation,
                        model->renews
                            ? g_strdup("Renewals come too late in the lease to survive a "
                                       "partition; use --renew auto.")
                            : g_strdup_printf("Even %s is too short for this work; cut it "
                                              "off with a timeout.",
                                              duration_text(LONGEST_DURATION).text));
    }
    tuning->ttl = tuning->found == TUNE_ANSWERED ? workable(tuner, tuning->ttl) : NEVER;
}

static TtlCheck judge_check(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    Micros ttl = tuner->asked->check;
    if (ttl == NEVER)
        return CHECK_NOT_ASKED;
    if (tuning->found == TUNE_ANSWERED)
        return ttl >= tuning->ttl ? CHECK_PASSED : CHECK_TOO_SHORT;
    /* Too few times cannot pass a TTL, but one that overruns it is enough to fail it. */
    bool is_measured = tuning->found == TUNE_TOO_FEW_TIMES || tuning->found == TUNE_OPEN_BUCKET;
    return is_measured && risk_proven_at(&tuner->model, ttl) > tuning->risk ? CHECK_TOO_SHORT
                                                                            : CHECK_UNKNOWN;
}

static bool price_ttl(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    Micros *marks = tuning->marks, centre = tuning->ttl;
    /* Whoever checks a TTL and names no other is not running our default. */
    if (!tuner->lacks_ttl && (tuner->asked->check == NEVER || model->scenario->like ||
                              scenario_gives(model->scenario, "ttl")))
        marks[TTL_PRESENT] = model->scenario->ttl;
    marks[TTL_CHECKED] = tuner->asked->check;
    if (tuning->work_p99 > 0 && !model->renews)
        marks[TTL_P99] = (tuning->work_p99 + MILLISECOND - 1) / MILLISECOND * MILLISECOND;
    if (tuning->found == TUNE_ANSWERED) {
        /* The figure to configure also allows for the luck of the measured times. */
        Micros cautious = risk_shortest_ttl(model, risk_bound_at, tuning->risk);
        marks[TTL_SHORTEST] = tuning->ttl;
        marks[TTL_ROUND] =
            round_ttl_up(cautious == FOREVER ? tuning->ttl : MAX(cautious, tuning->ttl));
    } else {
        const Measured *measured = model->scenario->work.measured;
        centre = measured->times[measured->point_count - 1] + model->round_trips + model->pause;
    }
    tuning->sales_ttl = tuner->asked->check != NEVER ? tuner->asked->check : tuning->ttl;
    return tune_find_costs(tuner, centre, error);
}

static bool tune(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    describe_work(&tuner->plan.scenario.work, tuning);
    describe_renewal(tuner);
    if (!measure_model(tuner, error) || !tune_find_hopeless(tuner, error))
        return false;
    tuning->holds = tuner->model.holds;
    tuning->round_trips = tuner->model.round_trips;
    tuning->pause = tuner->model.pause;
    if (tuning->found == TUNE_ANSWERED && !check_expiry(tuner, error))
        return false;
    if (tuning->found == TUNE_ANSWERED)
        compute_ttl(tuner);
    if (tuning->found == TUNE_ANSWERED && !tune_confirm(tuner, error))
        return false;
    tuning->check = judge_check(tuner);
    tuning->marks[TTL_CHECKED] = tuner->asked->check;
    return tuning->found > TUNE_OPEN_BUCKET || price_ttl(tuner, error);
}

Report *study_tune(const Scenario *scenario, const TuneOptions *asked, const StudyOptions *options,
                   GError **error)
{
    if (scenario->fault_count > MOST_FAULTS - FAULTS_OF_OURS) {
        error_set(error, EXIT_BAD_INPUT, "faults: tune takes at most %d",
                  MOST_FAULTS - FAULTS_OF_OURS);
        return NULL;
    }
    g_autoptr(Report) report = report_new(REPORT_TUNE, ENGINE_VIRTUAL, scenario->seed);
    g_ptr_array_extend(report->notes, scenario->notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    Scenario filled = *scenario;
    g_autofree char *arguments = fill_the_shop(&filled, report->notes);
    if (arguments)
        filled.arguments = arguments;

    report->tuning = tuning_new(asked->risk);
    Tuner tuner = {.asked = asked, .options = options, .report = report, .tuning = report->tuning};
    tuner.model.scenario = &tuner.plan.scenario;
    tuner.lacks_ttl = filled.no_ttl;
    filled.no_ttl = false;
    if (!plan_make(&tuner.plan, &filled, ENGINE_VIRTUAL, error))
        return NULL;
    Scenario settled = tuner.plan.scenario;
    settled.no_ttl = tuner.lacks_ttl;
    report->scenario = scenario_to_json(&settled);
    if (scenario->work.measured)
        report->work_file = work_file_describe(scenario->work.measured);
    plan_note_unused_keys(&tuner.plan, report->notes);
    if (!tune(&tuner, error))
        return NULL;

    tune_explain(&tuner);
    report->exit_code = report->tuning->check == CHECK_TOO_SHORT ? EXIT_FAILED
                        : report->tuning->found == TUNE_ANSWERED ? EXIT_PASSED
                                                                 : EXIT_NO_ANSWER;
    return g_steal_pointer(&report);
}
