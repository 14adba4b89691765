/* The report of `compare`: a table with a row for each combination, or the grid. */
#include "render/text/sections.h"

#include "scenario/value.h"

#include <inttypes.h>

static const Row *row_at(const Report *report, guint index)
{
    return &g_array_index(report->rows, Row, index);
}

/* These totals get a column if any row has some, and there is room. */
static const Measure troubles[] = {TOTAL_GAVE_UP, TOTAL_OVERRUNS, TOTAL_REJECTED_WRITES,
                                   TOTAL_CANCELLED_ORDERS};

/* What tells the rows apart, and so which columns the table needs. */
typedef struct {
    const cJSON *first_key;
    bool has_scenario;
    bool has_lesser_verdicts; /* some row has sales that are neither safe nor of its worst kind */
    bool has_measure[MEASURE_COUNT];
} Layout;

static Layout layout_of(const Report *report)
{
    const Row *first = row_at(report, 0);
    Layout layout = {.first_key = first->vary ? first->vary->child : NULL};
    layout.has_scenario = rows_need_scenario(report->rows);
    for (guint i = 0; i < report->rows->len; i++) {
        const Summary *summary = row_at(report, i)->summary;
        for (Verdict verdict = VERDICT_SAFE + 1; summary && verdict < summary->verdict; verdict++)
            layout.has_lesser_verdicts |= summary->verdicts[verdict] > 0;
        for (Measure measure = 0; summary && measure < MEASURE_COUNT; measure++)
            layout.has_measure[measure] |= summary->spreads[measure].share > 0;
    }
    return layout;
}

static Table *table_for(const Layout *layout)
{
    guint keys = 2;
    for (const cJSON *key = layout->first_key; key; key = key->next)
        keys++;
    Table *table = table_new(keys);
    table_column(table, "", ALIGN_LEFT);
    table_column(table, "scenario", ALIGN_LEFT);
    for (const cJSON *key = layout->first_key; key; key = key->next)
        table_column(table, key->string, ALIGN_LEFT);
    table_column(table, "verdict", ALIGN_LEFT);
    table_optional_column(table, "safe");
    table_column(table, "oversold", ALIGN_RIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        table_optional_column(table, measure_title(troubles[i]).text);
    cost_columns(table);
    return table;
}

static void mark_cell(Table *table, const Row *row)
{
    ExitCode code = row->summary ? judge_exit_code(row->checks, row->summary) : EXIT_PASSED;
    if (code == EXIT_PASSED)
        table_cell(table, TINT_GOOD, row->checks ? "✓" : "");
    else if (code == EXIT_FAILED && row->checks)
        table_cell(table, TINT_BAD, "✗");
    else
        table_cell(table, TINT_WARNING, "?");
}

static void add_row(Table *table, const Layout *layout, const Row *row)
{
    mark_cell(table, row);
    table_cell(table, TINT_PLAIN, layout->has_scenario ? row->scenario : "");
    for (const cJSON *key = layout->first_key; key; key = key->next)
        table_cell(table, TINT_PLAIN, key_string(row->vary, key->string));
    const Summary *summary = row->summary;
    if (!summary) {
        table_cell(table, TINT_FAINT, "skipped");
        table_end_row(table);
        return;
    }
    Verdict verdict = row_verdict(row);
    table_cell(table, verdict_tint(verdict),
               verdict == summary->verdict ? worst_words(summary).text : verdict_names[verdict]);
    Label safe = percent_text(verdict_share(summary, VERDICT_SAFE));
    table_cell(table, TINT_PLAIN, layout->has_lesser_verdicts ? safe.text : "");
    mean_cell(table, summary, TOTAL_OVERSOLD, true);
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        mean_cell(table, summary, troubles[i], layout->has_measure[troubles[i]]);
    cost_cells(table, summary, layout->has_measure[TOTAL_UNSOLD]);
}

static void draw_rows(Writer *out, const Report *report)
{
    Layout layout = layout_of(report);
    g_autoptr(Table) table = table_for(&layout);
    for (guint i = 0; i < report->rows->len; i++)
        add_row(table, &layout, row_at(report, i));
    write_gap(out);
    table_draw(table, out);

    write_gap(out);
    for (guint i = 0; i < report->rows->len; i++) {
        g_autofree char *name = row_name(row_at(report, i), layout.has_scenario);
        if (row_at(report, i)->skipped)
            write_item(out, "-", TINT_FAINT, "Skipped %s: %s", name, row_at(report, i)->skipped);
    }
}

/* 0 for a row with nothing to see. With expectations, a row that met them has nothing. */
static int trouble_of(const Row *row)
{
    if (!row->summary)
        return 0;
    if (row->checks)
        return judge_exit_code(row->checks, row->summary) == EXIT_FAILED
                   ? 1 + (int)row->summary->verdict
                   : 0;
    return row->summary->verdict >= VERDICT_AT_RISK ? (int)row->summary->verdict : 0;
}

/* Of equally bad rows the last, as a grid's best locks come last. For a shop, the first. */
static const Row *worst_row(const Report *report)
{
    const Row *worst = NULL;
    for (guint i = 0; i < report->rows->len; i++)
        if (trouble_of(row_at(report, i)) >= (worst ? trouble_of(worst) + !!report->shop : 1))
            worst = row_at(report, i);
    return worst;
}

static void draw_given(Writer *out, const cJSON *given)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const cJSON *key = given ? given->child : NULL; key; key = key->next) {
        g_autoptr(GString) value = g_string_new(NULL);
        value_append_plain(value, key);
        g_autofree char *clipped =
            display_clip(value->str, g_str_equal(key->string, "work") ? 48 : 200);
        g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", key->string, clipped);
    }
    if (line->len)
        write_paragraph(out, TINT_FAINT, "With %s", line->str);
}

