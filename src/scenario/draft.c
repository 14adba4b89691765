#include "scenario/draft_state.h"

#include "base/list.h"
#include "scenario/builtin.h"
#include "scenario/document.h"
#include "scenario/expect.h"
#include "scenario/fault_text.h"
#include "scenario/value.h"

#include <stdlib.h>
#include <string.h>

static void setting_clear(Setting *setting)
{
    cJSON_Delete(setting->value);
    g_free(setting->option);
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    for (size_t i = 0; i < key_total; i++)
        setting_clear(&draft->settings[i]);
    g_free(draft->settings);
    g_free(draft->source);
    cJSON_Delete(draft->added_faults);
    cJSON_Delete(draft->added_expectations);
    g_hash_table_unref(draft->measured_times);
    g_free(draft);
}

Draft *draft_copy(const Draft *draft)
{
    Draft *copy = g_memdup2(draft, sizeof *draft);
    copy->source = g_strdup(draft->source);
    copy->settings = g_new(Setting, key_total);
    for (size_t i = 0; i < key_total; i++) {
        const Setting *from = &draft->settings[i];
        copy->settings[i] =
            (Setting){cJSON_Duplicate(from->value, true), from->line, g_strdup(from->option)};
    }
    copy->added_faults = cJSON_Duplicate(draft->added_faults, true);
    copy->added_expectations = cJSON_Duplicate(draft->added_expectations, true);
    g_hash_table_ref(copy->measured_times);
    return copy;
}

void setting_blame(const Setting *setting, const Key *key, GError **error)
{
    if (setting->line)
        g_prefix_error(error, "line %d: %s: ", setting->line, key->name);
    else
        g_prefix_error(error, "--%s: ", key_option(key).text);
}

const char *setting_file(const Key *key, const cJSON *value)
{
    if ((key->type != &key_work && key->type != &key_retry) || !cJSON_IsString(value))
        return NULL;
    const char *text = value->valuestring;
    while (g_ascii_isspace(*text))
        text++;
    return *text == '@' ? text + 1 : NULL;
}

/* A copy in which any @FILE has a full path, so that a saved scenario runs from any folder. */
static cJSON *anchored(const Key *key, const cJSON *value, const char *folder)
{
    const char *file = setting_file(key, value);
    if (!file || strcmp(file, "-") == 0 || g_path_is_absolute(file))
        return cJSON_Duplicate(value, true);
    /* No shell expands a ~ that follows an @. */
    bool from_home = g_str_has_prefix(file, "~/");
    g_autofree char *base = realpath(from_home ? g_get_home_dir() : folder, NULL);
    g_autofree char *path =
        g_build_filename(base ? base : folder, from_home ? file + 2 : file, NULL);
    g_autofree char *text = g_strconcat("@", path, NULL);
    return cJSON_CreateString(text);
}

/* Checks the value at once, so that a bad one is never hidden by a later one. */
static bool put(Draft *draft, const Key *key, Setting given, const char *folder, GError **error)
{
    g_autoptr(Scenario) trial = g_new0(Scenario, 1);
    if (!key_read(key, given.value, trial, error)) {
        setting_blame(&given, key, error);
        return false;
    }
    Setting *setting = &draft->settings[key - keys];
    setting_clear(setting);
    *setting = (Setting){anchored(key, given.value, folder), given.line, g_strdup(given.option)};
    return true;
}

static bool put_member(Draft *draft, const cJSON *object, cJSON *member, int line, GError **error)
{
    if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member)
        return bad_input(error, "line %d: the key \"%s\" is repeated; give it once", line,
                         member->string);
    if (strcmp(member->string, "$schema") == 0)
        return true;
    const Key *key = key_find(member->string, error);
    if (!key) {
        g_prefix_error(error, "line %d: ", line);
        return false;
    }
    g_autofree char *folder = g_path_get_dirname(draft->source);
    /* null means "none". Where there must be a value, it is a slip, as of a template left blank. */
    bool may_be_none = !key->fallback || key->words || key->type == &key_faults;
    return (cJSON_IsNull(member) && may_be_none) ||
           put(draft, key, (Setting){member, line, NULL}, folder, error);
}

