/*
 * A cart holds one lock while it waits for the next, so no formula gives the length of a hold.
 * It comes from simulated sales whose leases never lapse.
 */
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

bool tune_refuse_deadlocks(Tuner *tuner)
{
    const Scenario *scenario = &tuner->plan.scenario;
    if (scenario->cart.most == 1 || scenario->lock_order == LOCK_ORDER_SORTED ||
        scenario->buyers == 1 || !lock_is(tuner->plan.lock, LOCK_EXPIRES))
        return false;
    tuner->tuning->found = TUNE_NO_TTL_HELPS;
    tuner_say(tuner, "Carts can deadlock: two buyers may each hold a lock and wait for the "
                     "other's. Use `lock_order sorted`.");
    tuner_advise_tuning(tuner, "Take every cart's locks in the same order", tuner->tuning->risk,
                        "--lock-order sorted");
    return true;
}

/* Work that is slower than every measured time is in no simulated sale. It gets half the risk. */
static void check_measured_work(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    RiskModel *model = &tuner->model;
    const Measured *measured = model->scenario->work.measured;
    if (!measured || model->scenario->timeout <= tail_last_known(measured))
        return;
    double unseen = risk_upper_bound_beyond_times(model);
    model->unseen_risk = unseen;
    tuning->times_needed = (int64_t)MIN(ceil(6 * model->holds / tuning->risk), 1e15);
    tuning->supported_risk = MIN(2 * unseen, 1);
    if (tuning->supported_risk > tuning->risk * (1 + 1e-12))
        tuning->found =
            tuning->work_count < tuning->times_needed ? TUNE_TOO_FEW_TIMES : TUNE_OPEN_BUCKET;
}

/* The user's faults strike in the sales. Only --pause and a clock jump show in no hold's length. */
static Micros pause_to_add(const Tuner *tuner)
{
    const Scenario *scenario = &tuner->plan.scenario;
    Micros pause = MAX(tuner->asked->pause, 0);
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (scenario->faults[i].kind == FAULT_CLOCK_JUMP)
            pause = MAX(pause, scenario->faults[i].length);
    return pause;
}

static bool run_sales(Tuner *tuner, int64_t least_runs, GError **error)
{
    const Scenario *scenario = &tuner->plan.scenario;
    g_autoptr(GPtrArray) trials = trials_new();
    Trial *trial = trials_add(trials, tuner, tuner_long_ttl(tuner), false);
    for (size_t i = 0; i < scenario->fault_count; i++)
        trial_add_fault(trial, scenario->faults[i]);
    trial->least_runs = least_runs;
    if (!trials_run(tuner, trials, CONFIRM_BUDGET, error))
        return false;
    tuner->model.cart_sales = g_steal_pointer(&trial->summary);
    return true;
}

bool tune_measure_carts(Tuner *tuner, GError **error)
{
    Tuning *tuning = tuner->tuning;
    RiskModel *model = &tuner->model;
    tuning->pause = model->pause = pause_to_add(tuner);
    tuner->ttl_without_waits = risk_shortest_ttl(model, risk_at, tuning->risk);
    check_measured_work(tuner);
    if (tuning->found != TUNE_ANSWERED)
        return true;

    int64_t needed = (int64_t)MIN(ceil(3 / (tuning->risk - model->unseen_risk)) + 1, 1e9);
    if (!run_sales(tuner, needed, error))
        return false;
    const Summary *sales = model->cart_sales;
    Micros ttl = risk_shortest_ttl(model, risk_upper_bound, tuning->risk);
    if (sales->spreads[TOTAL_OVERRUNS].max > 0 ||
        sales->spreads[TIMING_HOLD_MAX].max > tuner_long_ttl(tuner) / 2) {
        tuning->found = TUNE_NO_TTL_HELPS;
        tuner_say(tuner, "Even with a very long TTL, a hold used up most of its lease. A cart that "
                         "waits for a dead holder's lock does that. Give `buyers` and a `wait`.");
    } else if (ttl == FOREVER) {
        tuning->found = TUNE_TOO_FEW_SALES;
        tuner_say(tuner, "With carts, a risk of %s needs %s simulated sales. Only %s were run.",
                  percent_text(tuning->risk).text, count_text(needed).text,
                  count_text(sales->runs).text);
        tuner_advise_tuning(tuner, "Run enough sales", tuning->risk,
                            label_printf("--runs %s", integer_text(needed).text).text);
    } else {
        tuning->ttl = ttl;
    }
    return true;
}