/* "3 combinations: 1 corrupt, 2 safe" */
static void draw_tally(Writer *out, const Report *report)
{
    int counts[VERDICT_COUNT] = {0}, skipped = 0;
    for (guint i = 0; i < report->rows->len; i++) {
        const Row *row = row_at(report, i);
        if (row->summary || row->is_unreached)
            counts[row_verdict(row)]++;
        else
            skipped++;
    }
    g_autoptr(GString) tally = g_string_new(NULL);
    Tint tint = TINT_BOLD;
    for (int verdict = VERDICT_COUNT - 1; verdict >= 0; verdict--) {
        if (!counts[verdict])
            continue;
        tint = tally->len ? tint : verdict_tint(verdict);
        g_string_append_printf(tally, "%s %d %s", tally->len ? "," : ":", counts[verdict],
                               verdict_names[verdict]);
    }
    if (skipped)
        g_string_append_printf(tally, "%s %d skipped", tally->len ? "," : ":", skipped);
    if (report->shop)
        write_heading(out, tint, "%s under %s%s", key_string(report->shop, "file"),
                      counted(report->rows->len, "hazard").text, tally->str);
    else
        write_heading(out, tint, "%s%s", counted(report->rows->len, "combination").text,
                      tally->str);
}

static void draw_sampling(Writer *out, const Report *report)
{
    int64_t runs = 0, fewest = INT64_MAX;
    bool is_searched = false;
    list_each(const Row, row, report->rows) {
        is_searched |= row->is_searched;
        if (!row->summary || (row->is_searched && !row_shows_costs(row)))
            continue;
        runs = MAX(runs, row->summary->runs);
        fewest = MIN(fewest, row->summary->runs);
    }
    Label from =
        is_searched && fewest < runs ? label_printf("%" PRId64 " to ", fewest) : (Label){""};
    write_paragraph(out, TINT_FAINT, "%s%s each%s; %s engine, seed %" PRId64, from.text,
                    counted(runs, "sale").text,
                    report->is_grid ? (is_searched ? " for the costs" : "")
                    : runs > 1      ? ", and the numbers are means"
                                    : "",
                    engine_names[report->engine], report->seed);
}

void draw_compare(Writer *out, const Report *report)
{
    if (report->is_grid && !report->shop && report->rows->len > 0) {
        draw_grid(out, report);
    } else {
        draw_tally(out, report);
        draw_row_checks(out, report);
        if (report->rows->len > 0)
            (report->shop ? draw_shop_hazards : draw_rows)(out, report);
    }
    write_gap(out);
    if (!report->is_grid || out->cut < CUT_EXTRAS)
        draw_sampling(out, report);
    draw_given(out, report->given);
    draw_closing(out, report);

    const Row *worst = worst_row(report);
    if (worst && worst->replay)
        write_command(out, "See one of these sales go wrong", worst->replay);
}
