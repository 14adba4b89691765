/* What each TTL risks and costs, and how the sale goes at one of them. */
#include "result/costs.h"
#include "scenario/tail.h"
#include "study/tune/chances.h"
#include "study/tune/steps.h"

#include <math.h>

enum { CURVE_STEPS = 10, BINS_IN_A_STEP = 5 };

static void add_histogram(Tuner *tuner, Micros step)
{
    const Scenario *scenario = &tuner->plan.scenario;
    double above = 1;
    for (int i = 0; i < CURVE_STEPS * BINS_IN_A_STEP; i++) {
        WorkBin bin = {i * step / BINS_IN_A_STEP, (i + 1) * step / BINS_IN_A_STEP, above};
        above = bin.to >= scenario->timeout ? 0 : distribution_tail(&scenario->work, bin.to);
        bin.share -= above;
        g_array_append_val(tuner->tuning->histogram, bin);
    }
}

static void add_point(Tuner *tuner, Micros ttl)
{
    GArray *curve = tuner->tuning->curve;
    guint at = 0;
    while (at < curve->len && g_array_index(curve, CurvePoint, at).ttl < ttl)
        at++;
    if (at < curve->len && g_array_index(curve, CurvePoint, at).ttl == ttl)
        return;
    CurvePoint point = {ttl, chances_by_formula(&tuner->model, ttl), .crash_stall = NEVER};
    g_array_insert_val(curve, at, point);
}

static bool measure_curve(Tuner *tuner, GError **error)
{
    GArray *curve = tuner->tuning->curve;
    g_autoptr(GPtrArray) sales = trials_new();
    g_autoptr(GPtrArray) crashes = trials_new();
    guint first = 0; /* the TTLs before this point are too short for any sale */
    for (guint i = 0; i < curve->len; i++) {
        Micros ttl = g_array_index(curve, CurvePoint, i).ttl;
        if (trial_can_run(trials_add(sales, tuner, ttl, true)) && ttl >= tuner->model.round_trips) {
            trials_add_crash(crashes, tuner, ttl);
        } else {
            g_ptr_array_set_size(sales, 0);
            g_ptr_array_set_size(crashes, 0);
            first = i + 1;
        }
    }
    if (!trials_run(tuner, sales, CURVE_BUDGET, error) || !trials_run(tuner, crashes, 0, error))
        return false;
    for (guint i = 0; i < sales->len; i++) {
        CurvePoint *point = &g_array_index(curve, CurvePoint, first + i);
        const Trial *sale = sales->pdata[i];
        point->sales = sale->summary->runs;
        point->chances = chances_of_trial(tuner, &tuner->model, sale);
        const Trial *crash = crashes->pdata[i];
        if (crash->summary->verdict != VERDICT_STUCK)
            point->crash_stall = trial_spread(crash, TIMING_STALL_MAX)->max;
    }
    return true;
}

static void slow_down(Trial *trial, int64_t times)
{
    for (size_t i = 0; i < trial->scenario.fault_count; i++)
        trial->faults[i].times *= (double)times;
    trial_add_fault(trial, (Fault){.kind = FAULT_SLOWDOWN,
                                   .at = AT_AFTER_READ,
                                   .chance = 1,
                                   .nodes = 1,
                                   .length = LONGEST_DURATION,
                                   .times = (double)times});
}

/* With no lock there is no TTL to overrun, and only a fault can harm the atomic update. */
static Chances chances_without_lock(const Trial *trial)
{
    const Summary *summary = trial->summary;
    int64_t corrupt = summary->verdicts[VERDICT_CORRUPT];
    Chances chances = {.oversell = trial_spread(trial, TOTAL_OVERSOLD)->share};
    if (corrupt > 0) {
        chances.corrupt = (double)corrupt / (double)summary->runs;
        share_interval(corrupt, summary->runs, chances.corrupt_range);
    }
    return chances;
}

static SaleAtTtl describe_sale(const Tuner *tuner, const Trial *trial, int64_t slower,
                               bool has_lock)
{
    RiskModel model = tuner->model;
    model.work_factor = (double)slower;
    bool has_whole_crowd = trial->scenario.buyers == tuner->plan.scenario.buyers;
    return (SaleAtTtl){
        .slower = slower,
        .has_lock = has_lock,
        .sales = trial->summary->runs,
        .last_order = llround(trial_spread(trial, TOTAL_LAST_ORDER)->mean),
        .sells_out = summary_sold_out(trial->summary),
        .wait_p99 = has_whole_crowd ? llround(trial_spread(trial, TIMING_WAIT_P99)->mean) : NEVER,
        .gave_up = trial_spread(trial, TOTAL_GAVE_UP)->mean,
        .unsold = trial_spread(trial, TOTAL_UNSOLD)->mean,
        .chances = has_lock ? chances_of_trial(tuner, &model, trial) : chances_without_lock(trial),
    };
}

/* For each speed of work: the sale with its lock, and then with no lock and an atomic update. */
static bool measure_sales(Tuner *tuner, GError **error)
{
    static const int64_t slowdowns[] = {1, 2, 5};
    g_autoptr(GPtrArray) trials = trials_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(slowdowns); i++) {
        Trial *trial = trials_add(trials, tuner, tuner->tuning->sales_ttl, true);
        if (slowdowns[i / 2] > 1)
            slow_down(trial, slowdowns[i / 2]);
        if (i % 2) {
            trial->scenario.update = UPDATE_ATOMIC;
            trial_change_lock(trial, PICK_NO_LOCK);
        }
        if (!trial_can_run(trial)) /* the TTL to check is too short to be granted */
            return true;
        trial_use_whole_crowd(trial, tuner); /* waits depend on the number of buyers */
    }
    if (!trials_run(tuner, trials, TABLE_BUDGET, error))
        return false;
    for (guint i = 0; i < trials->len; i++) {
        SaleAtTtl sale = describe_sale(tuner, trials->pdata[i], slowdowns[i / 2], i % 2 == 0);
        g_array_append_val(tuner->tuning->sales_at_ttl, sale);
    }
    return true;
}

bool tune_find_costs(Tuner *tuner, Micros centre, GError **error)
{
    const Tuning *tuning = tuner->tuning;
    Micros step = round_ttl_up(centre / 6); /* so the centre lies about halfway along */
    add_histogram(tuner, step);
    for (int i = 1; i <= CURVE_STEPS; i++)
        add_point(tuner, MIN(i * step, LONGEST_DURATION));
    for (int mark = 0; mark < TTL_MARK_COUNT; mark++)
        if (tuning->marks[mark] != NEVER)
            add_point(tuner, tuning->marks[mark]);
    return measure_curve(tuner, error) &&
           (tuning->sales_ttl == NEVER || measure_sales(tuner, error));
}
