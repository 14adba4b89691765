/*
 * JMeter's CSV results: a row for each request, with its `elapsed` time in whole milliseconds.
 * Failures stay in, since a slow failure is a lower bound on a real duration.
 */
#include "scenario/measured/formats.h"
#include "scenario/measured/samples.h"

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
    g_autoptr(GPtrArray) labels = choices_new();
    table_expect_totals(table);
    while (table_next(table, error)) {
        const char *cell = table_field(table, column);
        int64_t line = table->rows.line;
        Number number;
        if (!reading_wants(reading, table_label, table, line))
            continue;
        choices_add(labels, table_field(table, label));
        if (!(number_parse(cell, &number)
                  ? samples_add(reading,
                                (Number){.value = number_as_whole(number), .unit = number.unit},
                                line, error)
                  : samples_add_text(reading, cell, line, error)))
            return false;
    }
    reading_name_format(reading, "JMeter CSV");
    reading_name_metric(reading, reading->metric ? reading->metric : table->header[column]);
    reading_note_choices(reading, "labels", labels);
    reading_note_load_test(reading);
    return !*error;
}
