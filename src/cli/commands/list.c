#include "cli/destination.h"
#include "cli/help.h"
#include "lock/lock.h"
#include "scenario/builtin.h"
#include "scenario/fault_text.h"
#include "scenario/preset.h"
#include "scenario/value.h"

#include <string.h>

enum { NAME_INDENT = 21, VERDICT_WIDTH = 7 };

/* Of a list of verdicts, the first. */
static const char *expected_verdict(const cJSON *scenario)
{
    const cJSON *verdict = cJSON_GetObjectItem(cJSON_GetObjectItem(scenario, "expect"), "verdict");
    const char *name = cJSON_GetStringValue(cJSON_IsArray(verdict) ? verdict->child : verdict);
    return name ? name : "";
}

static void append_builtins(GString *text)
{
    g_autoptr(GArray) builtins = builtin_list();
    size_t width = 0;
    for (size_t i = 0; i < builtins->len; i++)
        width = MAX(width, strlen(g_array_index(builtins, Builtin, i).name));

    g_string_append(text, "Built-in scenarios, with the verdict that each expects\n");
    const char *topic = NULL;
    for (size_t i = 0; i < builtins->len; i++) {
        const Builtin *builtin = &g_array_index(builtins, Builtin, i);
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

static bool list(G_GNUC_UNUSED Request *request, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_builtins(text);
    g_string_append(text, "\nLocks, for --lock:\n");
    for (size_t i = 0; lock_types[i]; i++)
        help_append_row(text, lock_types[i]->name, NAME_INDENT, lock_types[i]->summary);
    g_string_append(text, "\nPresets, for --like:\n");
    for (const Preset *preset = presets; preset->name; preset++)
        append_preset(text, preset);
    g_string_append(text, "\nFaults, for --fault kind=NAME,hold=3:\n");
    for (size_t i = 0; i < FAULT_KIND_COUNT; i++) {
        g_autofree char *needs = value_list_text(fault_kinds[i].needs, "and");
        g_autofree char *words =
            g_strconcat(fault_kinds[i].effect, *needs ? "; it needs " : "", needs, NULL);
        help_append_row(text, fault_kind_names[i], NAME_INDENT, words);
    }
    g_string_append_printf(text, "\nRun one with `%s run NAME`; read it with `%s show NAME`.\n",
                           g_get_prgname(), g_get_prgname());
    return stream_write(stdout, text->str, error);
}

const Subcommand command_list = {
    .name = "list",
    .operands = "",
    .summary = "list the built-in scenarios, locks, presets and faults",
    .about = "Lists the built-in scenarios in a teaching order, with the verdict that each "
             "expects, and then the locks, the presets and the kinds of fault.",
    .examples = {{"", "see what there is to run"}},
    .perform = list,
};
