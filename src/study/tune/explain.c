/* Puts a tuning's figures into words, so that an engineer can defend them. */
#include "study/tune/steps.h"

#include <math.h>

G_GNUC_PRINTF(2, 3) static void say(Tuner *tuner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(tuner->tuning->explanation, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *tune_command(const Tuner *tuner, const char *verb, const char *options)
{
    const char *words[] = {verb, tuner->plan.scenario.arguments, tuner->options->arguments,
                           options};
    GString *command = g_string_new(g_get_prgname());
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i] && *words[i])
            g_string_append_printf(command, " %s", words[i]);
    return g_string_free(command, FALSE);
}

void tune_advise(Tuner *tuner, const char *text, const char *verb, const char *options)
{
    Advice advice = {g_strdup(text), verb ? tune_command(tuner, verb, options) : NULL};
    g_array_append_val(tuner->report->advice, advice);
}

/* Tune's own options, with `risk` for the one that was asked, and then `more`. */
static char *tune_options(const Tuner *tuner, double risk, const char *more)
{
    const TuneOptions *asked = tuner->asked;
    int64_t runs = tuner->options->runs;
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--risk %.10g%%", risk * 100);
    if (asked->check != NEVER)
        g_string_append_printf(options, " --check %s", duration_text(asked->check).text);
    if (asked->pause != NEVER)
        g_string_append_printf(options, " --pause %s", duration_text(asked->pause).text);
    if (runs > 0)
        g_string_append_printf(options, " --runs %s", integer_text(runs).text);
    if (more)
        g_string_append_printf(options, " %s", more);
    return g_string_free(options, FALSE);
}

static void advise_tuning(Tuner *tuner, const char *text, double risk, const char *more)
{
    g_autofree char *options = tune_options(tuner, risk, more);
    tune_advise(tuner, text, "tune", options);
}

static Label holds_words(double holds)
{
    if (holds == floor(holds) || holds >= 100)
        return label_printf("%s hold%s", count_text(llround(holds)).text, holds == 1 ? "" : "s");
    return label_printf("about %.1f holds", holds);
}

static void explain_sum(Tuner *tuner)
{
    const RiskModel *model = &tuner->model;
    Micros rest = risk_time_for_work(model, tuner->tuning->ttl);
    Label pause = label_printf(", a pause of %s", duration_words(model->pause).text);
    Label trips = duration_words(model->round_trips);
    if (model->renews)
        say(tuner,
            "A renewed lease does not depend on the work. It must outlast a pause of %s that comes "
            "just before a renewal: that leaves %s between renewals, and %s of round trips.",
            duration_words(model->pause).text, duration_words(rest).text, trips.text);
    else
        say(tuner, "A sale has %s, and this allows each one %s of work%s%s and %s of round trips.",
            holds_words(model->holds).text, duration_words(rest).text,
            rest >= model->scenario->timeout ? " (the whole timeout)" : "",
            model->pause ? pause.text : "", trips.text);
    if (!model->renews && model->pause == 0 && tuner->asked->pause == NEVER)
        say(tuner, "It allows for no freeze, such as a garbage collection; --pause adds one.");
    if (!model->renews && tuner->plan.renew)
        say(tuner, "Renewal is not counted on, since a renew-error fault can end it.");
}

static void explain_trust(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    const RiskModel *model = &tuner->model;
    const Measured *measured = model->scenario->work.measured;
    double bound = risk_bound_at(model, tuning->ttl);
    if (measured && !model->renews && bound == 0 && measured->count < tuning->times_needed)
        say(tuner,
            "The timeout settles it: %s measured times are too few to go below it (%s would do).",
            count_text(measured->count).text, count_text(tuning->times_needed).text);
    else if (measured && bound > 0)
        say(tuner,
            "Of %s measured times, %s took longer than that. Other times from the same service "
            "could put the risk as high as %s (95%% confidence).",
            count_text(measured->count).text,
            count_text(measured_above(measured, risk_time_for_work(model, tuning->ttl))).text,
            percent_text(bound).text);
    say(tuner,
        "Of %s virtual sale%s at this TTL, %s had an overrun: alone, that confirms a risk below "
        "%s.",
        count_text(tuning->sales).text, tuning->sales == 1 ? "" : "s",
        tuning->sales_overran ? count_text(tuning->sales_overran).text : "none",
        percent_text(tuning->confirmed_risk).text);
    if (tuner->plan.checker.update_is_guarded)
        say(tuner, "The %s update cannot oversell, so here an overrun costs no stock.",
            update_names[model->scenario->update]);
}

static void advise_confirming(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    bool keep_checked = tuning->check == CHECK_PASSED;
    Label ttl = duration_text(tuning->marks[keep_checked ? TTL_CHECKED : TTL_ROUND]);
    g_autoptr(GString) options = g_string_new(NULL);
    g_string_printf(options, "--ttl %s", ttl.text);
    Fault pause;
    if (tuner_asked_pause(tuner, &pause))
        g_string_append_printf(options, " --fault kind=pause,hold=1,at=before-write,for=%s",
                               duration_text(pause.length).text);
    g_string_append(options, " --expect overruns=0");
    g_autofree char *text = g_strdup_printf("%s %s, and confirm it on a real Redis",
                                            keep_checked ? "Keep" : "Configure", ttl.text);
    tune_advise(tuner, text, "run", options->str);
}