static bool put_document(Draft *draft, const char *text, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(cJSON) object = document_parse(text, lines, error);
    if (!object)
        return false;
    if (!cJSON_IsObject(object))
        return bad_input(error, "a scenario is one JSON object; write one like {\"stock\": 20}");
    size_t i = 0;
    for (cJSON *member = object->child; member; member = member->next)
        if (!put_member(draft, object, member, g_array_index(lines, int, i++), error))
            return false;
    return true;
}

static bool put_source(Draft *draft, GError **error)
{
    g_autoptr(GArray) builtins = builtin_list();
    g_autofree const char **names = g_new0(const char *, builtins->len + 1);
    /* A file that bears a built-in's name is the user's own, and wins. */
    bool is_file = g_file_test(draft->source, G_FILE_TEST_IS_REGULAR);
    g_autofree char *name = value_name(draft->source);
    for (size_t i = 0; i < builtins->len && !is_file; i++) {
        const Builtin *builtin = &g_array_index(builtins, Builtin, i);
        names[i] = builtin->name;
        draft->is_builtin = strcmp(name, builtin->name) == 0;
        if (draft->is_builtin)
            return put_document(draft, builtin->text, error);
    }
    if (strcmp(draft->source, "-") != 0 && !g_file_test(draft->source, G_FILE_TEST_EXISTS)) {
        const char *nearest = text_nearest(name, names);
        g_autofree char *hint = nearest ? g_strdup_printf("did you mean \"%s\"?", nearest)
                                        : g_strdup("check the path, or see the `list` command");
        return bad_input(error, "there is no such file or built-in scenario; %s", hint);
    }
    g_autofree char *text = document_read(draft->source, error);
    return text && put_document(draft, text, error);
}

Draft *draft_load(const char *source, GError **error)
{
    g_autoptr(Draft) draft = g_new0(Draft, 1);
    draft->source = g_strdup(source);
    draft->random_seed = g_random_int(); /* below 2^32, so that it is short to type */
    draft->settings = g_new0(Setting, key_total);
    draft->added_faults = cJSON_CreateArray();
    draft->added_expectations = cJSON_CreateArray();
    draft->measured_times =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)measured_unref);
    if (source && !put_source(draft, error)) {
        g_prefix_error(error, "%s: ", source);
        return NULL;
    }
    return g_steal_pointer(&draft);
}

Draft *draft_load_builtin(const char *name, GError **error)
{
    g_autoptr(GArray) builtins = builtin_list();
    list_each(const Builtin, builtin, builtins) {
        if (strcmp(name, builtin->name) != 0)
            continue;
        g_autoptr(Draft) draft = draft_load(NULL, NULL);
        draft->source = g_strdup(name);
        draft->is_builtin = true;
        return put_document(draft, builtin->text, error) ? g_steal_pointer(&draft) : NULL;
    }
    error_set(error, EXIT_BAD_INPUT, "\"%s\" is not a built-in scenario; see the `list` command",
              name);
    return NULL;
}

/* An option's text as the value that a file would give. Lists and objects may be JSON. */
static cJSON *option_value(const char *option, const char *text, bool may_be_json, GError **error)
{
    cJSON *value = NULL;
    if (!g_utf8_validate(text, -1, NULL))
        error_set(error, EXIT_BAD_INPUT, "the text is not UTF-8; set the terminal to UTF-8");
    else if (may_be_json && (text[0] == '[' || text[0] == '{'))
        value = document_parse(text, NULL, error);
    else
        value = cJSON_CreateString(text);
    if (!value)
        g_prefix_error(error, "%s: ", option);
    return value;
}

