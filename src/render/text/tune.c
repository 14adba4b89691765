/* The report of `tune`: the answer, and what each TTL risks and costs. A terminal gets a summary.
 */
#include "render/text/sections.h"

#include <math.h>

static Tint headline_tint(const Tuning *tuning)
{
    if (tuning->check == CHECK_TOO_SHORT || tuning->found == TUNE_NO_TTL_HELPS)
        return TINT_BAD;
    return tuning->found == TUNE_ANSWERED && tuning->check != CHECK_UNKNOWN ? TINT_GOOD
                                                                            : TINT_WARNING;
}

/* Chances far below the risk that was asked for are all shown alike. */
static double least_shown(const Tuning *tuning)
{
    return MIN(1e-6, tuning->risk / 100);
}

static Label chance_words(const Tuning *tuning, double chance)
{
    if (chance > 0 && chance < least_shown(tuning))
        return label_printf("<%s", percent_text(least_shown(tuning)).text);
    return percent_text(chance);
}

static Label range_words(const Tuning *tuning, const double range[2])
{
    if (range[1] < least_shown(tuning) || range[0] == range[1])
        return chance_words(tuning, range[1]);
    if (range[0] < least_shown(tuning))
        return range[1] == 1 ? label_printf("unknown")
                             : label_printf("up to %s", percent_text(range[1]).text);
    return label_printf("%s to %s", percent_text(range[0]).text, percent_text(range[1]).text);
}

static void time_cell(Table *table, Micros time)
{
    table_cell(table, TINT_PLAIN, time == NEVER ? "-" : duration_words(time).text);
}

static void chance_columns(Table *table)
{
    table_column(table, "overrun", ALIGN_RIGHT);
    table_column(table, "corrupt", ALIGN_RIGHT);
}

static void chance_cells(Table *table, const Tuning *tuning, const Chances *chances)
{
    if (chances->overrun_at_most > 0)
        table_cell(table, chances->overrun_at_most > tuning->risk ? TINT_PLAIN : TINT_GOOD,
                   range_words(tuning, (double[]){0, chances->overrun_at_most}).text);
    else if (chances->is_beyond_data)
        table_cell(table, TINT_FAINT, "unknown");
    else
        table_cell(table, chances->overrun > tuning->risk ? TINT_BAD : TINT_GOOD,
                   chance_words(tuning, chances->overrun).text);
    table_cell(table, chances->corrupt_range[0] > tuning->risk ? TINT_BAD : TINT_PLAIN,
               range_words(tuning, chances->corrupt_range).text);
}

/* The names of a TTL; empty if it has none. */
static char *marks_at(const Tuning *tuning, Micros ttl)
{
    static const char *const names[TTL_MARK_COUNT] = {
        [TTL_P99] = "p99 of the work", [TTL_PRESENT] = "current", [TTL_CHECKED] = "checked",
        [TTL_SHORTEST] = "shortest",   [TTL_ROUND] = "advised",
    };
    GString *text = g_string_new(NULL);
    for (int mark = 0; mark < TTL_MARK_COUNT; mark++)
        if (tuning->marks[mark] == ttl)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", names[mark]);
    return g_string_free(text, FALSE);
}

static void add_slower_rows(Table *table, const Tuning *tuning)
{
    list_each(const SaleAtTtl, sale, tuning->sales_at_ttl) {
        if (!sale->has_lock || sale->slower == 1 || sale->chances.is_beyond_data ||
            sale->chances.overrun == 0)
            continue;
        time_cell(table, tuning->sales_ttl);
        chance_cells(table, tuning, &sale->chances);
        table_cell(table, TINT_PLAIN, "");
        table_cell(table, TINT_FAINT,
                   label_printf("with work %sx slower", count_text(sale->slower).text).text);
    }
}

static void draw_curve(Writer *out, const Tuning *tuning)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "TTL", ALIGN_RIGHT);
    chance_columns(table);
    table_column(table, "crash stall", ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    list_each(const CurvePoint, point, tuning->curve) {
        g_autofree char *marks = marks_at(tuning, point->ttl);
        if (!*marks && !out->is_markdown)
            continue;
        time_cell(table, point->ttl);
        chance_cells(table, tuning, &point->chances);
        time_cell(table, point->crash_stall);
        table_cell(table, TINT_BOLD, marks);
    }
    if (!out->is_markdown)
        add_slower_rows(table, tuning);
    write_gap(out);
    table_draw(table, out);
    write_paragraph(out, TINT_FAINT, "Chances for one sale; a range is a 95%% interval.%s%s",
                    tuning->pause ? " Overrun assumes that every hold pauses." : "",
                    out->is_markdown ? "" : " --html shows more.");
}

static void draw_sales(Writer *out, const Report *report)
{
    const Tuning *tuning = report->tuning;
    g_autoptr(Table) table = table_new(2);
    table_column(table, "work", ALIGN_LEFT);
    table_column(table, "lock", ALIGN_LEFT);
    static const char *const headings[] = {"sell-out", "p99 wait", "gave up", "unsold"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], ALIGN_RIGHT);
    chance_columns(table);
    list_each(const SaleAtTtl, sale, tuning->sales_at_ttl) {
        table_cell(table, TINT_PLAIN, label_printf("%sx", count_text(sale->slower).text).text);
        table_cell(table, TINT_PLAIN,
                   sale->has_lock ? key_string(report->scenario, "lock") : "none, atomic update");
        time_cell(table, sale->sells_out ? sale->last_order : NEVER);
        time_cell(table, sale->wait_p99);
        table_cell(table, TINT_PLAIN, measure_mean_words(TOTAL_GAVE_UP, sale->gave_up).text);
        table_cell(table, TINT_PLAIN, measure_mean_words(TOTAL_UNSOLD, sale->unsold).text);
        chance_cells(table, tuning, &sale->chances);
    }
    write_gap(out);
    write_heading(out, TINT_BOLD, "The average sale with a TTL of %s, and with slower work",
                  duration_words(tuning->sales_ttl).text);
    table_draw(table, out);
}

void draw_tune(Writer *out, const Report *report)
{
    const Tuning *tuning = report->tuning;
    write_paragraph(out, headline_tint(tuning), "%s", tuning->headline);
    for (guint i = 0; i < tuning->explanation->len; i++)
        write_item(out, "-", TINT_FAINT, "%s", (const char *)tuning->explanation->pdata[i]);
    draw_why_no_answer(out, report);
    if (tuning->curve->len > 0)
        draw_curve(out, tuning);
    if (out->is_markdown && tuning->sales_at_ttl->len > 0)
        draw_sales(out, report);
    draw_setting(out, report);
    draw_closing(out, report);
}