/* Rounded up, so that the figure as printed is still supported. */
static double two_digits_up(double value)
{
    double unit = pow(10, floor(log10(value)) - 1);
    return ceil(value / unit * (1 - 1e-13)) * unit;
}

static void explain_shortfall(Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    const Measured *measured = tuner->plan.scenario.work.measured;
    Micros last = measured->times[measured->point_count - 1];
    int64_t open = measured_above(measured, last);
    if (tuning->found == TUNE_TOO_FEW_TIMES)
        say(tuner,
            "A risk of %s over %s needs %s measured times (3 x holds / risk), and there are %s.",
            percent_text(tuning->risk).text, holds_words(tuning->holds).text,
            count_text(tuning->times_needed).text, count_text(measured->count).text);
    if (open > 0)
        say(tuner,
            "The histogram's last, open bucket has %s of the times, and does not say how far past "
            "%s they went; add larger buckets.",
            count_text(open).text, duration_words(last).text);
    double risk = two_digits_up(tuning->supported_risk);
    if (risk < 1) {
        say(tuner, "These times support a risk of %s, with a TTL of %s.", percent_text(risk).text,
            duration_words(risk_shortest_ttl(&tuner->model, risk_at, risk)).text);
        advise_tuning(tuner, "Accept the risk that these times support", risk, NULL);
    } else {
        say(tuner, "These times support no risk below 100%% for a sale of this size.");
    }
    Label timeout = label_printf("--timeout %s", duration_text(round_ttl_up(last)).text);
    advise_tuning(tuner, "A timeout that your service enforces would settle it, whatever the tail",
                  tuning->risk, timeout.text);
}

static char *answer_words(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    Label risk = percent_text(tuning->risk);
    switch (tuning->found) {
    case TUNE_ANSWERED:
        if (tuner->model.renews)
            return g_strdup_printf("The shortest TTL that survives a pause of %s is %s.",
                                   duration_words(tuning->pause).text,
                                   duration_words(tuning->ttl).text);
        return g_strdup_printf(
            "The shortest TTL that keeps the risk of an overrun in a sale to %s is %s.", risk.text,
            duration_words(tuning->ttl).text);
    case TUNE_TOO_FEW_TIMES:
        return g_strdup_printf("There are too few measured times to support a risk of %s.",
                               risk.text);
    case TUNE_OPEN_BUCKET:
        return g_strdup_printf("The TTL for a risk of %s lies beyond the histogram.", risk.text);
    case TUNE_NO_TTL_HELPS:
        return g_strdup("No TTL helps.");
    case TUNE_NO_EXPIRY:
        if (tuner->plan.scenario.own_lock)
            return g_strdup("This lock does not keep to its TTL, so there is none to tune.");
        return g_strdup_printf("The %s lock has no TTL to tune.", tuner->plan.lock->name);
    default:
        return g_strdup(
            "A renewing lock's TTL depends on pauses, not on work, and no pause was given.");
    }
}

static char *headline_of(const Tuner *tuner)
{
    static const char *const rulings[] = {[CHECK_PASSED] = "is long enough",
                                          [CHECK_TOO_SHORT] = "is too short",
                                          [CHECK_UNKNOWN] = "cannot be vouched for"};
    g_autofree char *answer = answer_words(tuner);
    if (tuner->tuning->check == CHECK_NOT_ASKED)
        return g_steal_pointer(&answer);
    return g_strdup_printf("A TTL of %s %s. %s", duration_text(tuner->asked->check).text,
                           rulings[tuner->tuning->check], answer);
}

void tune_explain(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    Label seed = label_printf("--seed %s", integer_text(tuner->report->seed).text);
    g_autofree char *options = tune_options(tuner, tuning->risk, seed.text);
    tuner->report->repeat = tune_command(tuner, "tune", options);
    tuning->headline = headline_of(tuner);

    if (tuner_thins_crowd(tuner))
        g_ptr_array_add(
            tuner->report->notes,
            g_strdup_printf("To check and chart the TTL, %d buyers made all the crowd's purchases; "
                            "the holds are the same.%s",
                            THIN_CROWD,
                            tuner_crowd_is_dear(tuner)
                                ? " The whole crowd is slow to simulate under this lock and retry, "
                                  "so `run --engine virtual` is the way to see its waits."
                                : ""));

    if (tuning->found == TUNE_ANSWERED) {
        if (!tuner->was_overruled)
            explain_sum(tuner);
        explain_trust(tuner);
        advise_confirming(tuner);
    } else if (tuning->found <= TUNE_OPEN_BUCKET) {
        explain_shortfall(tuner);
    } else if (tuning->found == TUNE_NEEDS_PAUSE) {
        say(tuner, "It needs --pause, the longest freeze that a holder must survive (a garbage "
                   "collection, a stalled machine), or pause faults in the scenario.");
        advise_tuning(tuner, "Name the longest freeze that you have seen", tuning->risk,
                      "--pause 5s");
    } else if (tuning->found == TUNE_NO_EXPIRY && tuner->plan.scenario.own_lock) {
        say(tuner, "Three TTLs after its holder crashed, it still refused everyone.");
        tune_advise(tuner, "See that sale", "hunt", "--hazards crash");
    } else if (tuning->found == TUNE_NO_EXPIRY) {
        say(tuner,
            "Nothing expires, so nothing can overrun, and the sales that were tried ended well.");
        advise_tuning(tuner, "Tune a lock that expires", tuning->risk, "--lock set-lua");
    }
}
