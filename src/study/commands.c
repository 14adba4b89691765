#include "study/commands.h"

#include "result/expectation.h"
#include "result/words.h"
#include "scenario/value.h"

#include <string.h>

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

int64_t sales_needed(const Scenario *scenario)
{
    int64_t most = 0;
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, scenario->expect) {
        Expectation expectation;
        if (expectation_read(entry, &expectation, NULL))
            most = MAX(most, expectation_sales_needed(&expectation));
    }
    return most;
}

static void append_expect(GString *line, const char *name, const char *sign, const cJSON *value)
{
    g_autoptr(GString) text = g_string_new(name);
    g_string_append(text, sign);
    value_append_plain(text, value);
    value_append_word(line, "--expect");
    value_append_word(line, text->str);
}

/* In one sale, "oversold in at most 1% of the sales" can only mean "none oversold". */
static void append_for_one_sale(GString *line, const cJSON *expect, const cJSON *entry)
{
    Expectation expectation;
    if (expectation_read(entry, &expectation, NULL) && expectation_sales_needed(&expectation)) {
        const char *total = measures[expectation.measure].name;
        g_autoptr(cJSON) zero = cJSON_CreateNumber(0);
        append_expect(line, cJSON_HasObjectItem(expect, total) ? entry->string : total, "=", zero);
    } else if (cJSON_IsObject(entry)) {
        for (const cJSON *bound = entry->child; bound; bound = bound->next)
            append_expect(line, entry->string,
                          g_ascii_strcasecmp(bound->string, "min") == 0 ? ">=" : "<=", bound);
    } else {
        append_expect(line, entry->string, "=", entry);
    }
}

/* Those of the command line come last, and any that we add replace those of the file. */
static GString *arguments_before_expect(const Scenario *scenario)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(scenario->arguments, NULL, &words, NULL);
    GString *line = g_string_new(NULL);
    for (GStrv word = words; word && *word && !g_str_equal(*word, "--expect"); word++)
        value_append_word(line, *word);
    return line;
}

char *arguments_for_one_sale(const Scenario *scenario)
{
    if (!sales_needed(scenario))
        return g_strdup(scenario->arguments);
    GString *line = arguments_before_expect(scenario);
    for (const cJSON *entry = scenario->expect->child; entry; entry = entry->next)
        append_for_one_sale(line, scenario->expect, entry);
    return g_string_free(line, FALSE);
}

static char *run_with(const char *arguments, const Plan *plan, int64_t seed,
                      const StudyOptions *options, const char *more)
{
    Label seeded =
        label_printf("%s--seed %s", plan->engine == ENGINE_VIRTUAL ? "--engine virtual " : "",
                     integer_text(seed).text);
    return command_join("run",
                        (const char *[]){arguments, options->arguments ? options->arguments : "",
                                         seeded.text, more, NULL});
}

char *command_to_run(const Plan *plan, int64_t seed, const StudyOptions *options, const char *more)
{
    g_autofree char *arguments = arguments_for_one_sale(&plan->scenario);
    return run_with(arguments, plan, seed, options, more);
}

static bool predicts_trouble(const Scenario *scenario)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, scenario->expect) {
        Expectation expected;
        if (expectation_read(entry, &expected, NULL) &&
            (expected.subject == OF_VERDICT
                 ? !expected.verdicts[VERDICT_SAFE]
                 : expected.min > 0 && measure_tone(expected.measure) != TONE_NEUTRAL))
            return true;
    }
    return false;
}

char *command_to_cure(const Plan *plan, int64_t seed, const StudyOptions *options, const char *more)
{
    const Scenario *scenario = &plan->scenario;
    if (!predicts_trouble(scenario) || !strstr(scenario->arguments, "--expect"))
        return command_to_run(plan, seed, options, more);
    g_autoptr(GString) arguments = arguments_before_expect(scenario);
    g_string_append(arguments, " --expect verdict=safe");
    return run_with(arguments->str, plan, seed, options, more);
}

char *command_to_run_all(const Plan *plan, int64_t runs, const StudyOptions *options)
{
    Label more = label_printf("--runs %s", integer_text(runs).text);
    return run_with(plan->scenario.arguments, plan, plan->scenario.seed, options,
                    runs > 1 ? more.text : NULL);
}
