#include "study/tune/tuner.h"

#include "scenario/cart.h"
#include "study/commands.h"

bool has_one_hold_per_item(const Scenario *scenario)
{
    Scenario one_lock = *scenario;
    one_lock.dedupe = DEDUPE_NONE;
    return scenario_is_plain(&one_lock);
}

void tuner_say(Tuner *tuner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(tuner->tuning->explanation, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *tuner_command(const Tuner *tuner, const char *verb, const char *options)
{
    /* Only `run` gets our changes to the sale. A `tune` would take our crowd for the user's own. */
    bool is_run = g_str_equal(verb, "run");
    const char *changes = is_run ? tuner->changes.options->str : "";
    /* An --expect of our own replaces the file's. */
    g_autofree char *arguments = is_run && !strstr(options, "--expect")
                                     ? arguments_for_one_sale(&tuner->plan.scenario)
                                     : g_strdup(tuner->plan.scenario.arguments);
    return command_join(verb,
                        (const char *[]){arguments,
                                         tuner->options->arguments ? tuner->options->arguments : "",
                                         changes, options, NULL});
}

void tuner_advise(Tuner *tuner, const char *text, const char *verb, const char *options)
{
    Advice advice = {g_strdup(text), verb ? tuner_command(tuner, verb, options) : NULL};
    g_array_append_val(tuner->report->advice, advice);
}

char *tune_options(const Tuner *tuner, double risk, const char *more)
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
    g_string_append_printf(options, " %s", more);
    return g_string_free(options, FALSE);
}

void tuner_advise_tuning(Tuner *tuner, const char *text, double risk, const char *more)
{
    g_autofree char *options = tune_options(tuner, risk, more);
    tuner_advise(tuner, text, "tune", options);
}
