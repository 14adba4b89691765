/* Completion for bash and zsh, made from the tables of commands and options. */
#include "cli/command.h"
#include "cli/destination.h"
#include "scenario/builtin.h"
#include "scenario/value.h"

#include <string.h>

static const char *const shells[] = {"bash", "zsh", NULL};

static bool takes_file(const char *placeholder)
{
    return placeholder && (strstr(placeholder, "FILE") || strstr(placeholder, "DIR") ||
                           strstr(placeholder, "SCENARIO"));
}

/* The words, other than file names, that may be an operand of the command. */
static char *operand_words(const Subcommand *command)
{
    GString *words = g_string_new(NULL);
    g_autoptr(GArray) builtins = builtin_list();
    for (size_t i = 0; strstr(command->operands, "SCENARIO") && i < builtins->len; i++)
        value_append_word(words, g_array_index(builtins, Builtin, i).name);
    for (size_t i = 0; strstr(command->operands, "SHELL") && shells[i]; i++)
        value_append_word(words, shells[i]);
    return g_string_free(words, FALSE);
}

static char *choice_words(const Option *option)
{
    g_auto(GStrv) choices = option_choices(option);
    return choices ? g_strjoinv(" ", choices) : g_strdup("");
}

static void append_bash_command(GString *script, const Subcommand *command)
{
    g_autoptr(GArray) options = command_options(command);
    g_autoptr(GString) names = g_string_new(NULL);
    g_string_append_printf(script, "    %s)\n        case $previous in\n", command->name);
    list_each(const Option, option, options) {
        g_autofree char *choices = choice_words(option);
        value_append_word(names, label_printf("--%s", option->name).text);
        if (option->placeholder)
            g_string_append_printf(script, "        --%s) words='%s' files=%d ;;\n", option->name,
                                   choices, takes_file(option->placeholder));
    }
    g_autofree char *operands = operand_words(command);
    g_string_append_printf(script,
                           "        *) words='%s' files=%d\n"
                           "            [[ $word == -* ]] && words='%s' files=0 ;;\n"
                           "        esac ;;\n",
                           operands, takes_file(command->operands), names->str);
}

static void append_bash(GString *script)
{
    g_string_append(script, "_flashlock() {\n"
                            "    local word=$2 previous=$3 words='' files=0\n"
                            "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                            "    ((COMP_CWORD == 1)) && words='--help --version");
    for (size_t i = 0; commands[i]; i++)
        g_string_append_printf(script, " %s", commands[i]->name);
    g_string_append(script, "'\n    ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in\n");
    for (size_t i = 0; commands[i]; i++)
        append_bash_command(script, commands[i]);
    g_string_append(script, "    esac\n"
                            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\"\n"
                            "        ((files)) && compgen -f -- \"$word\")\n"
                            "}\n"
                            "complete -o filenames -F _flashlock flashlock\n");
}

static void append_zsh_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " \\\n        %s", quoted);
}

static void append_zsh_option(GString *script, const Option *option)
{
    g_autoptr(GString) help = g_string_new_len(option->help, (gssize)strcspn(option->help, ":;"));
    g_string_replace(help, "]", "\\]", 0);
    g_autoptr(GString) word = g_string_new(NULL);
    g_string_printf(word, "*--%s%s[%s]", option->name, option->placeholder ? "=" : "", help->str);
    g_autofree char *choices = choice_words(option);
    if (*choices)
        g_string_append_printf(word, ":%s:(%s)", option->placeholder, choices);
    else if (option->placeholder)
        g_string_append_printf(word, ":%s:%s", option->placeholder,
                               takes_file(option->placeholder) ? "_files" : " ");
    append_zsh_word(script, word->str);
}

static void append_zsh(GString *script)
{
    g_string_append(script, "#compdef flashlock\n\nif ((CURRENT == 2)); then\n"
                            "    local -a flashlock_commands=(");
    for (size_t i = 0; commands[i]; i++) {
        g_autofree char *word = g_strjoin(":", commands[i]->name, commands[i]->summary, NULL);
        append_zsh_word(script, word);
    }
    g_string_append(script, ")\n    _describe command flashlock_commands\n    return\nfi\n"
                            "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (size_t i = 0; commands[i]; i++) {
        g_autoptr(GArray) options = command_options(commands[i]);
        g_string_append_printf(script, "%s)\n    _arguments", commands[i]->name);
        list_each(Option, option, options)
            append_zsh_option(script, option);
        g_autofree char *operands = operand_words(commands[i]);
        g_autofree char *rest =
            g_strdup_printf("*:argument:{compadd -- %s%s}", operands,
                            takes_file(commands[i]->operands) ? "; _files" : "");
        append_zsh_word(script, rest);
        g_string_append(script, " ;;\n");
    }
    g_string_append(script, "esac\n");
}

static bool print_completion(Request *request, GError **error)
{
    static void (*const writers[])(GString *) = {append_bash, append_zsh};
    int shell = 0;
    if (!value_choice(request->operands[0], shells, "a supported shell", &shell, error))
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    writers[shell](script);
    return stream_write(stdout, script->str, error);
}

// clang-format off
const Subcommand command_completion = {
    .name = "completion",
    .operands = "SHELL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print a completion script for bash or zsh",
    .about = "Prints a script that completes commands, options and names. SHELL is bash or zsh. "
             "An installed flashlock has both scripts in place already.",
    .examples = {
        {"bash >> ~/.bash_completion", "complete in bash"},
        {"zsh > ~/.zfunc/_flashlock", "complete in zsh, if ~/.zfunc is on its fpath"},
    },
    .perform = print_completion,
};
// clang-format on
