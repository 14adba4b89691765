/* Simulated sales check the formula. If they clearly show a higher risk, the TTL is raised. */
#include "study/tune/steps.h"

/* A hold that needs the whole TTL shows whether the user's scripts give a shorter lease. */
static const Trial *add_longest_hold(GPtrArray *trials, const Tuner *tuner)
{
    if (!tuner->plan.scenario.own_lock || tuner->model.renews)
        return NULL;
    Micros work = tuner->formula_ttl - tuner->model.round_trips - MILLISECOND;
    return trials_add_pair(trials, tuner, tuner->tuning->ttl, MAX(work, 0));
}

static bool try_ttl(Tuner *tuner, bool *is_enough, GError **error)
{
    Tuning *tuning = tuner->tuning;
    g_autoptr(GPtrArray) probes = trials_new();
    g_autoptr(GPtrArray) trials = trials_new();
    const Trial *longest = add_longest_hold(probes, tuner);
    const Trial *sales = trials_add(trials, tuner, tuning->ttl, true);
    if (!trials_run(tuner, trials, CONFIRM_BUDGET, error) || !trials_run(tuner, probes, 0, error))
        return false;
    tuning->sales = sales->summary->runs;
    tuning->sales_overran = trial_sales_with(sales, TOTAL_OVERRUNS);
    tuning->confirmed_risk = trial_spread(sales, TOTAL_OVERRUNS)->share_ci95[1];

    const int64_t *verdicts = sales->summary->verdicts;
    int64_t failed =
        MAX(tuning->sales_overran, verdicts[VERDICT_CORRUPT] + verdicts[VERDICT_STUCK]);
    /* Once the formula has proved wrong, the sales alone must meet the risk. */
    *is_enough = tuner->was_raised ? (double)failed <= tuning->risk * (double)tuning->sales
                                   : !risk_is_disproved(tuning->risk, failed, tuning->sales);
    *is_enough &= !longest || trial_spread(longest, TOTAL_OVERRUNS)->max == 0;
    return true;
}

bool tune_confirm(Tuner *tuner, GError **error)
{
    enum { MOST_RAISES = 12 };
    Tuning *tuning = tuner->tuning;
    for (int raises = 0;; raises++) {
        bool is_enough = false;
        if (!try_ttl(tuner, &is_enough, error))
            return false;
        if (is_enough)
            return true;
        if (raises == MOST_RAISES)
            break;
        tuner->was_raised = true;
        tuning->ttl = round_ttl_up(tuning->ttl + 1);
    }
    tuner_say(tuner, "The work needs a TTL of %s, but simulated sales still had overruns with %s.",
              duration_words(tuner->formula_ttl).text, duration_words(tuning->ttl).text);
    tuning->found = TUNE_NO_TTL_HELPS;
    tuning->ttl = NEVER;
    return true;
}
