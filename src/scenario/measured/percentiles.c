/*
 * A table of percentiles. In a wide one (Locust, JMeter's aggregate report) each row is an endpoint
 * and each percentile a column. In a long one (ab -e) each row is a percentile and its time.
 * Numbers and positions tell the columns apart, so the headings may be in any language.
 */
#include "base/percentile.h"
#include "scenario/measured/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 1024, STAND_IN_COUNT = 1000000000 };

/* This share of the times took no longer than `time`. */
typedef struct {
    double share;
    size_t column;
    Number time;
    int64_t line;
} Point;

typedef struct {
    Point points[MOST_POINTS];
    size_t point_count, count_column;
    bool is_jmeter;
} Layout;

/* 0.9 for "90% Line", "%90", "90th pct" or "p(90)"; and for a bare number, if 100% is `whole`. */
static double share_in(const char *text, double whole)
{
    const char *digits = text + strcspn(text, "0123456789");
    g_autofree char *percent = g_strndup(digits, strspn(digits, "0123456789.,"));
    Number number;
    double share = NAN;
    if (number_parse(text, &number))
        share = number.unit || number.value < 0 ? NAN : number.value / whole;
    else if (text_matches(text, "\\d\\W{0,3}%|%\\d|\\dth.p|(\\b|_)p\\(?\\d\\d"))
        share = g_ascii_strtod(g_strdelimit(percent, ",", '.'), NULL) / 100;
    return share <= 1 ? share : NAN;
}

static void add_point(Layout *layout, double share, size_t column)
{
    if (!isnan(share) && column != NO_COLUMN && layout->point_count < MOST_POINTS)
        layout->points[layout->point_count++] = (Point){.share = share, .column = column};
}

static bool find_wide(const Table *table, Layout *wide)
{
    for (size_t i = 0; table->header && i < MIN(table->width, MOST_POINTS); i++)
        if (share_in(table->header[i], NAN) < 1)
            add_point(wide, share_in(table->header[i], NAN), i);
    /* JMeter's order is label, count, average, median, percentiles, min, max and error %. */
    size_t errors = 4 + wide->point_count + 2;
    wide->is_jmeter =
        wide->points[0].column == 4 && errors < table->width && strchr(table->header[errors], '%');
    wide->count_column =
        wide->is_jmeter ? 1 : table_find_column(table, "Request Count", "# Samples", "count");
    if (wide->point_count == 0)
        return false;
    add_point(wide, 0.5, wide->is_jmeter ? 3 : table_find_column(table, "median"));
    add_point(wide, 1,
              wide->is_jmeter
                  ? errors - 1
                  : table_find_column(table, "Max Response Time", "max", "100%", "p100"));
    return wide->point_count > 1 && (wide->count_column != NO_COLUMN || table->preview->len == 1);
}

/* If the column has shares that rise to 99% or more, and times rise beside it: what 100% is. */
static double find_long(const Table *table, size_t column)
{
    const char *heading = table->header && table->width >= 2 ? table->header[column] : "";
    double last = -1, time = 0;
    for (guint i = 0; i < table->preview->len; i++) {
        GStrv row = table_preview(table, i);
        Number number;
        if (g_strv_length(row) < 2 || (row[2] && number_parse(row[2], &number)) ||
            !(share_in(row[column], 100) > last) || !number_parse(row[!column], &number) ||
            (!number.unit && number_as_whole(number) < time))
            return text_matches(heading, "^percent(age served|ile)") ? 100 : 0;
        last = share_in(row[column], 100);
        time = number.value;
    }
    if (table->preview->len < 2 || time_unit_within(heading))
        return 0;
    return last >= 0.0099 && last <= 0.01                                      ? 1
           : last >= 0.99 || text_matches(heading, "^percent(age served|ile)") ? 100
                                                                               : 0;
}

bool is_percentiles(const Table *table)
{
    return find_wide(table, &(Layout){0}) || find_long(table, 0) || find_long(table, 1);
}

static bool read_point(const Table *table, Point *point, GError **error)
{
    const char *cell = table_field(table, point->column);
    point->line = table->rows.line;
    if (!number_parse(cell, &point->time))
        return bad_line(error, point->line, "\"%s\" is not a number", excerpt(cell).text);
    spelling_see(&table->reading->spelling, point->time, cell, point->line);
    return true;
}

static int by_share(const void *one, const void *other)
{
    double left = ((const Point *)one)->share, right = ((const Point *)other)->share;
    return (left > right) - (left < right);
}

