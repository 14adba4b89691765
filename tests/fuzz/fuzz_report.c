/* A saved report, through every renderer. */
#include "support.h"

#include "history/migrate.h"
#include "render/render.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return mutate_json(data, size, most, seed);
}

static void check_stays_text(char *output)
{
    g_assert(g_utf8_validate(output, -1, NULL));
    g_assert(!strchr(output, '\033'));
    g_free(output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_set_prgname("flashlock");
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = report_load(file_of(data, size), &error);
    if (!check_answer(report, &error))
        return 0;
    if (!report_migrate(report, NULL))
        return 0;
    check_stays_text(render_text(report, (Style){.width = 80}));
    g_free(render_text(report, (Style){true, true, 40 + (int)(size % 160), 30}));
    check_stays_text(render_html(report));
    check_stays_text(report_to_json(report));
    if (report->kind == REPORT_RUN || report->kind == REPORT_COMPARE) {
        check_stays_text(render_junit(report));
        check_stays_text(render_markdown(report));
    }
    return 0;
}
