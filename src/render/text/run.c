/* The report of `run`: one sale told in full, or many summed up. */
#include "render/text/sections.h"

#include <string.h>

enum { FINDINGS_SHOWN = 3, MOST_ABREAST = 3, GUTTER = 2, BAR_WIDTH = 24 };

/* In the order shown. Those that count trouble are shown only if there was some. */
static const Measure shown_measures[] = {
    TOTAL_ORDERS,          TOTAL_UNITS_SOLD,       TOTAL_RETURNED_ORDERS, TOTAL_FINAL_STOCK,
    TOTAL_OVERSOLD,        TOTAL_REPEAT_ORDERS,    TOTAL_DEADLOCKS,       TOTAL_DUPLICATE_ITEMS,
    TOTAL_STOCK_DRIFT,     TOTAL_UNSOLD,           TOTAL_OVERRUNS,        TOTAL_OVERLAPS,
    TOTAL_FAILED_RELEASES, TOTAL_FOREIGN_RELEASES, TOTAL_REJECTED_WRITES, TOTAL_CANCELLED_ORDERS,
    TOTAL_GAVE_UP,         TOTAL_UNKNOWN_ORDERS,   TIMING_STALL_MAX,      TOTAL_DURATION,
    TIMING_WAIT_P99,       TOTAL_LOCK_ROUND_TRIPS,
};

/* What a sale, or the average sale, had of each measure. */
typedef struct {
    Verdict verdict;
    double values[MEASURE_COUNT];
} Figures;

/* A terminal leaves out what overselling implies, and the costs of a sale that went wrong. */
static bool is_detail(const Writer *out, const Figures *figures, Measure measure)
{
    if (measure == TOTAL_DUPLICATE_ITEMS || measure == TOTAL_STOCK_DRIFT)
        return figures->values[TOTAL_OVERSOLD] > 0;
    return (figures->verdict >= VERDICT_STUCK || out->cut >= CUT_EXTRAS) &&
           (measure == TOTAL_DURATION || measure == TIMING_WAIT_P99 ||
            measure == TOTAL_LOCK_ROUND_TRIPS);
}

static bool is_worth_showing(const Writer *out, const Figures *figures, Measure measure,
                             bool is_zero)
{
    if (!out->is_markdown && is_detail(out, figures, measure))
        return false;
    if (measure == TOTAL_UNITS_SOLD)
        return !is_zero && figures->values[measure] != figures->values[TOTAL_ORDERS];
    return !is_zero || measure == TOTAL_OVERSOLD ||
           (measure_tint(measure) == TINT_PLAIN && measure != TOTAL_RETURNED_ORDERS);
}

static bool shows_total(const Writer *out, const Outcome *outcome, Measure measure)
{
    Figures figures = {.verdict = outcome->verdict};
    for (Measure each = 0; each < MEASURE_COUNT; each++)
        figures.values[each] = (double)outcome->values[each];
    return is_worth_showing(out, &figures, measure, outcome->values[measure] == 0);
}

static Label total_words(const Outcome *outcome, Measure measure)
{
    return outcome_knows(outcome, measure) ? measure_words(measure, outcome->values[measure])
                                           : label_printf("unknown");
}

/* Whether the totals, so many to a line, fit the page; or a title would part from its value. */
static bool totals_fit(const Writer *out, const Outcome *outcome, int abreast)
{
    int titles[MOST_ABREAST] = {0}, values[MOST_ABREAST] = {0}, width = -GUTTER;
    for (size_t i = 0, shown = 0; i < G_N_ELEMENTS(shown_measures); i++) {
        Measure measure = shown_measures[i];
        if (!shows_total(out, outcome, measure))
            continue;
        size_t column = shown++ % (size_t)abreast;
        titles[column] = MAX(titles[column], display_width(measure_title(measure).text));
        values[column] = MAX(values[column], display_width(total_words(outcome, measure).text));
    }
    for (int column = 0; column < abreast; column++)
        width += titles[column] + values[column] + 2 * GUTTER;
    return width <= out->style.width;
}

static void draw_totals(Writer *out, const Outcome *outcome)
{
    g_autoptr(Table) table = table_new(0);
    int abreast = out->is_markdown ? 1 : MOST_ABREAST;
    while (abreast > 1 && !totals_fit(out, outcome, abreast))
        abreast--;
    for (int i = 0; i < abreast; i++) {
        table_column(table, out->is_markdown ? "total" : "", ALIGN_LEFT);
        table_column(table, out->is_markdown ? "value" : "", ALIGN_RIGHT);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shown_measures); i++) {
        Measure measure = shown_measures[i];
        int64_t value = outcome->values[measure];
        if (!shows_total(out, outcome, measure))
            continue;
        table_cell(table, TINT_FAINT, measure_title(measure).text);
        table_cell(table, value ? measure_tint(measure) : TINT_PLAIN,
                   total_words(outcome, measure).text);
    }
    table_end_row(table);
    write_gap(out);
    table_draw(table, out);
}

