/* The report of `hunt`: the smallest sale that breaks, step by step, or what was tried in vain. */
#include "render/text/sections.h"

static void draw_sale(Writer *out, const Report *report, cJSON *scenario)
{
    Report sale = *report;
    sale.scenario = scenario;
    sale.seed = key_number(scenario, "seed");
    draw_setting(out, &sale);
}

static void draw_find(Writer *out, const Report *report)
{
    const Hunt *hunt = report->hunt;
    Verdict verdict = report->story->outcome.verdict;
    write_heading(out, TINT_BAD, "FOUND after %s: %s", counted(hunt->sales_tried, "sale").text,
                  hunt->blame == BLAME_EXPECTATION ? "a sale that fails the expectation"
                  : hunt->blame == BLAME_UPDATE    ? "a CORRUPT sale that is not the lock's fault"
                  : verdict == VERDICT_STUCK       ? "the lock gets STUCK"
                                                   : "the lock lets the sale go CORRUPT");
    draw_sale(out, report, report->scenario);
    write_gap(out);
    for (guint i = 0; i < hunt->steps->len; i++)
        write_item(out, label_printf("%u.", i + 1).text, TINT_BOLD, "%s",
                   (const char *)hunt->steps->pdata[i]);
    draw_timeline(out, report->story);
    write_gap(out);
    draw_checks(out, report);
}

static void draw_coverage(Writer *out, const Hunt *hunt)
{
    const Bounds *bounds = &hunt->bounds;
    int64_t random_sales = hunt->sales_tried - hunt->schedules_tried;
    if (hunt->schedules_tried > 0)
        write_paragraph(
            out, TINT_PLAIN, "Tried %s %s of %s and %s%s.", hunt->is_complete ? "all" : "only",
            counted(hunt->schedules_tried, "schedule").text, counted(bounds->buyers, "buyer").text,
            counted(bounds->faults, "fault").text,
            hunt->is_complete ? "" : ", so the search is not complete");
    if (hunt->schedules_tried > 0 && random_sales > 0)
        write_paragraph(out, TINT_PLAIN, "Then tried %s.",
                        counted(random_sales, "random sale").text);
}

static void draw_nothing(Writer *out, const Report *report)
{
    const Hunt *hunt = report->hunt;
    write_heading(out, hunt->is_complete ? TINT_GOOD : TINT_WARNING, "NOTHING FOUND in %s",
                  counted(hunt->sales_tried, "sale").text);
    draw_sale(out, report, hunt->searched);
    g_autoptr(GString) hazards = g_string_new(NULL);
    for (guint i = 0; i < hunt->hazards->len; i++)
        g_string_append_printf(hazards, "%s%s", i ? ", " : "", (char *)hunt->hazards->pdata[i]);
    write_gap(out);
    draw_coverage(out, hunt);
    write_paragraph(out, TINT_PLAIN, "Hazards tried: %s.", hazards->len ? hazards->str : "none");
    write_paragraph(out, TINT_PLAIN, "This is no proof for %s, or beyond our model of Redis.",
                    hunt->is_complete ? "more buyers or faults" : "the sales that were not tried");
}

static void draw_no_answer(Writer *out, const Report *report)
{
    write_heading(out, TINT_WARNING, "NO ANSWER: the hunt was cut short after %s",
                  counted(report->hunt->sales_tried, "sale").text);
    draw_sale(out, report, report->hunt->searched);
}

void draw_hunt(Writer *out, const Report *report)
{
    if (report->story)
        draw_find(out, report);
    else if (report->cut_short)
        draw_no_answer(out, report);
    else
        draw_nothing(out, report);
    draw_closing(out, report);
}
