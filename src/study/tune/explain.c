/* Puts the result into words: the answer first, and then the reasons. */
#include "scenario/cart.h"
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

static Label holds_words(double holds)
{
    if (holds == floor(holds) || holds >= 100)
        return label_printf("%s hold%s", count_text(llround(holds)).text, holds == 1 ? "" : "s");
    return label_printf("about %.1f holds", holds);
}

/* The TTL that the user should end up with. */
static Micros advised_ttl(const Tuning *tuning)
{
    return tuning->marks[tuning->check == CHECK_PASSED ? TTL_CHECKED : TTL_ROUND];
}

static void explain_cost(Tuner *tuner)
{
    const CurvePoint *point = tuning_point_at(tuner->tuning, advised_ttl(tuner->tuning));
    if (point->crash_stall != NEVER)
        tuner_say(tuner, "With %s, a crashed holder blocks all other buyers%s for %s.",
                  duration_text(point->ttl).text,
                  shelf_count(&tuner->plan.scenario) > 1 ? " of its lock" : "",
                  duration_words(point->crash_stall).text);
    if (point->crash_stall != NEVER && tuner->model.cart_sales)
        tuner_say(tuner,
                  "After a crash, a waiting cart may lose a lock that it already holds. Only "
                  "renewal prevents that.");
}

static void explain_waits(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    Micros waiting = MAX(tuning->ttl - tuner->ttl_without_waits, 0);
    tuner_say(tuner,
              "The shortest TTL that is 95%% sure to meet a risk of %s is %s. About %s of it is "
              "waiting for a cart's next lock. This comes from the longest holds of %s simulated "
              "sales.",
              percent_text(tuning->risk).text, duration_words(tuning->ttl).text,
              duration_words(waiting).text, count_text(tuner->model.cart_sales->runs).text);
}

static void explain_formula(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    Micros rest = risk_time_for_work(model, tuning->ttl);
    Label shortest = duration_words(tuning->ttl), trips = duration_words(model->round_trips);
    Label pause = label_printf(" + a pause of %s", duration_words(model->pause).text);
    if (tuner->was_raised)
        tuner_say(
            tuner,
            "The work needs a TTL of %s, but simulated sales had overruns with it. They needed %s.",
            duration_words(tuner->formula_ttl).text, shortest.text);
    else if (model->cart_sales)
        explain_waits(tuner);
    else if (model->renews)
        tuner_say(tuner,
                  "The lock is renewed, so this TTL is for work of any length. The shortest TTL is "
                  "%s: %s between renewals%s + %s of round trips.",
                  shortest.text, duration_words(rest).text, pause.text, trips.text);
    else
        tuner_say(
            tuner,
            "The shortest TTL for a risk of %s over %s is %s: %s of work%s%s + %s of round trips.",
            percent_text(tuning->risk).text, holds_words(model->holds).text, shortest.text,
            duration_words(rest).text, rest >= model->scenario->timeout ? " (your time-out)" : "",
            model->pause ? pause.text : "", trips.text);
    if (!model->renews && model->pause == 0 && tuner->asked->pause == NEVER)
        tuner_say(tuner,
                  "It has no room for a pause, such as garbage collection. --pause adds room.");
    if (!model->renews && tuner->plan.renew)
        tuner_say(tuner, "The TTL must last without renewal, because %s.",
                  scenario_has_fault(model->scenario, FAULT_RENEW_ERROR)
                      ? "a renew-error fault can stop it"
                      : "your renewal did not keep the lock");
}

static void explain_evidence(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    double bound = risk_upper_bound(model, tuning->ttl);
    if (!model->cart_sales && tuning->work_count < tuning->times_needed)
        tuner_say(tuner,
                  "This is true only if your service always stops the work at the time-out. To "
                  "find a shorter TTL, measure at least %s times.",
                  count_text(tuning->times_needed).text);
    else if (model->scenario->work.measured && bound > tuning->risk)
        tuner_say(
            tuner,
            "Your times are only a sample. With %s the true risk may be up to %s, so %s is safer.",
            duration_words(tuning->ttl).text, percent_text(bound).text,
            duration_text(tuning->marks[TTL_ROUND]).text);
    if (tuner->plan.checker.update_is_guarded)
        tuner_say(tuner, "The %s update protects the stock even after an overrun.",
                  update_names[model->scenario->update]);
}

/* What the answer rests on, where the user may expect something else. */
static void explain_inputs(Tuner *tuner)
{
    const Scenario *scenario = &tuner->plan.scenario;
    Micros timeout = tuner->changes.ignored_timeout;
    if (tuner_lacks_work(tuner))
        tuner_say(
            tuner,
            "You gave no --work, so these numbers are only an example. Give your own hold times.");
    if (timeout != NEVER)
        tuner_say(tuner,
                  "The time-out of %s was ignored, because a measured hold took at least %s. Make "
                  "your service stop at the time-out, then measure again.",
                  duration_text(timeout).text,
                  duration_words(scenario->work.measured->longest_seen).text);
    if (tuner->model.renews)
        return;
    if (!has_one_hold_per_item(scenario))
        tuner_say(
            tuner,
            "This is for %s buyers, who make %s with work. More buyers may need a longer TTL.",
            count_text(scenario->buyers).text, holds_words(tuner->model.holds).text);
    else if (tuner->model.holds < (double)scenario->stock)
        tuner_say(tuner,
                  "Your buyers make only %s, but the stock is %s. For a TTL that lasts the whole "
                  "stock, leave out `buyers`.",
                  holds_words(tuner->model.holds).text, count_text(scenario->stock).text);
}

