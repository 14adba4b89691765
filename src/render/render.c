#include "render/text/sections.h"

static void (*const draw_kind[])(Writer *out, const Report *report) = {
    [REPORT_RUN] = draw_run,   [REPORT_COMPARE] = draw_compare, [REPORT_TUNE] = draw_tune,
    [REPORT_HUNT] = draw_hunt, [REPORT_AUDIT] = draw_audit,
};

static char *draw_report(const Report *report, Style style, bool is_markdown, Cut cut)
{
    Writer out = {g_string_new(NULL), style, is_markdown, cut};
    draw_kind[report->kind](&out, report);
    if (g_str_has_suffix(out.text->str, "\n\n"))
        g_string_truncate(out.text, out.text->len - 1);
    return g_string_free(out.text, FALSE);
}

/* It must leave a line for the name of the saved report. */
static bool fits(const char *text, Style style)
{
    int lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return style.height == 0 || lines < style.height;
}

char *render_text(const Report *report, Style style)
{
    for (Cut cut = CUT_NOTHING; cut < CUT_COUNT; cut++) {
        g_autofree char *text = draw_report(report, style, false, cut);
        if (fits(text, style))
            return g_steal_pointer(&text);
    }
    /* A long table scrolls anyway, and is easier to read with its gaps. */
    return draw_report(report, style, false, CUT_LISTS);
}

char *render_markdown(const Report *report)
{
    return draw_report(report, (Style){.width = 80}, true, CUT_NOTHING);
}

char *render_hold_times(const Report *report)
{
    GString *text = g_string_new("hold_ms\n");
    const cJSON *times = cJSON_GetObjectItem(report->shop, "hold_ms");
    for (const cJSON *time = times ? times->child : NULL; time; time = time->next)
        g_string_append_printf(text, "%.3f\n", time->valuedouble);
    return g_string_free(text, FALSE);
}
