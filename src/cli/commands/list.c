#include "cli/destination.h"
#include "cli/help.h"
#include "lock/lock.h"
#include "scenario/builtin.h"
#include "scenario/fault_text.h"
#include "scenario/preset.h"
#include "scenario/value.h"

#include <string.h>

enum { NAME_INDENT = 21, TOPIC_INDENT = 31, KIND_INDENT = 11, VERDICT_WIDTH = 7 };

/* Of a list of verdicts, the first. */
static const char *expected_verdict(const cJSON *scenario)
{
    const cJSON *verdict = cJSON_GetObjectItem(cJSON_GetObjectItem(scenario, "expect"), "verdict");
    const char *name = cJSON_GetStringValue(cJSON_IsArray(verdict) ? verdict->child : verdict);
    return name ? name : "";
}

static void append_scenarios(GString *text)
{
    g_autoptr(GArray) builtins = builtin_list();
    size_t width = 0;
    for (size_t i = 0; i < builtins->len; i++)
        width = MAX(width, strlen(g_array_index(builtins, Builtin, i).name));

    g_string_append(text, "Built-in scenarios, with the verdict that each expects\n");
    const char *topic = NULL;
    list_each(const Builtin, builtin, builtins) {
        if (g_strcmp0(topic, builtin->topic) != 0)
            g_string_append_printf(text, "\n%s:\n", builtin->topic);
        topic = builtin->topic;
        g_autoptr(cJSON) json = cJSON_Parse(builtin->text);
        const char *title = cJSON_GetStringValue(cJSON_GetObjectItem(json, "title"));
        g_autofree char *label = g_strdup_printf("%-*s  %-*s", (int)width, builtin->name,
                                                 VERDICT_WIDTH, expected_verdict(json));
        help_append_row(text, label, width + VERDICT_WIDTH + 6, title ? title : "");
    }
}

static void append_preset(GString *text, const Preset *preset)
{
    g_autoptr(GString) words = g_string_new(preset->library);
    for (const PresetValue *value = preset->values; value->key; value++)
        g_string_append_printf(words, "%s %s %s", value == preset->values ? ":" : ",", value->key,
                               value->value);
    if (preset->renews_after > 0)
        g_string_append_printf(words, ", renew %g x ttl", preset->renews_after);
    if (preset->times_out_after > 0)
        g_string_append_printf(words, ", command_timeout %g x ttl", preset->times_out_after);
    help_append_row(text, preset->name, NAME_INDENT, words->str);
}

static void append_presets(GString *text)
{
    g_string_append(text, "Presets, for --like:\n");
    for (const Preset *preset = presets; preset->name; preset++)
        append_preset(text, preset);
}

static void append_locks(GString *text)
{
    g_string_append(text, "Locks, for --lock:\n");
    for (size_t i = 0; lock_types[i]; i++)
        help_append_row(text, lock_types[i]->name, NAME_INDENT, lock_types[i]->summary);
}

static void append_faults(GString *text)
{
    g_string_append(text, "Faults, for --fault kind=NAME,hold=3:\n");
    for (size_t i = 0; i < FAULT_KIND_COUNT; i++) {
        g_autoptr(GString) words = g_string_new(fault_kinds[i].effect);
        for (const char *const *field = fault_kinds[i].needs; *field; field++)
            g_string_append_printf(
                words, "%s %s=", field == fault_kinds[i].needs ? "; it needs" : " and", *field);
        help_append_row(text, fault_kind_names[i], NAME_INDENT, words->str);
    }
}

/* Writes the names that have been gathered, and empties them. */
static void flush_names(GString *text, const char *heading, size_t indent, GString *names)
{
    help_append_row(text, heading, indent, names->str + 1);
    g_string_truncate(names, 0);
}

static void append_all_names(GString *text)
{
    g_autoptr(GArray) builtins = builtin_list();
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < builtins->len; i++) {
        const Builtin *builtin = &g_array_index(builtins, Builtin, i);
        g_string_append_printf(names, " %s", builtin->name);
        if (i + 1 == builtins->len || !g_str_equal(builtin->topic, builtin[1].topic))
            flush_names(text, builtin->topic, TOPIC_INDENT, names);
    }
    g_string_append_c(text, '\n');
    for (size_t i = 0; lock_types[i]; i++)
        g_string_append_printf(names, " %s", lock_types[i]->name);
    flush_names(text, "Locks", KIND_INDENT, names);
    for (const Preset *preset = presets; preset->name; preset++)
        g_string_append_printf(names, " %s", preset->name);
    flush_names(text, "Presets", KIND_INDENT, names);
    for (size_t i = 0; i < FAULT_KIND_COUNT; i++)
        g_string_append_printf(names, " %s", fault_kind_names[i]);
    flush_names(text, "Faults", KIND_INDENT, names);
}

static bool list(Request *request, GError **error)
{
    static const char *const kinds[] = {"scenarios", "locks", "presets", "faults", NULL};
    static void (*const append_kind[])(GString * text) = {append_scenarios, append_locks,
                                                          append_presets, append_faults};
    g_autoptr(GString) text = g_string_new(NULL);
    const char *program = g_get_prgname();
    int kind = 0;
    if (!request->operands[0]) {
        g_string_printf(text, "Scenarios, for `%s run NAME`:\n", program);
        append_all_names(text);
        g_string_append_printf(
            text, "\n`%s list locks` explains each lock. The other lists work the same way.\n",
            program);
    } else if (value_choice(request->operands[0], kinds, "a kind of list", &kind, error)) {
        append_kind[kind](text);
    } else {
        return false;
    }
    return stream_write(stdout, text->str, error);
}

const Subcommand command_list = {
    .name = "list",
    .operands = "[scenarios|locks|presets|faults]",
    .most_operands = 1,
    .summary = "list the built-in scenarios, locks, presets and faults",
    .about = "Lists the names of the built-in scenarios, in a teaching order, and of the locks, "
             "the presets and the faults. Name one of those lists to see what each name means.",
    .examples = {{"", "see what there is to run"},
                 {"scenarios", "see the title and the verdict of each scenario"}},
    .perform = list,
};