static void advise_real_sale(Tuner *tuner)
{
    g_autoptr(GString) options = g_string_new(NULL);
    g_string_printf(options, "--ttl %s", duration_text(advised_ttl(tuner->tuning)).text);
    Fault pause;
    if (tuner_asked_pause(tuner, &pause))
        g_string_append_printf(options, " --fault kind=pause,hold=1,at=before-write,for=%s",
                               duration_text(pause.length).text);
    g_string_append(options, " --expect overruns=0");
    tuner_advise(tuner, "Try it on a real Redis", "run", options->str);
}

/* Rounded up, so that the times still support the figure as it is printed. */
static double two_digits_up(double value)
{
    double unit = pow(10, floor(log10(value)) - 1);
    return ceil(value / unit * (1 - 1e-13)) * unit;
}

static void explain_missing_times(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    const Measured *measured = tuner->plan.scenario.work.measured;
    Micros last = tail_last_known(measured);
    if (tuning->found == TUNE_TOO_FEW_TIMES) {
        Label has = label_printf("has %s", count_text(tuning->work_count).text);
        tuner_say(tuner, "A risk of %s over %s needs %s measured times. The file %s.",
                  percent_text(tuning->risk).text, holds_words(tuning->holds).text,
                  count_text(tuning->times_needed).text,
                  tuning->work_count ? has.text : "does not say how many it has");
    }
    if (measured_above(measured, last) > 0)
        tuner_say(tuner, "The slowest holds took more than %s. Measure again with larger buckets.",
                  duration_words(last).text);
    double risk = two_digits_up(tuning->supported_risk);
    if (risk < 1) {
        g_autofree char *text =
            g_strdup_printf("These times are enough for a risk of %s. To accept that risk",
                            percent_text(risk).text);
        tuner_advise_tuning(tuner, text, risk, "");
    }
    if (tuner->changes.ignored_timeout == NEVER && !tuner_counts_waits(tuner)) {
        Micros timeout = round_ttl_up(MAX(last, measured->longest_seen));
        tuner_advise_tuning(
            tuner, "If your service stops all work at a time-out, give that time-out", tuning->risk,
            label_printf("--timeout %s", duration_text(timeout).text).text);
    }
}

static void explain_no_expiry(Tuner *tuner)
{
    if (tuner->plan.scenario.own_lock) {
        tuner_say(tuner, "Three TTLs after its holder crashed, it still refused everyone.");
        tuner_advise(tuner, "See that sale", "hunt", "--hazards crash");
        return;
    }
    tuner_say(tuner, "A hold cannot overrun a lock that never expires.");
    tuner_advise_tuning(tuner, "Tune a lock that expires", tuner->tuning->risk,
                        label_printf("--lock %s", lock_type_picked(PICK_SIMPLE)->name).text);
}

static char *answer_words(const Tuner *tuner)
{
    static const char *const reasons[TUNE_CASE_COUNT] = {
        [TUNE_TOO_FEW_TIMES] = "There are too few measured times to choose a TTL.",
        [TUNE_OPEN_BUCKET] = "The file does not say how long the slowest holds took.",
        [TUNE_NO_TTL_HELPS] = "No TTL makes this sale safe.",
        [TUNE_NO_EXPIRY] = "This lock does not expire, so it has no TTL to choose.",
        [TUNE_NEEDS_PAUSE] = "This lock is renewed, so its TTL depends on your longest pause.",
        [TUNE_UNTESTED] = "A fault that you gave never happened in the simulated sales.",
        [TUNE_TOO_FEW_SALES] = "There are too few simulated sales to choose a TTL.",
    };
    const Tuning *tuning = tuner->tuning;
    if (tuning->found != TUNE_ANSWERED)
        return g_strdup(reasons[tuning->found]);
    if (tuning->check != CHECK_NOT_ASKED && tuner_lacks_work(tuner))
        return g_strdup("That depends on how long your work takes.");
    return g_strdup_printf("%s the TTL to %s.",
                           tuner_lacks_work(tuner) ? "For the example work, set" : "Set",
                           duration_text(tuning->marks[TTL_ROUND]).text);
}

static char *headline_of(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    g_autofree char *answer = answer_words(tuner);
    Label checked = duration_text(MAX(tuner->asked->check, 0));
    switch (tuning->check) {
    case CHECK_PASSED:
        return g_strdup_printf("A TTL of %s is long enough.", checked.text);
    case CHECK_TOO_SHORT:
        return g_strdup_printf("A TTL of %s is too short. %s", checked.text, answer);
    case CHECK_UNKNOWN:
        return g_strdup_printf("No answer: a TTL of %s may not be safe. %s", checked.text, answer);
    default:
        return g_strconcat(tuning->found == TUNE_ANSWERED ? "" : "No answer. ", answer, NULL);
    }
}

void tune_explain(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    Label seed = label_printf("--seed %s", integer_text(tuner->report->seed).text);
    g_autofree char *options = tune_options(tuner, tuning->risk, seed.text);
    tuner->report->repeat = tuner_command(tuner, "tune", options);
    tuning->headline = headline_of(tuner);

    if (tuning->found == TUNE_ANSWERED) {
        explain_cost(tuner);
        explain_formula(tuner);
        explain_evidence(tuner);
        explain_inputs(tuner);
        advise_real_sale(tuner);
    } else if (tuning_lacks_times(tuning)) {
        explain_missing_times(tuner);
        explain_inputs(tuner);
    } else if (tuning->found == TUNE_NEEDS_PAUSE) {
        tuner_say(tuner,
                  "A pause is a time when the holder cannot run, such as garbage collection.");
        tuner_advise_tuning(tuner, "Give the longest pause that you have seen", tuning->risk,
                            "--pause 5s");
    } else if (tuning->found == TUNE_NO_EXPIRY) {
        explain_no_expiry(tuner);
    }
}