/* If the last point is below 100%, the rest of the times go in an open bucket. */
static bool add_buckets(const Table *table, Layout *layout, double count, GError **error)
{
    Reading *reading = table->reading;
    DecimalMark decimal = MARK_POINT;
    if (!spelling_decimal_mark(&reading->spelling, &decimal, error))
        return false;
    qsort(layout->points, layout->point_count, sizeof(Point), by_share);
    Micros above = FOREVER;
    double left = count;
    for (size_t i = layout->point_count; i-- > 0;) {
        Point point = layout->points[i];
        Micros time = 0;
        if (point.time.mark != decimal)
            point.time.value = number_as_whole(point.time);
        if (!reading_convert(reading, point.time, point.line, &time, error))
            return false;
        /* Locust rounds its percentiles to two digits, so one may be a little above the maximum. */
        if (time - time / 16 - MILLISECOND > above)
            return bad_line(error, point.line, "%s", "a higher percentile has a shorter time");
        double rank = nearest_rank(count, point.share);
        if (!buckets_add(reading, above, left - rank, point.line, error))
            return false;
        above = rank == count && above != FOREVER ? above : MIN(time, above);
        left = rank;
    }
    return buckets_add(reading, above, left, table->rows.line, error);
}

static bool read_long(Table *table, GError **error)
{
    Layout layout = {0};
    size_t shares = !find_long(table, 0);
    double whole = find_long(table, shares);
    if (!reading_settle_unit(
            table->reading, table->header ? time_unit_within(table->header[!shares]) : NULL, error))
        return false;
    for (size_t i = 0; table_next(table, error); i++) {
        if (i == MOST_POINTS)
            return bad_line(error, table->rows.line,
                            "there are over %s percentiles, which is the limit; keep fewer",
                            count_text(MOST_POINTS).text);
        add_point(&layout, share_in(table_field(table, shares), whole), !shares);
        if (layout.point_count == i)
            return bad_line(error, table->rows.line, "\"%s\" is not a percentile like 99.9",
                            excerpt(table_field(table, shares)).text);
        if (!read_point(table, &layout.points[i], error))
            return false;
    }
    return !*error && add_buckets(table, &layout, STAND_IN_COUNT, error);
}

static bool read_row(const Table *table, Layout *wide, double *count, GError **error)
{
    /* The other cells, such as the average, show which mark starts decimals. */
    for (size_t i = 2; i < MIN(table->width, MOST_POINTS); i++)
        read_point(table, &(Point){.column = i}, NULL);
    Point all = {.column = wide->count_column, .time.value = STAND_IN_COUNT};
    if (all.column != NO_COLUMN && !read_point(table, &all, error))
        return false;
    *count = round(number_as_whole(all.time));
    for (size_t i = 0; *count != 0 && i < wide->point_count; i++)
        if (!read_point(table, &wide->points[i], error))
            return false;
    return *count == 0 || add_buckets(table, wide, *count, error);
}

/* Reads the row that was asked for; or else the row that sums up the others; or else all rows. */
static bool read_wide(Table *table, Layout *wide, GError **error)
{
    Reading *reading = table->reading;
    size_t names = table_find_column(table, "name", "label", table->header[0]);
    double sum = 0, longest = 0;
    bool is_found = false, has_total = false;
    guint total_start = 0;
    while (table_next(table, error)) {
        const char *name = table_field(table, names), *type = table_label(table, "Type");
        g_autofree char *endpoint = g_strstrip(g_strjoin(" ", type ? type : "", name, NULL));
        choices_add(reading->choices, endpoint);
        if (reading->metric
                ? !names_match(endpoint, reading->metric) && !names_match(name, reading->metric)
                : has_total)
            continue;
        guint start = reading->buckets->len;
        double count = 0;
        if (!read_row(table, wide, &count, error))
            return false;
        double max = wide->points[wide->point_count - 1].time.value;
        has_total = is_one_of(name, WORDS("Aggregated", "TOTAL"));
        total_start = has_total || (count == sum && max == longest) ? start : 0;
        reading_name_metric(reading, reading->metric            ? reading->metric
                                     : total_start || !is_found ? name
                                                                : "all rows");
        sum += count;
        longest = fmax(longest, max);
        is_found = true;
    }
    g_array_remove_range(reading->buckets, 0, total_start);
    if (reading->choices->len > 2)
        reading_note_choices(reading, "rows");
    return !*error && (is_found || !reading->metric ||
                       reading_lacks("row", reading->metric, reading->choices, error));
}

bool read_percentiles(Table *table, GError **error)
{
    Reading *reading = table->reading;
    Layout wide = {0};
    bool is_wide = find_wide(table, &wide);
    const char *tool = table_find_column(table, "Request Count") != NO_COLUMN ? "Locust stats"
                       : wide.is_jmeter || table_find_column(table, "# Samples") != NO_COLUMN
                           ? "JMeter aggregate report"
                           : NULL;
    reading->measured->format = tool ? tool : "percentile table";
    reading->measured->is_count_unknown = !is_wide || wide.count_column == NO_COLUMN;
    if (!is_wide)
        return read_long(table, error);
    if (tool)
        reading_note_load_test(reading);
    const TimeUnit *stated = time_unit_within(table->header[wide.points[0].column]);
    return reading_settle_unit(reading, stated || !tool ? stated : time_unit_named("ms"), error) &&
           read_wide(table, &wide, error);
}
