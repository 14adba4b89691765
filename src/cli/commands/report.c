#include "cli/command.h"
#include "cli/outputs.h"
#include "history/migrate.h"

static bool check_forms(const Request *request, const Report *report, GError **error)
{
    bool has_tables = report->kind != REPORT_HUNT;
    for (size_t i = 0; i < request->given->len && !has_tables; i++) {
        const Option *option = g_array_index(request->given, Given, i).option;
        if (option->set == OPTIONS_TABLES)
            return bad_input(
                error, "--%s is only for the reports of run, compare, tune and audit; leave it out",
                option->name);
    }
    return true;
}

static bool show_again(Request *request, GError **error)
{
    const char *path = request->operands[0];
    g_ptr_array_add(request->inputs, g_strdup(path));
    g_autoptr(Report) report = report_load(path, error);
    if (!report || !check_forms(request, report, error))
        return false;
    if (!report_migrate(report, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autoptr(Outputs) outputs = outputs_plan(request, false, error);
    return outputs && outputs_write(outputs, report, error);
}

// clang-format off
const Subcommand command_report = {
    .name = "report",
    .operands = "FILE.json",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "show a saved report again, in any form",
    .about = "Shows a saved JSON report as its command showed it, and writes it in any other form. "
             "It runs nothing, and exits with 0 whatever the verdict.",
    .examples = {
        {"report.json", "show a saved report again"},
        {"report.json --markdown -", "print it as a table to paste"},
    },
    .sets = OPTIONS_REPORT | OPTIONS_TABLES,
    .perform = show_again,
};
// clang-format on
