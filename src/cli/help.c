#include "cli/help.h"

#include <string.h>

enum { WIDTH = 80, COMMAND_INDENT = 15, OPTION_INDENT = 23, EXIT_INDENT = 5 };
enum { COMMANDS_WITH_EXAMPLE = 2, BRIEF_EXAMPLES = 3 };

const char program_summary[] = "see whether a distributed lock really protects the stock";

const char program_about[] =
    "flashlock runs a flash sale, in which many buyers race for a few items under a distributed "
    "lock. It checks what happened, and says whether anything was oversold, and why. The real "
    "engine uses threads and real servers. The virtual engine runs thousands of sales a second, "
    "and a seed always gives the same sale.";

const char *const exit_code_meanings[] = {
    [EXIT_PASSED] = "the expectations were met; with none, every sale was safe",
    [EXIT_FAILED] = "an expectation failed; with none, a sale was corrupt, stuck or at risk",
    [EXIT_BAD_INPUT] = "bad usage or bad input; nothing was started",
    [EXIT_NO_ANSWER] = "no answer: a server failed, the job stopped early, or it tested nothing",
};

void help_append_row(GString *text, const char *label, size_t indent, const char *words)
{
    size_t column = *label ? strlen(label) + 2 : 0;
    g_string_append_printf(text, "%*s", (int)column, label);
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        size_t length = (size_t)g_utf8_strlen(*word, -1);
        bool is_first = word == list;
        if (is_first ? column > 0 && column >= indent : column + 1 + length > WIDTH) {
            g_string_append_c(text, '\n');
            column = 0;
        }
        size_t gap = is_first || column == 0 ? indent - column : 1;
        g_string_append_printf(text, "%*s%s", (int)gap, "", *word);
        column += gap + length;
    }
    g_string_append_c(text, '\n');
}

static void append_example(GString *text, const Subcommand *command, const Example *example)
{
    g_string_append_printf(text, "  %s %s%s%s\n", g_get_prgname(), command->name,
                           *example->arguments ? " " : "", example->arguments);
    help_append_row(text, "", 6, example->purpose);
}

char *help_of_program(void)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "flashlock: %s\nUsage: %s COMMAND [ARGUMENT...] [OPTION...]\n",
                           program_summary, g_get_prgname());
    g_string_append(text, "\nCommands:\n");
    for (size_t i = 0; commands[i]; i++)
        help_append_row(text, commands[i]->name, COMMAND_INDENT, commands[i]->summary);
    g_string_append(text, "\nExamples:\n");
    for (size_t i = 0; commands[i] && i < COMMANDS_WITH_EXAMPLE; i++)
        append_example(text, commands[i], &commands[i]->examples[0]);
    g_string_append(text, "\nExit codes:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(exit_code_meanings); i++)
        help_append_row(text, integer_text((int64_t)i).text, EXIT_INDENT, exit_code_meanings[i]);
    g_string_append_printf(text,
                           "\n`%s COMMAND -h` gives examples, and --help explains each option.\n",
                           g_get_prgname());
    return g_string_free(text, FALSE);
}

/* In brief, only their names. */
static void append_options(GString *text, const GArray *options, bool are_keys, bool is_brief)
{
    const char *heading =
        are_keys ? "\nScenario keys (a TIME has a unit: us, ms, s, m or h):\n" : "\nOptions:\n";
    g_autoptr(GString) names = g_string_new(NULL);
    list_each(const Option, option, options) {
        if ((option->set == OPTIONS_KEYS) != are_keys)
            continue;
        g_autofree char *description = option_describe(option);
        g_string_append(text, heading);
        heading = "";
        if (is_brief)
            g_string_append_printf(names, "%s--%s", names->len ? " " : "", option->name);
        else
            help_append_row(text, option_synopsis(option).text, OPTION_INDENT, description);
    }
    if (names->len)
        help_append_row(text, "", 2, names->str);
}

char *help_of_command(const Subcommand *command, bool is_brief)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Usage: %s %s %s%s[OPTION...]\n\n", g_get_prgname(), command->name,
                           command->operands, *command->operands ? " " : "");
    help_append_row(text, "", 0, command->about);
    g_string_append(text, "\nExamples:\n");
    for (size_t i = 0; command->examples[i].arguments && !(is_brief && i == BRIEF_EXAMPLES); i++)
        append_example(text, command, &command->examples[i]);
    g_autoptr(GArray) options = command_options(command);
    append_options(text, options, false, is_brief);
    append_options(text, options, true, is_brief);
    if (is_brief)
        g_string_append(text, "\n--help explains each option.\n");
    return g_string_free(text, FALSE);
}
