/* A capture of MONITOR, through the whole audit and into each form of its report. */
#include "support.h"

#include "render/render.h"
#include "study/audit/audit.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const locks[] = {"lock*", NULL}, *const stocks[] = {"stock*", NULL};
    AuditKeys named = {size % 3 ? NULL : locks, stocks};
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = study_audit_file(file_of(data, size), &named, &error);
    if (!check_answer(report, &error))
        return 0;
    const int64_t *totals = report->audit->figures.totals;
    g_assert(totals[AUDIT_OVERRUNS] + totals[AUDIT_LOST_LOCKS] + totals[AUDIT_UNRELEASED] <=
             totals[AUDIT_HOLDS]);
    g_assert(report->exit_code != EXIT_PASSED || (totals[AUDIT_HOLDS] && !totals[AUDIT_OVERRUNS]));
    g_free(render_text(report, (Style){.width = 80}));
    g_autofree char *json = report_to_json(report);
    G_GNUC_UNUSED g_autoptr(Report) again = report_load(file_of(json, strlen(json)), &error);
    g_assert_no_error(error);
    return 0;
}