bool draft_set(Draft *draft, const char *key, const char *value, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(key), "-", '_');
    if (strcmp(name, "fault") == 0)
        return draft_add_fault(draft, value, error);
    if (strcmp(name, "expect") == 0)
        return draft_add_expectation(draft, value, error);
    const Key *row = key_find(name, error);
    if (!row)
        return false;
    Label place = label_printf("--%s", key_option(row).text);
    g_autofree char *text = g_strdup(value);
    g_autoptr(cJSON) json = option_value(place.text, text, row->type != &key_text, error);
    return json && put(draft, row, (Setting){json, 0, text}, ".", error);
}

bool draft_add_fault(Draft *draft, const char *text, GError **error)
{
    g_autoptr(cJSON) value = option_value("--fault", text, true, error);
    Fault trial;
    if (!value)
        return false;
    if (!fault_from_json(value, &trial, error)) {
        g_prefix_error(error, "--fault %s: ", text);
        return false;
    }
    cJSON_AddItemToArray(draft->added_faults, g_steal_pointer(&value));
    return true;
}

void draft_forget_faults(Draft *draft)
{
    cJSON_Delete(draft->added_faults);
    draft->added_faults = cJSON_CreateArray();
}

bool draft_add_expectation(Draft *draft, const char *text, GError **error)
{
    g_autoptr(cJSON) value = option_value("--expect", text, false, error);
    if (!value)
        return false;
    const Key *key = key_find("expect", NULL);
    const cJSON *earlier = draft->settings[key - keys].value;
    /* The first --expect replaces the scenario's own; the others join it. */
    g_autoptr(cJSON) expect =
        draft->added_expectations->child ? cJSON_Duplicate(earlier, true) : cJSON_CreateObject();
    if (!expect_add_text(expect, text, error)) {
        g_prefix_error(error, "--expect: ");
        return false;
    }
    cJSON_AddItemToArray(draft->added_expectations, g_steal_pointer(&value));
    return put(draft, key, (Setting){expect, 0, NULL}, ".", error);
}

void draft_use_own_update(Draft *draft, const OwnUpdate *own)
{
    draft->own_update = own;
    draft_set(draft, "update", update_names[UPDATE_OWN], NULL);
}

void draft_use_own_lock(Draft *draft, const OwnLock *own)
{
    draft->own_lock = own;
    draft_set(draft, "lock", OWN_LOCK_NAME, NULL);
}

void draft_list_files(const Draft *draft, GPtrArray *paths)
{
    if (draft->source && !draft->is_builtin)
        g_ptr_array_add(paths, g_strdup(draft->source));
    for (size_t i = 0; draft->own_lock && i < OWN_SCRIPT_COUNT; i++)
        if (draft->own_lock->scripts[i].text)
            g_ptr_array_add(paths, g_strdup(draft->own_lock->scripts[i].path));
    if (draft->own_update) {
        g_ptr_array_add(paths, g_strdup(draft->own_update->script.path));
        g_ptr_array_add(paths, g_strdup(draft->own_update->calls_path));
    }
    if (draft->own_lock && draft->own_lock->calls_path)
        g_ptr_array_add(paths, g_strdup(draft->own_lock->calls_path));
    for (size_t i = 0; i < key_total; i++) {
        const char *file = setting_file(&keys[i], draft->settings[i].value);
        if (file)
            g_ptr_array_add(paths, g_strdup(file));
    }
}

void draft_locate(const Draft *draft, GError **error)
{
    if (!error || !*error || (*error)->code != EXIT_BAD_INPUT || draft->is_builtin)
        return;
    g_autofree char *word = g_strndup((*error)->message, strcspn((*error)->message, ": "));
    bool is_fault = strcmp(word, "fault") == 0 && !draft->added_faults->child;
    const Key *key = key_find(is_fault ? "faults" : word, NULL);
    if (key && draft->settings[key - keys].line)
        g_prefix_error(error, "%s: line %d: ", draft->source, draft->settings[key - keys].line);
}
