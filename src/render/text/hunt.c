/* The report of `hunt`: the smallest sale that breaks, step by step, or what was tried in vain. */
#include "render/text/sections.h"

static void draw_sale(Page *page, const Report *report, cJSON *scenario)
{
    Report sale = *report;
    sale.scenario = scenario;
    sale.seed = key_number(scenario, "seed");
    draw_setting(page, &sale);
}

static void draw_find(Page *page, const Report *report)
{
    const Hunt *hunt = report->hunt;
    Verdict verdict = report->story->outcome.verdict;
    page_heading(page, TINT_BAD, "FOUND after %s: %s", counted(hunt->sales_tried, "sale").text,
                 hunt->blame == BLAME_EXPECTATION ? "a sale that fails the expectation"
                 : hunt->blame == BLAME_UPDATE    ? "a CORRUPT sale that is not the lock's fault"
                 : verdict == VERDICT_STUCK       ? "the lock gets STUCK"
                                                  : "the lock lets the sale go CORRUPT");
    draw_sale(page, report, report->scenario);
    page_gap(page);
    for (guint i = 0; i < hunt->steps->len; i++)
        page_item(page, label_printf("%u.", i + 1).text, TINT_BOLD, "%s",
                  (const char *)hunt->steps->pdata[i]);
    draw_timeline(page, report->story);
    page_gap(page);
    draw_checks(page, report);
}

static void draw_nothing(Page *page, const Report *report)
{
    const Hunt *hunt = report->hunt;
    page_heading(page, TINT_GOOD, "NOTHING FOUND in %s", counted(hunt->sales_tried, "sale").text);
    draw_sale(page, report, hunt->searched);
    g_autoptr(GString) hazards = g_string_new(NULL);
    for (guint i = 0; i < hunt->hazards->len; i++)
        g_string_append_printf(hazards, "%s%s", i ? ", " : "", (char *)hunt->hazards->pdata[i]);
    page_gap(page);
    page_paragraph(page, TINT_PLAIN, "Hazards tried: %s.", hazards->len ? hazards->str : "none");
    page_paragraph(page, TINT_PLAIN,
                   "This is no proof: it covers only those sales, most of them small, on a model "
                   "of Redis.");
}

static void draw_no_answer(Page *page, const Report *report)
{
    page_heading(page, TINT_WARNING, "NO ANSWER: the hunt was cut short after %s",
                 counted(report->hunt->sales_tried, "sale").text);
    draw_sale(page, report, report->hunt->searched);
}

void draw_hunt(Page *page, const Report *report)
{
    if (report->story)
        draw_find(page, report);
    else if (report->cut_short)
        draw_no_answer(page, report);
    else
        draw_nothing(page, report);
    draw_closing(page, report);
}
