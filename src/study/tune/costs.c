/* The price of a TTL: the curve of risk and cost, the work under it, and the sale at that TTL. */
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

enum { CURVE_STEPS = 10, BINS_IN_A_STEP = 5 };

Micros round_ttl_up(Micros ttl)
{
    static const int tenths[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    for (Micros scale = MILLISECOND / 10;; scale *= 10)
        for (size_t i = 0; i < G_N_ELEMENTS(tenths); i++)
            if (tenths[i] * scale >= ttl && tenths[i] * scale % MILLISECOND == 0)
                return MIN(tenths[i] * scale, LONGEST_DURATION);
}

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

/* Past the measured times there is no tail to read, so the curve levels off. */
static void add_point(Tuner *tuner, Micros ttl)
{
    GArray *curve = tuner->tuning->curve;
    guint at = 0;
    while (at < curve->len && g_array_index(curve, CurvePoint, at).ttl < ttl)
        at++;
    if (at < curve->len && g_array_index(curve, CurvePoint, at).ttl == ttl)
        return;
    CurvePoint point = {ttl, risk_at(&tuner->model, ttl), .oversell_share = NAN,
                        .crash_stall = NEVER};
    double least = tuner->least_known_risk;
    if (point.risk < least && risk_bound_at(&tuner->model, ttl) > 0) {
        point.risk = least;
        point.is_beyond_data = true;
    }
    g_array_insert_val(curve, at, point);
}

/*
 * A few hundred sales cannot show a small share. Without faults the risk is exact and only an
 * overrun can oversell, so the sales need only show how often one does. Where few of them overran,
 * those at shorter TTLs are added, which errs on the high side.
 */
static double oversell_share(const Tuner *tuner, const GPtrArray *sales, guint index,
                             const CurvePoint *point)
{
    enum { ENOUGH_OVERRUNS = 50 };
    bool is_exact = tuner->plan.scenario.fault_count == 0 && tuner->model.pause == 0 &&
                    !tuner->model.renews && !tuner->was_overruled && !point->is_beyond_data;
    double overran = 0, oversold = 0;
    for (int i = (int)index; is_exact && i >= 0 && overran < ENOUGH_OVERRUNS; i--) {
        const Trial *trial = sales->pdata[i];
        overran += trial_spread(trial, TOTAL_OVERRUNS)->share * (double)trial->summary->runs;
        oversold += trial_spread(trial, TOTAL_OVERSOLD)->share * (double)trial->summary->runs;
    }
    return overran > 0 ? point->risk * MIN(oversold / overran, 1)
                       : trial_spread(sales->pdata[index], TOTAL_OVERSOLD)->share;
}

static bool measure_curve(Tuner *tuner, GError **error)
{
    GArray *curve = tuner->tuning->curve;
    g_autoptr(GPtrArray) sales = trials_new();
    g_autoptr(GPtrArray) crashes = trials_new();
    guint first = 0; /* below it the lock cannot even be granted, or kept for its round trips */
    for (guint i = 0; i < curve->len; i++) {
        Micros ttl = g_array_index(curve, CurvePoint, i).ttl;
        if (trial_works(trials_add(sales, tuner, ttl, true)) && ttl >= tuner->model.round_trips) {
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
        point->oversell_share = oversell_share(tuner, sales, i, point);
        const Trial *crash = crashes->pdata[i];
        if (crash->summary->verdict != VERDICT_STUCK)
            point->crash_stall = trial_spread(crash, TIMING_STALL_MAX)->max;
        /* Where the sales overruled the formula, its curve is known to be too low. */
        if (tuner->was_overruled)
            point->risk = MAX(point->risk, trial_spread(sale, TOTAL_OVERRUNS)->share);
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

static bool measure_sales(Tuner *tuner, GError **error)
{
    static const int64_t slowdowns[] = {1, 2, 5};
    const Scenario *given = &tuner->plan.scenario;
    bool stays_thin = tuner_thins_crowd(tuner) && tuner_crowd_is_dear(tuner);
    g_autoptr(GPtrArray) trials = trials_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(slowdowns); i++) {
        Trial *trial = trials_add(trials, tuner, tuner->tuning->sales_ttl, true);
        if (i % 2 || !stays_thin) { /* how long buyers wait does depend on how many they are */
            trial->scenario.buyers = given->buyers;
            trial->scenario.purchases = given->purchases;
        }
        if (slowdowns[i / 2] > 1)
            slow_down(trial, slowdowns[i / 2]);
        if (i % 2) {
            trial->scenario.update = UPDATE_ATOMIC;
            trial_change_lock(trial, "none");
        }
        if (!trial_works(trial)) /* a TTL to check that is too short to be granted */
            return true;
    }
    if (!trials_run(tuner, trials, TABLE_BUDGET, error))
        return false;
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        SaleAtTtl sale = {
            .slower = slowdowns[i / 2],
            .has_lock = i % 2 == 0,
            .sales = trial->summary->runs,
            .last_order = llround(trial_spread(trial, TOTAL_LAST_ORDER)->mean),
            .wait_p99 = trial->scenario.buyers < given->buyers
                            ? NEVER
                            : llround(trial_spread(trial, TIMING_WAIT_P99)->mean),
            .gave_up = trial_spread(trial, TOTAL_GAVE_UP)->mean,
            .unsold = trial_spread(trial, TOTAL_UNSOLD)->mean,
            .overrun_share = trial_spread(trial, TOTAL_OVERRUNS)->share,
            .oversell_share = trial_spread(trial, TOTAL_OVERSOLD)->share,
        };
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
