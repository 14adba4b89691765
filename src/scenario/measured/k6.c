/*
 * k6's points, as CSV or as JSON lines. All its metrics are interleaved. http_req_duration is read,
 * unless the script has metrics of its own, one of which may well be the hold's time.
 */
#include "scenario/measured/formats.h"

#include <cJSON.h>
#include <string.h>

#define USUAL_METRIC "http_req_duration"

static const char *const built_in_timings[] = {
    USUAL_METRIC,
    "http_req_blocked",
    "http_req_connecting",
    "http_req_sending",
    "http_req_waiting",
    "http_req_receiving",
    "iteration_duration",
    "group_duration",
    "http_req_tls_handshaking",
    "grpc_req_duration",
    "ws_connecting",
    "ws_session_duration",
    NULL,
};
static const char *const built_in_counts[] = {
    "http_reqs",    "http_req_failed",  "checks",    "iterations",    "dropped_iterations",
    "vus",          "vus_max",          "data_sent", "data_received", "ws_sessions",
    "ws_msgs_sent", "ws_msgs_received", NULL};

typedef struct {
    Reading *reading;
    const char *metric;
    bool has_own, has_metric;
} Points;

static bool points_open(Points *points, Reading *reading, GError **error)
{
    const char *metric = *reading->wanted.name ? reading->wanted.name : USUAL_METRIC;
    *points = (Points){.reading = reading, .metric = metric};
    /* k6 keeps times in ms, but a script may put anything in a metric of its own. */
    const TimeUnit *stated = time_unit_within(metric);
    if (is_one_of(metric, built_in_timings) || (!stated && !reading->asked_unit))
        stated = time_unit_named("ms");
    return reading_settle_unit(reading, stated, error);
}

/* Notes a metric that the file has, and says whether it is the one to read. */
static bool points_meet(Points *points, const char *metric)
{
    if (!*metric || is_one_of(metric, built_in_counts))
        return false;
    choices_add(points->reading->choices, metric);
    points->has_own |= !is_one_of(metric, built_in_timings);
    bool is_wanted = names_match(metric, points->metric);
    points->has_metric |= is_wanted;
    return is_wanted;
}

/* A request that failed before it was sent has status 0 and a time of 0. A slow failure stays. */
static bool was_sent(Reading *reading, double value, const char *status, int64_t line)
{
    if (value != 0 || g_strcmp0(status, "0") != 0)
        return true;
    reading_leave_out(reading, line, "the request never reached the server");
    return false;
}

static bool points_finish(const Points *points, GError **error)
{
    Reading *reading = points->reading;
    if (reading->choices->len == 0)
        return bad_input(error, "it holds no times");
    if (!*reading->wanted.name && (points->has_own || !points->has_metric))
        return reading_must_choose("metric", reading->choices, error);
    if (!points->has_metric)
        return reading_lacks("timing", points->metric, reading->choices, error);
    reading_name_metric(reading, *reading->wanted.name ? reading->metric : USUAL_METRIC);
    reading_note_choices(reading, "timings");
    if (is_one_of(points->metric, built_in_timings))
        reading_note_load_test(reading);
    return true;
}

bool is_k6_csv(const Table *table)
{
    return table_find_column(table, "metric_name") != NO_COLUMN &&
           table_find_column(table, "metric_value") != NO_COLUMN;
}

bool read_k6_csv(Table *table, GError **error)
{
    Reading *reading = table->reading;
    Points points;
    if (!points_open(&points, reading, error))
        return false;
    reading->measured->format = "k6 CSV";
    size_t name = table_find_column(table, "metric_name"),
           status = table_find_column(table, "status");
    size_t value = table_find_column(table, "metric_value");
    while (table_next(table, error)) {
        const char *metric = table_field(table, name), *cell = table_field(table, value);
        int64_t line = table->rows.line;
        Number number;
        bool is_number = number_parse(cell, &number);
        if ((is_number || names_match(metric, points.metric)) && points_meet(&points, metric) &&
            reading_wants(reading, table_label, table, line) &&
            (!is_number || was_sent(reading, number.value, table_field(table, status), line)) &&
            !samples_add_text(reading, cell, line, error))
            return false;
    }
    return !*error && points_finish(&points, error);
}

static const char *text_at(void *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

/* `not_trends` gathers the names of counters, gauges and rates. */
static bool take_object(Points *points, GHashTable *not_trends, cJSON *object, GError **error)
{
    Reading *reading = points->reading;
    int64_t line = input_line_number(reading->input);
    const char *metric = text_at(object, "metric");
    cJSON *data = cJSON_GetObjectItem(object, "data"), *tags = cJSON_GetObjectItem(data, "tags");
    if (names_match(text_at(object, "type"), "Metric")) {
        if (!names_match(text_at(data, "type"), "trend"))
            g_hash_table_add(not_trends, g_strdup(metric));
        else if (points_meet(points, metric) && names_match(text_at(data, "contains"), "time"))
            return reading_settle_unit(reading, time_unit_named("ms"), error);
        return true;
    }
    if (g_hash_table_contains(not_trends, metric) || !points_meet(points, metric) ||
        !reading_wants(reading, text_at, tags, line))
        return true;
    const cJSON *value = cJSON_GetObjectItem(data, "value");
    if (!cJSON_IsNumber(value))
        return samples_add_text(reading, text_at(data, "value"), line, error);
    return !was_sent(reading, value->valuedouble, text_at(tags, "status"), line) ||
           samples_add(reading, (Number){.value = value->valuedouble}, line, error);
}

bool read_k6_json(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) not_trends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Points points;
    if (!points_open(&points, reading, error))
        return false;
    int64_t broken = 0;
    for (char *text; !*error && (text = input_line(reading->input, error));) {
        if (!*g_strstrip(text))
            continue;
        if (broken)
            return bad_line(error, broken, "%s", "it is not a JSON object; correct or remove it");
        /* Most lines are other metrics' points, and not worth parsing. */
        if (reading->measured->point_count > 0 && strstr(text, "\"Point\"") &&
            !strcasestr(text, points.metric))
            continue;
        cJSON *object = cJSON_ParseWithOpts(text, NULL, true);
        if (cJSON_IsObject(object))
            take_object(&points, not_trends, object, error);
        else
            broken = input_line_number(reading->input);
        cJSON_Delete(object);
    }
    if (broken)
        reading_leave_out(reading, broken, "the last line is incomplete");
    return !*error && points_finish(&points, error);
}
