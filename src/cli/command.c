#include "cli/command.h"

#include "scenario/builtin.h"
#include "scenario/value.h"

#include <string.h>

extern const Subcommand command_run;
extern const Subcommand command_compare;
extern const Subcommand command_tune;
extern const Subcommand command_hunt;
extern const Subcommand command_audit;
extern const Subcommand command_lab;
extern const Subcommand command_report;
extern const Subcommand command_list;
extern const Subcommand command_show;
extern const Subcommand command_schema;
extern const Subcommand command_completion;
extern const Subcommand command_manual;

// clang-format off
const Subcommand *const commands[] = {
    &command_run,
    &command_compare,
    &command_tune,
    &command_hunt,
    &command_audit,
    &command_lab,
    &command_report,
    &command_list,
    &command_show,
    &command_schema,
    &command_completion,
    &command_manual,
    NULL,
};
// clang-format on

static bool is_builtin(const char *name)
{
    g_autoptr(GArray) builtins = builtin_list();
    list_each(const Builtin, builtin, builtins)
        if (strcmp(name, builtin->name) == 0)
            return true;
    return false;
}

const Subcommand *command_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands)] = {NULL};
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        names[i] = commands[i]->name;
    }
    bool is_option = name[0] == '-';
    if (is_option)
        error_set(error, EXIT_BAD_INPUT, "the command comes first, as in `%s run %.*s ...`",
                  g_get_prgname(), (int)strcspn(name, "="), name);
    else if (is_builtin(name) || g_str_has_suffix(name, ".json"))
        error_set(error, EXIT_BAD_INPUT, "\"%s\" is not a command; did you mean `%s run %s`?", name,
                  g_get_prgname(), name);
    else
        value_unknown(name, names, "a command", error);
    return NULL;
}

GArray *command_options(const Subcommand *command)
{
    return options_gather(command->options, command->sets);
}
