/* From a draft to a scenario: defaults, then what was given, then the preset for what was not. */
#include "scenario/draft_state.h"

#include "scenario/preset.h"
#include "scenario/value.h"

#include <string.h>

static bool read_key(const Draft *draft, const Key *key, Scenario *scenario, GError **error)
{
    const cJSON *value = draft->settings[key - keys].value;
    if (value) {
        g_ptr_array_add(scenario->given, g_strdup(key->name));
        return key_read(key, value, scenario, error);
    }
    if (key->absent)
        *(int64_t *)key_field(key, scenario) = key->absent;
    return !key->fallback || key_read_text(key, key->fallback, scenario, error);
}

static bool add_faults(const Draft *draft, Scenario *scenario, GError **error)
{
    for (const cJSON *fault = draft->added_faults->child; fault; fault = fault->next) {
        if (!scenario_add_fault(scenario, fault, error)) {
            g_prefix_error(error, "--fault: ");
            return false;
        }
        if (!scenario_gives(scenario, "faults"))
            g_ptr_array_add(scenario->given, g_strdup("faults"));
    }
    return true;
}

static bool read_measured(Draft *draft, const Key *key, Scenario *scenario, GError **error)
{
    const Setting *setting = &draft->settings[key - keys];
    const char *path = setting_file(key, setting->value);
    const char *metric = scenario->work_metric, *unit = scenario->work_unit;
    if (!path)
        return true;
    g_autofree char *reading = g_strjoin("\n", path, metric ? metric : "", unit ? unit : "", NULL);
    Measured *measured = g_hash_table_lookup(draft->measured_times, reading);
    if (!measured) {
        measured = measured_read(path, metric, unit, error);
        if (!measured) {
            setting_blame(setting, key, error);
            if (setting->line)
                g_prefix_error(error, "%s: ", draft->source);
            return false;
        }
        g_hash_table_insert(draft->measured_times, g_steal_pointer(&reading), measured);
    }
    ((Distribution *)key_field(key, scenario))->measured = measured_ref(measured);
    return true;
}

/* A built-in's `expect` describes that very sale, and says nothing of a changed one. */
static void drop_stale_expect(const Draft *draft, Scenario *scenario)
{
    if (!draft->is_builtin || !scenario->expect || draft->added_expectations->child)
        return;
    Label changer = label_printf("%s", draft->added_faults->child ? "fault" : "");
    for (size_t i = 0; i < key_total; i++)
        if (draft->settings[i].option && !keys[i].leaves_sale_alone)
            changer = key_option(&keys[i]);
    if (draft->own_update)
        changer = (Label){"update-script"};
    if (draft->own_lock)
        changer = draft->own_lock->command ? (Label){"lock-command"} : (Label){"lock-script"};
    if (!*changer.text)
        return;
    g_clear_pointer(&scenario->expect, cJSON_Delete);
    scenario->expect_note = g_strdup_printf(
        "The expect of %s was dropped, since --%s changes the sale.", draft->source, changer.text);
}

static void append_option(GString *line, const char *name, const char *text)
{
    value_append_word(line, label_printf("--%s", name).text);
    value_append_word(line, text);
}

static void append_each(GString *line, const char *name, const cJSON *values)
{
    for (const cJSON *value = values->child; value; value = value->next) {
        char *json = cJSON_IsString(value) ? NULL : cJSON_PrintUnformatted(value);
        append_option(line, name, json ? json : value->valuestring);
        cJSON_free(json);
    }
}

/* The option that gives the user's own lock or update stands in for the word `own`. */
static void append_setting(GString *line, const Draft *draft, const Key *key, const char *text)
{
    const OwnLock *own = draft->own_lock;
    if (draft->own_update && key->offset == offsetof(Scenario, update) &&
        g_ascii_strcasecmp(text, update_names[UPDATE_OWN]) == 0)
        append_option(line, "update-script", draft->own_update->folder);
    else if (!own || key->offset != offsetof(Scenario, lock) || !names_own_lock(text))
        append_option(line, key_option(key).text, text);
    else if (own->command)
        append_option(line, "lock-command", own->command);
    else
        append_option(line, "lock-script", own->folder);
}

static char *arguments_of(const Draft *draft)
{
    GString *line = g_string_new(NULL);
    if (draft->source)
        value_append_word(line, draft->source);
    for (size_t i = 0; i < key_total; i++)
        if (draft->settings[i].option && strcmp(keys[i].name, "seed") != 0)
            append_setting(line, draft, &keys[i], draft->settings[i].option);
    append_each(line, "fault", draft->added_faults);
    append_each(line, "expect", draft->added_expectations);
    return g_string_free(line, FALSE);
}

static bool check_own_ttl(const Scenario *scenario, GError **error)
{
    const OwnLock *own = scenario->own_lock;
    return !own || !own->takes_whole_seconds || scenario->ttl % SECOND == 0 ||
           bad_input(error, "ttl: %s has {ttl_s}, and %s is not whole seconds; use a TTL like %s",
                     own->calls_path, duration_text(scenario->ttl).text,
                     duration_text((scenario->ttl / SECOND + 1) * SECOND).text);
}

Scenario *draft_resolve(Draft *draft, GError **error)
{
    g_autoptr(Scenario) scenario = g_new0(Scenario, 1);
    scenario->name = g_strdup(draft->source ? draft->source : "defaults");
    scenario->arguments = arguments_of(draft);
    scenario->notes = g_ptr_array_new_with_free_func(g_free);
    scenario->given = g_ptr_array_new_with_free_func(g_free);
    scenario->seed = draft->random_seed;
    scenario->own_lock = draft->own_lock;
    scenario->own_update = draft->own_update;

    for (size_t i = 0; i < key_total; i++)
        if (!read_key(draft, &keys[i], scenario, error))
            return NULL;
    if (!add_faults(draft, scenario, error))
        return NULL;
    for (size_t i = 0; i < key_total; i++)
        if (!read_measured(draft, &keys[i], scenario, error))
            return NULL;
    if (scenario->like)
        preset_apply(scenario);
    if (!check_own_ttl(scenario, error))
        return NULL;
    drop_stale_expect(draft, scenario);
    return g_steal_pointer(&scenario);
}
