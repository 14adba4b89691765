#include "cli/command.h"
#include "cli/destination.h"
#include "sale/plan.h"

#include <string.h>

static bool is_shown(const Request *request, const Scenario *scenario, const char *key)
{
    if (strcmp(key, "expect") == 0)
        return request_value(request, "expect") != NULL;
    bool shows_defaults = scenario->given->len == 0 && strcmp(key, "seed") != 0;
    return shows_defaults || scenario_gives(scenario, key);
}

static bool show(Request *request, GError **error)
{
    g_autoptr(Scenario) scenario = request_scenario(request, error);
    if (!scenario || !plan_check_names(scenario, error))
        return false;
    g_autoptr(Judge) judge = judge_new(scenario->expect, error);
    if (!judge)
        return false;
    /* A key to a line, for an editor: cJSON_Print would use tabs, and spread each fault out. */
    g_autoptr(cJSON) json = scenario_to_json(scenario);
    g_autoptr(GString) text = g_string_new("{");
    for (const cJSON *member = json->child; member; member = member->next) {
        if (!is_shown(request, scenario, member->string))
            continue;
        g_autofree char *value = cJSON_PrintUnformatted(member);
        g_autofree char *printable = text_printable(value);
        g_string_append_printf(text, "%s\n  \"%s\": %s", text->len > 1 ? "," : "", member->string,
                               printable);
    }
    return stream_write(stdout, g_string_append(text, "\n}\n")->str, error);
}

// clang-format off
const Subcommand command_show = {
    .name = "show",
    .operands = "[SCENARIO]",
    .most_operands = 1,
    .summary = "print a scenario's JSON, to start your own from",
    .about = "Prints the keys that a scenario and the options give, as JSON, without the "
             "scenario's expect. With no key given, it prints the defaults.",
    .examples = {
        {"iphone > sale.json", "start a scenario of your own from a built-in one"},
        {"--like redisson --stock 500 > sale.json", "turn options into a file"},
    },
    .sets = OPTIONS_KEYS,
    .perform = show,
};
// clang-format on
