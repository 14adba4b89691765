/* A command line, a word to a line, as far as the scenarios that it means. */
#include "support.h"

#include "cli/command.h"
#include "study/variants.h"

#include <string.h>

/* The fuzzer runs in an empty folder, so only a path, an @FILE or "-" can reach a file. */
static bool names_file(const Request *request, const char *line)
{
    const char *source = request->operands[0];
    return strchr(line, '@') || request_value(request, "lock-script") ||
           (source && (strpbrk(source, "/.") || strcmp(source, "-") == 0));
}

static void read_scenarios(Request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = request_draft(request, request->operands[0], &error);
    if (!check_answer(draft, &error))
        return;
    g_autoptr(GPtrArray) drafts = g_ptr_array_new();
    g_ptr_array_add(drafts, draft);
    g_auto(GStrv) varied = request_values(request, "vary");
    g_autoptr(GArray) variants = variants_new();
    Comparison comparison = {.drafts = drafts, .varied = varied};
    if (check_answer(variants_add_varied(variants, &comparison, &error), &error))
        check_scenario(g_array_index(variants, Variant, variants->len - 1).scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_set_prgname("flashlock");
    g_autofree char *line = g_strchomp(g_strndup((const char *)data, size));
    g_auto(GStrv) words = g_strsplit(line, "\n", -1);
    if (!words[0])
        return 0;
    g_autoptr(GError) error = NULL;
    const Subcommand *command = command_find(words[0], &error);
    if (!command) {
        check_answer(false, &error);
        return 0;
    }
    g_autoptr(Request) request = request_parse(command, words, &error);
    if (!check_answer(request, &error))
        return 0;
    int64_t runs = 1;
    check_answer(request_count(request, "runs", 1, INT32_MAX, &runs, &error), &error);
    if ((command->sets & OPTIONS_KEYS) && !names_file(request, line))
        read_scenarios(request);
    return 0;
}
