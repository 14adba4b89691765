#include "study/tune/tuner.h"

#include "study/commands.h"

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
    const char *changes = g_str_equal(verb, "run") ? tuner->changes.options->str : "";
    return command_join(verb,
                        (const char *[]){tuner->plan.scenario.arguments,
                                         tuner->options->arguments ? tuner->options->arguments : "",
                                         changes, options, NULL});
}

void tuner_advise(Tuner *tuner, const char *text, const char *verb, const char *options)
{
    Advice advice = {g_strdup(text), verb ? tuner_command(tuner, verb, options) : NULL};
    g_array_append_val(tuner->report->advice, advice);
}