/* The first of each kind, unless the cause has already said it. */
static void draw_findings(Writer *out, const Story *story)
{
    bool is_told[FINDING_KIND_COUNT] = {0};
    int shown = 0;
    write_gap(out);
    for (guint i = 0; i < story->findings->len && shown < FINDINGS_SHOWN; i++) {
        const Finding *finding = &g_array_index(story->findings, Finding, i);
        bool is_in_cause = story->cause && strcasestr(story->cause, finding->text);
        if (!is_told[finding->kind] && !is_in_cause) {
            write_item(out, "-", TINT_FAINT, "%s", finding->text);
            shown++;
        }
        is_told[finding->kind] = true;
    }
    int64_t all = story->findings->len + story->findings_omitted;
    if (shown > 0 && all > shown + 1)
        draw_count_in_all(out, all, "finding");
}

/* With no expect, the only check is for a safe verdict, and the heading has answered it. */
static void draw_expected(Writer *out, const Report *report)
{
    const cJSON *expect = cJSON_GetObjectItem(report->scenario, "expect");
    if (out->is_markdown || (expect && expect->child))
        draw_checks(out, report);
}

static void draw_story(Writer *out, const Report *report)
{
    const Story *story = report->story;
    draw_verdict(out, story->outcome.verdict, "", verdict_words[story->outcome.verdict].meaning);
    if (story->cause)
        write_paragraph(out, TINT_PLAIN, "%s", story->cause);
    (story->outcome.verdict == VERDICT_INCONCLUSIVE ? draw_reason : draw_why_no_answer)(out,
                                                                                        report);
    draw_expected(out, report);
    draw_timeline(out, story);
    draw_totals(out, &story->outcome);
    /* Where the sale went wrong, the cause has told the findings that matter. */
    if (out->is_markdown || (story->outcome.verdict < VERDICT_AT_RISK && out->cut < CUT_LISTS))
        draw_findings(out, story);
}

static void share_cells(Table *table, Tint tint, double share, const double interval[2])
{
    table_cell(table, tint, percent_text(share).text);
    table_cell(
        table, TINT_FAINT,
        label_printf("%s to %s", percent_text(interval[0]).text, percent_text(interval[1]).text)
            .text);
}

static void draw_verdict_counts(Writer *out, const Summary *summary)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "verdict", ALIGN_LEFT);
    table_column(table, "sales", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    table_column(table, "95% interval", ALIGN_LEFT);
    table_column(table, "", ALIGN_LEFT);
    for (int verdict = VERDICT_COUNT - 1; verdict >= 0; verdict--) {
        int64_t sales = summary->verdicts[verdict];
        /* That no sale was corrupt is an answer too, and its interval says how sure a one. */
        if (sales == 0 && verdict != VERDICT_CORRUPT)
            continue;
        double share = verdict_share(summary, verdict), interval[2];
        share_interval(sales, summary->runs, interval);
        Tint tint = sales ? verdict_tint(verdict) : TINT_PLAIN;
        table_cell(table, tint, verdict_names[verdict]);
        table_cell(table, TINT_PLAIN, count_text(sales).text);
        share_cells(table, TINT_PLAIN, share, interval);
        g_autofree char *bar = g_strnfill((gsize)(share * BAR_WIDTH + 0.5), '#');
        table_cell(table, tint, out->is_markdown || out->style.width < 80 ? "" : bar);
    }
    write_gap(out);
    table_draw(table, out);
}

static void draw_spreads(Writer *out, const Summary *summary)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "in one sale", ALIGN_LEFT);
    table_column(table, "mean", ALIGN_RIGHT);
    table_column(table, "max", ALIGN_RIGHT);
    table_column(table, "sales with any", ALIGN_RIGHT);
    table_column(table, "95% interval", ALIGN_LEFT);
    Figures figures = {.verdict = summary->verdict};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        figures.values[measure] = summary->spreads[measure].mean;
    for (size_t i = 0; i < G_N_ELEMENTS(shown_measures); i++) {
        Measure measure = shown_measures[i];
        const Spread *spread = &summary->spreads[measure];
        if (!is_worth_showing(out, &figures, measure, spread->share == 0) || spread->bins->len == 0)
            continue;
        table_cell(table, TINT_PLAIN, measure_title(measure).text);
        table_cell(table, TINT_PLAIN, measure_mean_words(measure, spread->mean).text);
        table_cell(table, TINT_PLAIN, measure_words(measure, spread->max).text);
        if (measure_tint(measure) != TINT_PLAIN)
            share_cells(table, spread->share > 0 ? measure_tint(measure) : TINT_PLAIN,
                        spread->share, spread->share_ci95);
        table_end_row(table);
    }
    write_gap(out);
    table_draw(table, out);
}

static void draw_summary(Writer *out, const Report *report)
{
    const Summary *summary = report->summary;
    g_autofree char *extent =
        g_strdup_printf(" in %s of %s", count_text(summary->verdicts[summary->verdict]).text,
                        counted(summary->runs, "sale").text);
    if (summary->verdict == VERDICT_SAFE && (report->no_answer || report->cut_short))
        write_heading(out, TINT_WARNING, "NO ANSWER: safe%s, but %s", extent,
                      report->cut_short ? "the job stopped early" : "that is not enough");
    else
        draw_verdict(out, summary->verdict, extent, verdict_words[summary->verdict].meaning);
    (summary->verdict <= VERDICT_INCONCLUSIVE ? draw_reason : draw_why_no_answer)(out, report);
    draw_expected(out, report);
    draw_verdict_counts(out, summary);
    draw_spreads(out, summary);
}

void draw_run(Writer *out, const Report *report)
{
    if (report->story)
        draw_story(out, report);
    else
        draw_summary(out, report);
    draw_setting(out, report);
    draw_closing(out, report);
}
