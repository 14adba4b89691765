/* A shop against each hazard: a line for each, and what went wrong. */
#include "render/text/sections.h"

static const Measure columns[] = {TOTAL_ORDERS, TOTAL_UNKNOWN_ORDERS, TOTAL_FINAL_STOCK,
                                  TOTAL_OVERSOLD};

static void draw_table(Writer *out, const GArray *rows)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "hazard", ALIGN_LEFT);
    table_column(table, "verdict", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_column(table, measure_title(columns[i]).text, ALIGN_RIGHT);
    list_each(const Row, row, rows) {
        table_cell(table, TINT_PLAIN, row->scenario);
        table_cell(table, row->summary ? verdict_tint(row->summary->verdict) : TINT_FAINT,
                   row->summary ? worst_words(row->summary).text : "skipped");
        for (size_t j = 0; row->summary && j < G_N_ELEMENTS(columns); j++) {
            double mean = row->summary->spreads[columns[j]].mean;
            table_cell(table, mean != 0 ? measure_tint(columns[j]) : TINT_PLAIN,
                       measure_mean_words(columns[j], mean).text);
        }
        table_end_row(table);
    }
    write_gap(out);
    table_draw(table, out);
}

/* The first row with the verdict of the worst sale; NULL if no sale went wrong. */
static const Row *worst_row(const Report *report)
{
    list_each(const Row, row, report->rows)
        if (report->story && row->summary && row->cause &&
            row->summary->verdict >= VERDICT_AT_RISK &&
            row->summary->verdict == report->story->outcome.verdict)
            return row;
    return NULL;
}

void draw_shop_hazards(Writer *out, const Report *report)
{
    draw_table(out, report->rows);
    write_gap(out);
    const Row *worst = worst_row(report);
    /* What is wrong with no hazard is wrong with all of them. */
    bool is_always_wrong = worst == &g_array_index(report->rows, Row, 0);
    const char *last_reason = NULL;
    int untold = 0;
    list_each(const Row, row, report->rows) {
        if (row->skipped && g_strcmp0(row->skipped, last_reason) != 0)
            write_item(out, "-", TINT_FAINT, "Skipped, because %s.", last_reason = row->skipped);
        if (!row->summary || !row->cause || row->summary->verdict < VERDICT_AT_RISK)
            continue;
        if ((out->is_markdown && !is_always_wrong) || row == worst || !worst)
            write_item(out, "-", verdict_tint(row->summary->verdict), "%s: %s", row->scenario,
                       row->cause);
        else
            untold++;
    }
    if (untold && !is_always_wrong)
        write_item(out, "-", TINT_FAINT, "--markdown explains each of the other hazards.");
    if (worst && report->story->holds->len && out->is_markdown) {
        write_heading(out, TINT_BOLD, "The lock, with the hazard %s", worst->scenario);
        draw_timeline(out, report->story);
    }
}
