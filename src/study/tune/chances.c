#include "study/tune/chances.h"

#include "scenario/cart.h"

#include <math.h>

Chances chances_by_formula(const RiskModel *model, Micros ttl)
{
    Chances chances = {
        .overrun = risk_at(model, ttl), .corrupt = NAN, .oversell = NAN, .corrupt_range = {0, 1}};
    /* Past the measured times nothing is known, so the curve levels off there. */
    double least = risk_least_known(model);
    chances.is_beyond_data =
        risk_upper_bound(model, ttl) > 0 && (chances.overrun < least || risk_is_open(model, ttl));
    if (chances.is_beyond_data)
        chances.overrun = MAX(chances.overrun, least);
    if (chances.is_beyond_data && model->cart_sales)
        chances.overrun_at_most = MIN(risk_upper_bound(model, ttl), 1);
    return chances;
}

/* Whether the formula knows every way in which these sales can go wrong. */
static bool formula_covers(const Tuner *tuner)
{
    const Scenario *scenario = &tuner->plan.scenario;
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (scenario->faults[i].kind != FAULT_PAUSE && scenario->faults[i].kind != FAULT_SLOWDOWN)
            return false;
    return !tuner->was_raised && !tuner_counts_waits(tuner) && scenario->unpaid == 0 &&
           !scenario_has_repeats(scenario);
}

/* A share of 0 only means that none was seen, unless `most` is 0 too. */
static double unless_unseen(double share, double most)
{
    return share > 0 || most == 0 ? share : NAN;
}

Chances chances_of_trial(const Tuner *tuner, const RiskModel *model, const Trial *trial)
{
    Chances chances = chances_by_formula(model, trial->scenario.ttl);
    int64_t sales = trial->summary->runs, corrupt = trial->summary->verdicts[VERDICT_CORRUPT];
    int64_t overran = trial_sales_with(trial, TOTAL_OVERRUNS);
    if (tuner->was_raised) {
        double range[2];
        share_interval(overran, sales, range);
        chances.overrun =
            MAX(chances.overrun, overran ? (double)overran / (double)sales : range[1]);
    }
    if (chances.is_beyond_data && chances.overrun_at_most == 0) {
        /* A TTL that is known to meet the risk must not be shown as unknown. */
        double most = risk_upper_bound(model, trial->scenario.ttl);
        chances.overrun_at_most = most <= tuner->tuning->risk ? most : 0;
        return chances;
    }

    /*
     * A few sales cannot show a small chance. But if only an overrun can corrupt a sale, and the
     * formula gives its exact chance, the sales need only show how often an overrun does harm.
     */
    bool is_bounded = formula_covers(tuner) && corrupt <= overran;
    bool is_exact =
        is_bounded && tuner->plan.scenario.fault_count == 0 && model->pause == 0 && !model->renews;
    double scale = is_exact ? chances.overrun : 1, *range = chances.corrupt_range;
    int64_t among = is_exact ? overran : sales;
    if (among > 0)
        share_interval(corrupt, among, range);
    range[1] = MIN(scale * range[1], is_bounded ? chances.overrun : 1);
    if (formula_covers(tuner) && trial->plan.checker.update_is_guarded && corrupt == 0)
        range[1] = 0;
    range[0] = scale * range[0] < range[1] ? scale * range[0] : 0;

    double each = scale / (double)MAX(among, 1);
    chances.corrupt = unless_unseen(MIN(each * (double)corrupt, range[1]), range[1]);
    chances.oversell = unless_unseen(
        MIN(each * (double)trial_sales_with(trial, TOTAL_OVERSOLD), range[1]), range[1]);
    return chances;
}
