/* Sales overrule the formula only beyond doubt, and then lengthen the TTL until they agree. */
#include "study/tune/steps.h"

#include <math.h>

static void overrule(Tuner *tuner, Micros formula, double share, bool agree)
{
    Tuning *tuning = tuner->tuning;
    Label ending =
        agree ? label_printf("so the TTL was raised until they agreed")
              : label_printf("and too many still overran %s", duration_words(tuning->ttl).text);
    g_ptr_array_add(
        tuning->explanation,
        g_strdup_printf("The formula gave %s, but %s of virtual sales overran that, %s.",
                        duration_words(formula).text, percent_text(share).text, ending.text));
    tuner->was_overruled = true;
    if (!agree) {
        tuning->found = TUNE_NO_TTL_HELPS;
        tuning->ttl = NEVER;
    }
}

bool tune_confirm(Tuner *tuner, GError **error)
{
    enum { MOST_RAISES = 12 };
    Tuning *tuning = tuner->tuning;
    Micros formula = tuning->ttl;
    double first_share = 0;
    for (int raises = 0;; raises++) {
        g_autoptr(GPtrArray) trials = trials_new();
        const Trial *trial = trials_add(trials, tuner, tuning->ttl, true);
        if (!trials_run(tuner, trials, CONFIRM_BUDGET, error))
            return false;
        const Spread *overruns = trial_spread(trial, TOTAL_OVERRUNS);
        tuning->sales = trial->summary->runs;
        tuning->sales_overran = llround(overruns->share * (double)tuning->sales);
        tuning->confirmed_risk = overruns->share_ci95[1];
        if (raises == 0)
            first_share = overruns->share;
        /* Once the formula is known to be wrong, a TTL gets no benefit of the doubt. */
        bool agree = raises
                         ? overruns->share <= tuning->risk
                         : !risk_is_disproved(tuning->risk, tuning->sales_overran, tuning->sales);
        if (agree || raises == MOST_RAISES) {
            if (raises > 0)
                overrule(tuner, formula, first_share, agree);
            return true;
        }
        tuning->ttl = round_ttl_up(tuning->ttl + 1);
    }
}
