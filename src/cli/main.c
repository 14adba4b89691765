#include "cli/destination.h"
#include "cli/help.h"
#include "cli/message.h"

#include <signal.h>

static bool is_one_of(const char *word, const char *const *words)
{
    return word && g_strv_contains(words, word);
}

static bool show_help(const char *topic, bool is_brief, GError **error)
{
    const Subcommand *command = topic ? command_find(topic, error) : NULL;
    if (topic && !command)
        return false;
    g_autofree char *text = command ? help_of_command(command, is_brief) : help_of_program();
    return stream_write(stdout, text, error);
}

static bool perform(char **words, ExitCode *exit_code, GError **error)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    static const char *const version_words[] = {"--version", "-V", "version", NULL};
    if (!words[0]) {
        g_autofree char *text = help_of_program();
        *exit_code = EXIT_BAD_INPUT;
        return stream_write(stderr, text, error);
    }
    if (is_one_of(words[0], help_words))
        return show_help(is_one_of(words[1], help_words) ? NULL : words[1], false, error);
    if (is_one_of(words[0], version_words))
        return stream_write(stdout, "flashlock " FLASHLOCK_VERSION "\n", error);

    const Subcommand *command = command_find(words[0], error);
    g_autoptr(Request) request = command ? request_parse(command, words, error) : NULL;
    if (!request)
        return false;
    if (request_value(request, "help"))
        return show_help(command->name, !is_one_of("--help", (const char *const *)words), error);
    bool performed = command->perform(request, error);
    if (!performed && request->draft)
        draft_locate(request->draft, error);
    *exit_code = request->exit_code;
    return performed;
}

int main(int argc, char **argv)
{
    const char *launcher = g_getenv("FLASHLOCK_COMMAND");
    g_set_prgname(launcher && *launcher ? launcher : "flashlock");
    message_on_fatal_errors();
    /* A limit on file size is then a failed write, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);

    ExitCode exit_code = EXIT_PASSED;
    g_autoptr(GError) error = NULL;
    if (perform(argv + MIN(argc, 1), &exit_code, &error))
        return (int)exit_code;
    message_print(error);
    return error->code;
}
