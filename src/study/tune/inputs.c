/* The inputs of the formula come from simulated sales, so they follow the sale's own code. */
#include "scenario/preset.h"
#include "study/tune/steps.h"

static bool measure_round_trips(Tuner *tuner, Micros long_ttl, GError **error)
{
    g_autoptr(GPtrArray) trials = trials_new();
    const Trial *trial = trials_add_pair(trials, tuner, long_ttl, 0);
    if (!trials_run(tuner, trials, 0, error))
        return false;
    tuner->model.round_trips = trial_spread(trial, TIMING_HOLD_MAX)->max;
    return true;
}

static bool count_holds(Tuner *tuner, Micros long_ttl, GError **error)
{
    const Scenario *scenario = &tuner->plan.scenario;
    double holds = (double)MIN(scenario->stock, scenario->buyers * scenario->purchases);
    bool is_plain = has_one_hold_per_item(scenario);
    if (!is_plain || scenario->tries != UNLIMITED || scenario->wait != FOREVER) {
        g_autoptr(GPtrArray) trials = trials_new();
        const Trial *trial = trials_add(trials, tuner, long_ttl, false);
        if (!trials_run(tuner, trials, PROBE_BUDGET, error))
            return false;
        double worked = trial_spread(trial, TOTAL_ORDERS)->mean;
        if (is_plain)
            holds = MIN(holds, worked);
        else
            holds = worked + trial_spread(trial, TOTAL_RETURNED_ORDERS)->mean +
                    trial_spread(trial, TOTAL_REJECTED_WRITES)->mean;
    }
    tuner->model.holds = MAX(holds, 1);
    return true;
}

static bool describe_renewal(Tuner *tuner, GError **error)
{
    const Scenario *scenario = &tuner->plan.scenario;
    RiskModel *model = &tuner->model;
    if (!tuner->plan.renew)
        return true;
    if (scenario->renew == RENEW_AUTO)
        model->renew_share = 1.0 / 3;
    else if (scenario->like && !scenario_gives(scenario, "renew"))
        model->renew_share = preset_find(scenario->like, NULL)->renews_after;
    model->renew_period = model->renew_share > 0 ? 0 : scenario->renew;
    /* If renewal can stop, the first lease must last for the whole hold. */
    model->renews = !scenario_has_fault(scenario, FAULT_RENEW_ERROR);
    if (!model->renews || !scenario->own_lock)
        return true;

    /* The user's script may not renew at all. Only work that outlasts the TTL shows that. */
    g_autoptr(GPtrArray) trials = trials_new();
    Micros ttl = round_ttl_up(MAX(3 * (model->renew_period + 10 * scenario->rtt), 3 * SECOND));
    const Trial *trial = trials_add_pair(trials, tuner, ttl, MIN(3 * ttl, LONGEST_DURATION));
    if (!trials_run(tuner, trials, 0, error))
        return false;
    model->renews = trial_spread(trial, TOTAL_OVERRUNS)->max == 0;
    return true;
}

bool tune_measure_inputs(Tuner *tuner, GError **error)
{
    Micros long_ttl = tuner_long_ttl(tuner);
    RiskModel *model = &tuner->model;
    if (!describe_renewal(tuner, error) || !measure_round_trips(tuner, long_ttl, error) ||
        !count_holds(tuner, long_ttl, error))
        return false;
    risk_model_complete(model, tuner->asked->risk, MAX(tuner->asked->pause, 0));
    tuner->tuning->holds = model->holds;
    tuner->tuning->round_trips = model->round_trips;
    tuner->tuning->pause = model->pause;
    return true;
}
