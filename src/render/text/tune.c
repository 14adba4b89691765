/* The report of `tune`: the answer, the chart of what a TTL costs, and the sale at that TTL. */
#include "render/text/sections.h"

#include <math.h>

enum { CURVE_COLUMNS = 5 }; /* before the marks */

static Tint headline_tint(const Tuning *tuning)
{
    if (tuning->check == CHECK_TOO_SHORT || tuning->found == TUNE_NO_TTL_HELPS)
        return TINT_BAD;
    return tuning->found == TUNE_ANSWERED ? TINT_GOOD : TINT_WARNING;
}

/* Each tenfold fall in risk takes as much off the bar, down to a hundredth of the risk asked for.
 */
static char *bar_of(double risk, double asked)
{
    enum { LONGEST_BAR = 14 };
    double length =
        risk > 0 ? LONGEST_BAR * (1 - log(risk) / log(CLAMP(asked, 1e-12, 1) / 100)) : 0;
    GString *bar = g_string_new(NULL);
    for (int i = 0; i < length; i++)
        g_string_append(bar, "█");
    return g_string_free(bar, FALSE);
}

static Label share_words(double share)
{
    if (isnan(share))
        return label_printf("-");
    return share > 0 && share < 1e-6 ? label_printf("<0.0001%%") : percent_text(share);
}

static void time_cell(Table *table, Micros time)
{
    table_cell(table, TINT_PLAIN, time == NEVER ? "-" : duration_words(time).text);
}

static void share_cell(Table *table, double share, Tint tint)
{
    table_cell(table, share > 0 ? tint : TINT_FAINT, share_words(share).text);
}

/* "200 sales", or "180 to 200 sales" */
static Label range_of_sales(int64_t fewest, int64_t most)
{
    if (fewest >= most)
        return counted(most, "virtual sale");
    return label_printf("%s to %s", count_text(fewest).text, counted(most, "virtual sale").text);
}

/* A row; and one more, with only its name, for each further mark at the same TTL. */
static void add_point(Table *table, const Tuning *tuning, const CurvePoint *point)
{
    static const char *const names[TTL_MARK_COUNT] = {
        [TTL_P99] = "p99 rule",      [TTL_PRESENT] = "present",    [TTL_CHECKED] = "checked",
        [TTL_SHORTEST] = "shortest", [TTL_ROUND] = "round figure",
    };
    bool is_known = !point->is_beyond_data;
    g_autofree char *bar = bar_of(is_known ? point->risk : 0, tuning->risk);
    Tint tint = !is_known ? TINT_FAINT : point->risk > tuning->risk ? TINT_BAD : TINT_GOOD;
    time_cell(table, point->ttl);
    table_cell(table, tint, is_known ? share_words(point->risk).text : "unknown");
    table_cell(table, tint, bar);
    share_cell(table, is_known ? point->oversell_share : NAN, TINT_BAD);
    time_cell(table, point->crash_stall);
    for (int mark = 0, marked = 0; mark < TTL_MARK_COUNT; mark++) {
        if (tuning->marks[mark] != point->ttl)
            continue;
        for (int column = 0; marked && column < CURVE_COLUMNS; column++)
            table_cell(table, TINT_PLAIN, "");
        table_cell(table, TINT_BOLD, names[mark]);
        marked++;
    }
    table_end_row(table);
}

static void draw_curve(Writer *out, const Tuning *tuning)
{
    static const char *const headings[CURVE_COLUMNS] = {"TTL", "overrun", "(log scale)", "oversell",
                                                        "crash stall"};
    g_autoptr(Table) table = table_new(1);
    for (int i = 0; i < CURVE_COLUMNS; i++)
        table_column(table, headings[i], headings[i][0] == '(' ? ALIGN_LEFT : ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    int64_t fewest = INT64_MAX, most = 0;
    bool has_unknown = false;
    for (guint i = 0; i < tuning->curve->len; i++) {
        const CurvePoint *point = &g_array_index(tuning->curve, CurvePoint, i);
        add_point(table, tuning, point);
        fewest = point->sales ? MIN(fewest, point->sales) : fewest;
        most = MAX(most, point->sales);
        has_unknown |= point->is_beyond_data;
    }
    write_gap(out);
    write_heading(out, TINT_BOLD, "What a TTL costs");
    table_draw(table, out);
    write_paragraph(out, TINT_FAINT,
                    "The chances that a sale has an overrun%s and that it oversells (from %s at "
                    "each TTL), and how long a crashed holder stalls everyone.%s",
                    tuning->pause ? " (if any hold may be paused)" : "",
                    range_of_sales(fewest, most).text,
                    has_unknown ? " Unknown means that too few measured times are that long." : "");
}

static void draw_sales(Writer *out, const Report *report)
{
    const Tuning *tuning = report->tuning;
    g_autoptr(Table) table = table_new(2);
    table_column(table, "work", ALIGN_LEFT);
    table_column(table, "lock", ALIGN_LEFT);
    static const char *const headings[] = {"sell-out", "p99 wait", "gave up",
                                           "unsold",   "overrun",  "oversell"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], ALIGN_RIGHT);
    int64_t fewest = INT64_MAX, most = 0;
    for (guint i = 0; i < tuning->sales_at_ttl->len; i++) {
        const SaleAtTtl *sale = &g_array_index(tuning->sales_at_ttl, SaleAtTtl, i);
        table_cell(table, TINT_PLAIN, label_printf("%sx", count_text(sale->slower).text).text);
        table_cell(table, TINT_PLAIN,
                   sale->has_lock ? key_string(report->scenario, "lock") : "none");
        time_cell(table, sale->last_order);
        time_cell(table, sale->wait_p99);
        table_cell(table, TINT_PLAIN, measure_mean_words(TOTAL_GAVE_UP, sale->gave_up).text);
        table_cell(table, TINT_PLAIN, measure_mean_words(TOTAL_UNSOLD, sale->unsold).text);
        share_cell(table, sale->overrun_share, TINT_WARNING);
        share_cell(table, sale->oversell_share, TINT_BAD);
        fewest = MIN(fewest, sale->sales);
        most = MAX(most, sale->sales);
    }
    write_gap(out);
    write_heading(out, TINT_BOLD, "The sale at %s, and with work 2 and 5 times slower",
                  duration_words(tuning->sales_ttl).text);
    table_draw(table, out);
    write_paragraph(out, TINT_FAINT,
                    "Each row is the mean of %s. With no lock, the update is atomic.",
                    range_of_sales(fewest, most).text);
}

void draw_tune(Writer *out, const Report *report)
{
    const Tuning *tuning = report->tuning;
    draw_setting(out, report);
    write_gap(out);
    write_paragraph(out, headline_tint(tuning), "%s", tuning->headline);
    for (guint i = 0; i < tuning->explanation->len; i++)
        write_item(out, "-", TINT_FAINT, "%s", (const char *)tuning->explanation->pdata[i]);
    if (tuning->curve->len > 0)
        draw_curve(out, tuning);
    if (tuning->sales_at_ttl->len > 0)
        draw_sales(out, report);
    draw_closing(out, report);
}
