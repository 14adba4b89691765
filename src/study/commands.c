#include "study/commands.h"

#include "scenario/value.h"

/* Whether the option at `words[at]` comes again later, and so has no effect here. */
static bool is_overridden(const GPtrArray *words, guint at)
{
    const char *option = words->pdata[at];
    if (g_strv_contains((const char *[]){"--fault", "--expect", "--redis", "--vary", NULL}, option))
        return false;
    for (guint later = at + 1; later < words->len; later++)
        if (g_str_equal(words->pdata[later], option))
            return true;
    return false;
}

char *command_join(const char *verb, const char *const *parts)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (; *parts; parts++) {
        g_auto(GStrv) part = NULL;
        g_shell_parse_argv(*parts, NULL, &part, NULL);
        for (GStrv word = part; word && *word; word++)
            g_ptr_array_add(words, g_strdup(*word));
    }
    GString *command = g_string_new(g_get_prgname());
    value_append_word(command, verb);
    bool is_dropped = false;
    for (guint i = 0; i < words->len; i++) {
        if (g_str_has_prefix(words->pdata[i], "--"))
            is_dropped = is_overridden(words, i);
        if (!is_dropped)
            value_append_word(command, words->pdata[i]);
    }
    return g_string_free(command, FALSE);
}

char *command_to_run(const Plan *plan, int64_t seed, const StudyOptions *options, const char *more)
{
    Label seeded =
        label_printf("%s--seed %s", plan->engine == ENGINE_VIRTUAL ? "--engine virtual " : "",
                     integer_text(seed).text);
    return command_join("run", (const char *[]){plan->scenario.arguments,
                                                options->arguments ? options->arguments : "",
                                                seeded.text, more, NULL});
}
