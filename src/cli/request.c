#include "cli/request.h"

#include "cli/command.h"
#include "scenario/value.h"
#include "study/own_lock.h"
#include "study/own_update.h"

#include <string.h>

static void given_clear(void *given)
{
    g_free(((Given *)given)->value);
}

void request_free(Request *request)
{
    if (!request)
        return;
    g_array_unref(request->given);
    g_array_unref(request->options);
    g_strfreev(request->operands);
    g_ptr_array_unref(request->inputs);
    g_clear_pointer(&request->own_lock, own_lock_free);
    g_clear_pointer(&request->own_update, own_update_free);
    draft_free(request->draft);
    g_free(request);
}

static bool has_type(const Option *option, const KeyType *type)
{
    return option->key && option->key->type == type;
}

static gboolean take(const char *typed, const char *value, void *data, GError **error)
{
    Request *request = data;
    const Option *option = options_find(request->options, typed[1] == '-' ? typed + 2 : "help");
    if (value && !has_type(option, &key_text) && (!*value || g_str_has_prefix(value, "--")))
        return bad_input(error, "%s has no value; write %s", typed, option_synopsis(option).text);
    Given given = {option, g_strdup(value ? value : "true")};
    g_array_append_val(request->given, given);
    return true;
}

/* Leaves in `words` what is not an option of the command. */
static bool take_options(Request *request, GStrv *words, GError **error)
{
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, request->options->len + 1);
    for (size_t i = 0; i < request->options->len; i++) {
        const Option *option = &g_array_index(request->options, Option, i);
        /* As file names, values pass unconverted, and so are UTF-8 whatever the locale says. */
        int flags = option->placeholder ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = strcmp(option->name, "help") == 0 ? 'h' : '\0',
            .flags = flags | (has_type(option, &key_truth) ? G_OPTION_FLAG_OPTIONAL_ARG : 0),
            .arg = G_OPTION_ARG_CALLBACK,
            .arg_data = G_GNUC_EXTENSION(void *) take};
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, request, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);

    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse_strv(context, words, &cause))
        return true;
    return bad_input(error, "%s; see `%s %s --help`", cause->message, g_get_prgname(),
                     request->command->name);
}

static bool refuse_option(const Request *request, const char *word, GError **error)
{
    /* What follows an = may be a password. */
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    const char *name = typed + strspn(typed, "-"), *command = request->command->name;
    for (size_t i = 0; commands[i] && !options_find(request->options, name); i++) {
        g_autoptr(GArray) options = command_options(commands[i]);
        if (options_find(options, name))
            return bad_input(error, "%s is an option of `%s`, not of `%s`; see `%s %s --help`",
                             typed, commands[i]->name, command, g_get_prgname(), command);
    }
    g_autofree const char **names = g_new0(const char *, request->options->len + 1);
    for (size_t i = 0; i < request->options->len; i++)
        names[i] = g_array_index(request->options, Option, i).name;
    const char *nearest = text_nearest(name, names);
    if (nearest)
        return bad_input(error, "unknown option %s; did you mean --%s?", typed, nearest);
    return bad_input(error, "unknown option %s; see `%s %s --help`", typed, g_get_prgname(),
                     command);
}

static bool take_operands(Request *request, char **words, GError **error)
{
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    bool options_ended = false;
    for (; *words; words++) {
        if (!options_ended && strcmp(*words, "--") == 0)
            options_ended = true;
        else if (!options_ended && **words == '-' && (*words)[1])
            return refuse_option(request, *words, error);
        else
            g_strv_builder_add(operands, *words);
    }
    request->operands = g_strv_builder_end(operands);
    return true;
}

static bool check_operands(const Request *request, GError **error)
{
    const Subcommand *command = request->command;
    size_t count = g_strv_length(request->operands);
    g_autofree char *usage =
        g_strchomp(g_strjoin(" ", g_get_prgname(), command->name, command->operands, NULL));
    if (count < command->least_operands)
        return bad_input(error, "an argument is missing; write `%s`", usage);
    if (count > command->most_operands)
        return bad_input(error,
                         "\"%s\" is one argument too many; write `%s`, with -- before an option's "
                         "name, and quotes around a value that has spaces",
                         request->operands[command->most_operands], usage);
    return true;
}

Request *request_parse(const Subcommand *command, char **words, GError **error)
{
    g_autoptr(Request) request = g_new0(Request, 1);
    request->command = command;
    request->options = command_options(command);
    request->given = list_new(sizeof(Given), given_clear);
    request->inputs = g_ptr_array_new_with_free_func(g_free);

    g_auto(GStrv) rest = g_strdupv(words);
    if (!take_options(request, &rest, error) || !take_operands(request, rest + 1, error))
        return NULL;
    if (!request_value(request, "help") && !check_operands(request, error))
        return NULL;
    return g_steal_pointer(&request);
}

