/*
 * HdrHistogram's table of Value, Percentile and TotalCount, alone or inside wrk2's output. Printed
 * percentiles are rounded and repeat, so the counts are what is read.
 */
#include "scenario/measured/formats.h"

#include <string.h>

typedef struct {
    double value, percentile, total;
} Step;

/* Cells are set apart by spaces, or by commas where those are not the decimal mark. */
static bool parse_step(char *line, Step *step)
{
    bool by_commas = !strpbrk(line, " \t;") || strstr(line, ", ") || strstr(line, "\",\"");
    const char *separators = by_commas ? ", \t\"" : "; \t\"";
    char *rest = NULL;
    double *cells[] = {&step->value, &step->percentile, &step->total};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        const char *cell = strtok_r(i == 0 ? line : NULL, separators, &rest);
        Number number;
        if (!cell || !number_parse(cell, &number) || number.unit)
            return false;
        *cells[i] = number.value;
    }
    return true;
}

typedef struct {
    Reading *reading;
    guint64 wanted, tables; /* numbered from 1 */
    bool is_inside;         /* between a header and the row for 100% */
    Step last;
} Tables;

static bool add_step(Tables *tables, Step step, int64_t line, GError **error)
{
    Step last = tables->last;
    tables->last = step;
    tables->is_inside = step.percentile < 1;
    if (tables->tables != tables->wanted)
        return true;
    Micros time = 0;
    if (!reading_convert(tables->reading, (Number){.value = step.value}, line, &time, error))
        return false;
    if (step.value < last.value)
        return bad_line(error, line, "%s",
                        "its value is below the one before; sort the rows by value");
    return buckets_add(tables->reading, time, step.total - last.total, line, error);
}

static bool take_line(Tables *tables, char *text, int64_t line, GError **error)
{
    Label shown = excerpt(g_strstrip(text));
    if (strcasestr(text, "TotalCount")) {
        if (!tables->is_inside) {
            choices_add(tables->reading->choices, integer_text((int64_t)++tables->tables).text);
            tables->last = (Step){0};
        }
        tables->is_inside = true;
        return true;
    }
    if (*text == '#' || !text[strspn(text, ",;\" \t")] || tables->tables == 0)
        return true;
    Step step;
    if (!parse_step(text, &step))
        return !tables->is_inside ||
               bad_line(error, line, "\"%s\" is not a row of Value, Percentile and TotalCount",
                        shown.text);
    /* With millions of times, several last rows print their percentile as 1.000000. */
    return (!tables->is_inside && step.percentile != 1) || add_step(tables, step, line, error);
}

bool read_hdr(Reading *reading, GError **error)
{
    bool is_wrk2 = g_str_has_prefix(reading->measured->format, "wrk2");
    if (is_wrk2) {
        reading_note_load_test(reading);
        reading_note(reading, "wrk2's times also include the wait before a late request is sent.");
    }
    Tables tables = {.reading = reading, .wanted = 1};
    if (reading->metric && !names_match(reading->metric, "Value") &&
        !g_ascii_string_to_unsigned(reading->metric, 10, 1, G_MAXINT, &tables.wanted, NULL))
        tables.wanted = G_MAXUINT64;
    if (!reading_settle_unit(reading, is_wrk2 ? time_unit_named("ms") : NULL, error))
        return false;
    for (char *text; !*error && (text = input_line(reading->input, error));)
        take_line(&tables, text, input_line_number(reading->input), error);
    if (*error)
        return false;
    if (tables.is_inside)
        return bad_input(error, "its table stops before percentile 1, so the longest times are "
                                "missing; export it again");

    if (!reading->metric && tables.tables > 1)
        return reading_must_choose("table", reading->choices, error);
    if (reading->metric && tables.wanted > tables.tables)
        return reading_lacks("table", reading->metric, reading->choices, error);
    if (tables.tables > 1)
        reading_name_metric(reading, label_printf("table %d", (int)tables.wanted).text);
    return true;
}
