/*
 * JMeter's CSV results: a row for each request, with its `elapsed` time in whole milliseconds.
 * Failures stay in, since a slow failure is a lower bound on a real duration.
 */
#include "scenario/measured/formats.h"

bool is_jmeter(const Table *table)
{
    return table_find_column(table, "elapsed", "time") != NO_COLUMN &&
           table_find_column(table, "label") != NO_COLUMN &&
           table_find_column(table, "responseCode", "threadName") != NO_COLUMN;
}

bool read_jmeter(Table *table, GError **error)
{
    Reading *reading = table->reading;
    Selector *wanted = &reading->wanted;
    if (!reading_settle_unit(reading, time_unit_named("ms"), error))
        return false;
    /* --work-metric names another column, such as Latency, or else a label. */
    size_t column = table_find_column(table, wanted->name, "elapsed", "time");
    if (*wanted->name && !names_match(wanted->name, table->header[column])) {
        g_ptr_array_add(wanted->labels, g_strdup("label"));
        g_ptr_array_add(wanted->values, g_strdup(wanted->name));
    }
    size_t label = table_find_column(table, "label");
    reading->spelling.are_whole = true;
    table_expect_totals(table);
    while (!*error && table_next(table, error))
        if (reading_wants(reading, table_label, table, table->rows.line)) {
            choices_add(reading->choices, table_field(table, label));
            samples_add_text(reading, table_field(table, column), table->rows.line, error);
        }
    reading->measured->format = "JMeter CSV";
    reading_name_metric(reading, reading->metric ? reading->metric : table->header[column]);
    reading_note_choices(reading, "labels");
    reading_note_load_test(reading);
    return !*error;
}