static const char *variable_value(const Option *option)
{
    const char *value = option && option->variable ? g_getenv(option->variable) : NULL;
    return value && *value ? value : NULL;
}

const char *request_value(const Request *request, const char *name)
{
    const Option *option = options_find(request->options, name);
    for (size_t i = request->given->len; i > 0; i--)
        if (g_array_index(request->given, Given, i - 1).option == option)
            return g_array_index(request->given, Given, i - 1).value;
    return variable_value(option);
}

GStrv request_values(const Request *request, const char *name)
{
    const Option *option = options_find(request->options, name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool was_typed = false;
    list_each(const Given, given, request->given) {
        if (given->option == option) {
            g_strv_builder_add(builder, given->value);
            was_typed = true;
        }
    }
    const char *fallback = was_typed ? NULL : variable_value(option);
    g_auto(GStrv) words = g_strsplit_set(fallback ? fallback : "", " \t\r\n", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(builder, *word);
    g_auto(GStrv) values = g_strv_builder_end(builder);
    return values[0] ? g_steal_pointer(&values) : NULL;
}

bool blame_option(const char *name, GError **error)
{
    g_prefix_error(error, "--%s: ", name);
    return false;
}

bool request_has(const Request *request, const char *name)
{
    list_each(const Given, given, request->given)
        if (g_str_equal(given->option->name, name))
            return true;
    return false;
}

bool request_count(const Request *request, const char *name, int64_t least, int64_t most,
                   int64_t *count, GError **error)
{
    const char *text = request_value(request, name);
    return !text || value_count(text, least, most, count, error) || blame_option(name, error);
}

bool request_duration(const Request *request, const char *name, Micros least, Micros *duration,
                      GError **error)
{
    const char *text = request_value(request, name);
    return !text || value_duration(text, least, duration, error) || blame_option(name, error);
}

bool request_redis(const Request *request, const char **url, GError **error)
{
    *url = request_has(request, "redis") ? request_value(request, "redis") : NULL;
    return g_strcmp0(*url, "env") != 0 || (*url = g_getenv("FLASHLOCK_REDIS")) ||
           bad_input(error, "--redis env: FLASHLOCK_REDIS is not set");
}

static bool load_own_lock(Request *request, GError **error)
{
    const char *folder = request_value(request, "lock-script");
    const char *command = request_value(request, "lock-command");
    const char *name = request_value(request, "lock");
    const char *option = folder ? "--lock-script" : "--lock-command";
    if (request->own_lock || (!folder && !command))
        return true;
    if (folder && command)
        return bad_input(error, "--lock-script and --lock-command each name a lock; keep one");
    if (name && !names_own_lock(name))
        return bad_input(error,
                         "%s and --lock each name a lock; keep one, or see both with "
                         "`compare --vary lock=own,%s`",
                         option, name);
    request->own_lock =
        folder ? own_lock_from_scripts(folder, error) : own_lock_from_command(command, error);
    if (!request->own_lock)
        g_prefix_error(error, "%s: ", option);
    return request->own_lock != NULL;
}

static bool load_own_update(Request *request, GError **error)
{
    const char *folder = request_value(request, "update-script");
    const char *name = request_value(request, "update");
    if (request->own_update || !folder)
        return true;
    if (name && g_ascii_strcasecmp(name, update_names[UPDATE_OWN]) != 0)
        return bad_input(error,
                         "--update-script and --update each name an update; keep one, or see "
                         "both with `compare --vary update=own,%s`",
                         name);
    request->own_update = own_update_load(folder, error);
    return request->own_update || blame_option("update-script", error);
}

Draft *request_draft(Request *request, const char *source, GError **error)
{
    g_autoptr(Draft) draft = draft_load(source, error);
    if (!draft || !load_own_lock(request, error) || !load_own_update(request, error))
        return NULL;
    if (request->own_update)
        draft_use_own_update(draft, request->own_update);
    if (request->own_lock)
        draft_use_own_lock(draft, request->own_lock);
    /* Before the options too: a file that they set aside is still not ours to overwrite. */
    draft_list_files(draft, request->inputs);
    list_each(const Given, given, request->given)
        if (given->option->set == OPTIONS_KEYS &&
            !draft_set(draft, given->option->name, given->value, error))
            return NULL;
    draft_list_files(draft, request->inputs);
    return g_steal_pointer(&draft);
}

Scenario *request_scenario(Request *request, GError **error)
{
    draft_free(request->draft);
    request->draft = request_draft(request, request->operands[0], error);
    return request->draft ? draft_resolve(request->draft, error) : NULL;
}
