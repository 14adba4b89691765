/* The man page, made from the same tables as the help. */
#include "cli/destination.h"
#include "cli/help.h"

/* One line of text, which roff will take for nothing else. */
static void append_text(GString *page, const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    g_string_append_printf(page, "\\&%s\n", line->str);
}

static void append_item(GString *page, const char *term, const char *text)
{
    g_string_append(page, ".TP\n.B\n");
    append_text(page, term);
    append_text(page, text);
}

static void append_options(GString *page, const GArray *options, bool are_keys)
{
    list_each(const Option, option, options) {
        g_autofree char *description = option_describe(option);
        if ((option->set == OPTIONS_KEYS) == are_keys && g_strcmp0(option->name, "help") != 0)
            append_item(page, option_synopsis(option).text, description);
    }
}

static void append_command(GString *page, const Subcommand *command)
{
    g_autoptr(GArray) options = command_options(command);
    g_string_append_printf(page, ".SS flashlock %s %s\n", command->name, command->operands);
    append_text(page, command->about);
    if (command->sets & OPTIONS_KEYS)
        append_text(page, "It takes every scenario key as an option.");
    append_options(page, options, false);
}

static void append_examples(GString *page, const Subcommand *command)
{
    for (const Example *example = command->examples; example->arguments; example++) {
        g_autofree char *line =
            g_strjoin(" ", "flashlock", command->name, example->arguments, NULL);
        append_item(page, line, example->purpose);
    }
}

static bool print_manual(G_GNUC_UNUSED Request *request, GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_append_printf(page,
                           ".TH FLASHLOCK 1 \"\" \"flashlock " FLASHLOCK_VERSION
                           "\" \"User Commands\"\n.nh\n.ad l\n"
                           ".SH NAME\nflashlock \\- %s\n"
                           ".SH SYNOPSIS\n.B flashlock\nCOMMAND [ARGUMENT...] [OPTION...]\n"
                           ".SH DESCRIPTION\n",
                           program_summary);
    append_text(page, program_about);
    g_string_append(page, ".SH COMMANDS\n");
    for (size_t i = 0; commands[i]; i++)
        append_command(page, commands[i]);

    g_string_append(page, ".SH SCENARIO KEYS\n");
    append_text(page, "A scenario file is one JSON object with these keys, spelled with _ for -. "
                      "A TIME has a unit: us, ms, s, m or h.");
    g_autoptr(GArray) key_options = options_gather(NULL, OPTIONS_KEYS);
    append_options(page, key_options, true);

    g_string_append(page, ".SH EXIT STATUS\n");
    for (size_t i = 0; i < G_N_ELEMENTS(exit_code_meanings); i++)
        append_item(page, integer_text((int64_t)i).text, exit_code_meanings[i]);
    g_string_append(page, ".SH EXAMPLES\n");
    for (size_t i = 0; commands[i]; i++)
        append_examples(page, commands[i]);
    return stream_write(stdout, page->str, error);
}

const Subcommand command_manual = {
    .name = "manual",
    .operands = "",
    .summary = "print the man page",
    .about = "Prints the man page, in roff.",
    .examples = {{"| man -l -", "read it without installing it"}},
    .perform = print_manual,
};
