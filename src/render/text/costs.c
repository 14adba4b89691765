/* What a lock costs, in the tables of `compare`. */
#include "render/text/sections.h"

#include "result/costs.h"

void mean_cell(Table *table, const Summary *summary, Measure measure, bool is_shown)
{
    const Spread *spread = &summary->spreads[measure];
    table_cell(table, spread->mean != 0 ? measure_tint(measure) : TINT_PLAIN,
               is_shown ? measure_mean_words(measure, spread->mean).text : "");
}

void cost_columns(Table *table)
{
    table_column(table, "unsold", ALIGN_RIGHT);
    table_column(table, "sell-out", ALIGN_RIGHT);
    table_column(table, "p99 wait", ALIGN_RIGHT);
    table_column(table, "trips/order", ALIGN_RIGHT);
}

void cost_cells(Table *table, const Summary *summary, bool with_unsold)
{
    mean_cell(table, summary, TOTAL_UNSOLD, with_unsold);
    mean_cell(table, summary, TOTAL_LAST_ORDER, summary_sold_out(summary));
    mean_cell(table, summary, TIMING_WAIT_P99, true);
    double orders = summary->spreads[TOTAL_ORDERS].mean;
    double trips = MIN(summary->spreads[TOTAL_LOCK_ROUND_TRIPS].mean / orders, (double)FOREVER);
    table_cell(table, TINT_PLAIN,
               orders > 0 ? measure_mean_words(TOTAL_LOCK_ROUND_TRIPS, trips).text : "-");
}
