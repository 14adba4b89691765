/* The report of `hunt`: the smallest sale that breaks, step by step, or what was tried. */
#include "render/text/sections.h"

#include "result/outline.h"

static void draw_sale(Writer *out, const Report *report, cJSON *scenario)
{
    Report sale = *report;
    sale.scenario = scenario;
    sale.seed = key_number(scenario, "seed");
    draw_setting(out, &sale);
}

static void draw_sentences(Writer *out, const GPtrArray *sentences, guint count)
{
    for (guint i = 0; i < count; i++)
        write_item(out, label_printf("%u.", i + 1).text, TINT_BOLD, "%s",
                   (const char *)sentences->pdata[i]);
}

/* The find's first `events` sentences, or a shorter outline if the screen needs it. */
static void draw_steps(Writer *out, const Report *report, guint events)
{
    g_autoptr(GPtrArray) fewer = g_ptr_array_new_with_free_func(g_free);
    if (out->cut >= CUT_LISTS)
        story_outline(report->story, out->cut >= CUT_STORY ? OUTLINE_BARE : OUTLINE_BRIEF, fewer);
    if (fewer->len == 0 || fewer->len >= events) {
        draw_sentences(out, report->hunt->steps, events);
        return;
    }
    draw_sentences(out, fewer, fewer->len);
    write_paragraph(out, TINT_FAINT, "These are the main steps; --html shows all.");
}

static void draw_find(Writer *out, const Report *report)
{
    const Hunt *hunt = report->hunt;
    Verdict verdict = report->story->outcome.verdict;
    const char *cause = report->story->cause;
    write_heading(out, TINT_BAD, "FOUND after %s: %s", counted(hunt->sales_tried, "sale").text,
                  hunt->blame == BLAME_EXPECTATION ? "a sale that fails --expect"
                  : hunt->blame == BLAME_UPDATE    ? "a CORRUPT sale, caused by the update"
                  : verdict == VERDICT_STUCK       ? "the lock gets STUCK"
                                                   : "the lock fails, and the sale is CORRUPT");
    /* The steps end with the cause and any remark on it, which are the answer. */
    guint events = hunt->steps->len;
    if (cause && !g_ptr_array_find_with_equal_func(hunt->steps, cause, g_str_equal, &events))
        write_paragraph(out, TINT_PLAIN, "%s", cause);
    for (guint i = events; i < hunt->steps->len; i++)
        write_paragraph(out, TINT_PLAIN, "%s", (const char *)hunt->steps->pdata[i]);
    draw_why_no_answer(out, report);
    draw_checks(out, report);
    write_gap(out);
    draw_steps(out, report, events);
    if (out->cut < CUT_EXTRAS)
        draw_timeline(out, report->story);
    draw_sale(out, report, report->scenario);
}

/* Those that only a sale with products, quantities or resends has. */
static void draw_order_bounds(Writer *out, const Bounds *bounds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct {
        const char *key;
        int64_t most, usual;
    } limits[] = {{"products", bounds->products, 1},
                  {"cart", bounds->cart, 1},
                  {"quantity", bounds->quantity, 1},
                  {"segments", bounds->segments, 1},
                  {"resends", bounds->resends, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].most > limits[i].usual)
            g_string_append_printf(text, ", %s %s", limits[i].key, count_text(limits[i].most).text);
    if (bounds->products)
        write_paragraph(out, TINT_PLAIN, "Their limits: stock %s%s.",
                        count_text(bounds->stock).text, text->str);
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
    if (hunt->schedules_tried > 0)
        draw_order_bounds(out, bounds);
    if (hunt->schedules_tried > 0 && random_sales > 0)
        write_paragraph(out, TINT_PLAIN, "Then tried %s.",
                        counted(random_sales, "random sale").text);
}

static void draw_nothing(Writer *out, const Report *report)
{
    const Hunt *hunt = report->hunt;
    write_heading(out, hunt->is_complete ? TINT_GOOD : TINT_WARNING, "NOTHING FOUND in %s",
                  counted(hunt->sales_tried, "sale").text);
    draw_why_no_answer(out, report);
    g_autoptr(GString) hazards = g_string_new(NULL);
    for (guint i = 0; i < hunt->hazards->len; i++)
        g_string_append_printf(hazards, "%s%s", i ? ", " : "", (char *)hunt->hazards->pdata[i]);
    draw_coverage(out, hunt);
    write_paragraph(out, TINT_PLAIN, "Hazards %s: %s.", hunt->is_complete ? "tried" : "allowed",
                    hazards->len ? hazards->str : "none");
    write_paragraph(
        out, TINT_PLAIN, "This proves nothing about %s. The sales ran on a model of Redis.",
        hunt->is_complete ? "larger sales, or more faults" : "the sales that were not tried");
    draw_sale(out, report, hunt->searched);
}

static void draw_no_answer(Writer *out, const Report *report)
{
    write_heading(out, TINT_WARNING, "NO ANSWER: the hunt stopped early after %s",
                  counted(report->hunt->sales_tried, "sale").text);
    draw_reason(out, report);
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
