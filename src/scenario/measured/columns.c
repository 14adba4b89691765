/* One time to a line, or any column of a CSV or TSV file. */
#include "scenario/measured/formats.h"

static bool has_numbers(const Table *table, size_t column)
{
    for (guint row = 0; row < table->preview->len; row++)
        if (column < g_strv_length(table_preview(table, row)) &&
            number_parse(table_preview(table, row)[column], &(Number){0}))
            return true;
    return false;
}

static const char *heading_of(const Table *table, size_t column)
{
    return table->header ? table->header[column] : "";
}

static bool is_named_as_time(const Table *table, size_t column)
{
    const char *heading = heading_of(table, column);
    return time_unit_within(heading) || text_matches(heading, "duration|latency|elapsed");
}

/* Its heading; or its number, if the heading does not tell it from the others. */
static char *column_name(const Table *table, size_t column)
{
    const char *heading = heading_of(table, column);
    return table_find_column(table, heading) == column ? g_strdup(heading)
                                                       : g_strdup_printf("%zu", column + 1);
}

static size_t column_asked_for(Table *table)
{
    Reading *reading = table->reading;
    size_t column = table_find_column(table, reading->metric);
    if (column != NO_COLUMN) { /* Grafana's headings look like NAME{label="value"} */
        g_ptr_array_set_size(reading->wanted.labels, 0);
        return column;
    }
    guint64 number = 0;
    column = table_find_column(table, reading->wanted.name);
    if (column == NO_COLUMN && g_ascii_string_to_unsigned(reading->wanted.name, 10, 1,
                                                          MAX(table->width, 1), &number, NULL))
        return number - 1;
    return column;
}

static bool choose_column(Table *table, size_t *chosen, GError **error)
{
    enum { WIDEST_SEARCH = 1000 };
    const Reading *reading = table->reading;
    GPtrArray *numeric = reading->choices;
    *chosen = 0;
    for (size_t column = 0; column < MIN(table->width, WIDEST_SEARCH); column++) {
        if (has_numbers(table, column)) {
            g_autofree char *name = column_name(table, column);
            choices_add(numeric, name);
            *chosen = column;
        }
    }
    /* Where the times are in a form that is not read, an id must not stand in for them. */
    bool is_doubtful = numeric->len == 1 && !is_named_as_time(table, *chosen);
    for (size_t column = 0; is_doubtful && column < MIN(table->width, WIDEST_SEARCH); column++)
        if (is_named_as_time(table, column))
            choices_add(numeric, table->header[column]);
    if (*reading->wanted.name || table_find_column(table, reading->metric) != NO_COLUMN) {
        *chosen = column_asked_for(table);
        return *chosen != NO_COLUMN ||
               reading_lacks("column", reading->wanted.name, numeric, error);
    }
    if (numeric->len > 1)
        return reading_must_choose("column", numeric, error);
    if (numeric->len == 0)
        return bad_input(error,
                         "it holds no times near its start; write one time on each line, like "
                         "530ms, or put commas between columns");
    return true;
}

/* An average or a percentile of many holds hides the slow ones, which are those that matter. */
static bool is_aggregate(const char *heading)
{
    return text_matches(heading, "(^|[^a-z])(p\\d\\d+|avg|average|mean|median[ae]?|moyenne|"
                                 "promedio)([^a-z]|$)|quantile|percentile|\\d ?%|durchschnitt|"
                                 "mittelwert|平均|中位");
}

bool read_columns(Table *table, GError **error)
{
    Reading *reading = table->reading;
    size_t column = 0;
    if (!choose_column(table, &column, error))
        return false;
    const char *heading = heading_of(table, column);
    if (is_aggregate(heading))
        return bad_input(error,
                         "the column \"%s\" has averages or percentiles, which hide the slow "
                         "holds; export each time, or a histogram",
                         excerpt(heading).text);
    if (!reading_settle_unit(reading, time_unit_within(heading), error))
        return false;
    reading->measured->format = table->separator == NO_SEPARATOR ? "one time to a line"
                                : table->separator == '\t'       ? "TSV"
                                                                 : "CSV";
    g_autofree char *name = column_name(table, column);
    if (table->header || table->width > 1)
        reading_name_metric(reading, reading->wanted.labels->len > 0 ? reading->metric : name);
    if (table->width > 1 && g_str_equal(heading_of(table, 0), "Time"))
        reading_note(reading, "This looks like a Grafana export. If one row stands for many holds, "
                              "the slowest holds are missing.");
    if (column > 0)
        table_expect_totals(table);
    while (!*error && table_next(table, error))
        if (reading_wants(reading, table_label, table, table->rows.line))
            samples_add_text(reading, table_field(table, column), table->rows.line, error);

    const Spelling *seen = &reading->spelling;
    if (!*error && table->width == 1 &&
        2 * seen->spaced_count > (int64_t)reading->measured->point_count)
        return bad_line(error, seen->spaced.line,
                        "\"%s\" is ambiguous: it may be one number or two "
                        "columns; put a comma between columns, or remove the space",
                        seen->spaced.text.text);
    return !*error;
}
