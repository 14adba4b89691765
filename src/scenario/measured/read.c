/* Tells a file's format by its first lines, never by its name. A new format is one row here. */
#include "scenario/measured/formats.h"

typedef struct {
    const char *name;
    const char *pattern; /* ignoring letter case; ^ is the start of a line, \A of the file */
    bool (*read)(Reading *reading, GError **error);
    const char *instead; /* with no reader: how to get a file that has one */
} Format;

/* A line that has this word somewhere. */
#define WITH(word) "(?=.*\\b" word "\\b)"

/* A file of columns is told apart by its header. */
static bool read_table(Reading *reading, GError **error)
{
    g_auto(Table) table = {0};
    if (!table_open(&table, reading, error))
        return false;
    return (is_k6_csv(&table)        ? read_k6_csv
            : is_jmeter(&table)      ? read_jmeter
            : is_percentiles(&table) ? read_percentiles
                                     : read_columns)(&table, error);
}

/* The first that matches is taken. */
static const Format formats[] = {
    {"a workbook or zip archive", "\\A(PK\\x03\\x04|\\xd0\\xcf\\x11\\xe0)", NULL,
     "save the sheet as CSV, or unpack the archive"},
    {"packed with bzip2, xz or zstd", "\\A(BZh\\d1AY|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd)", NULL,
     "unpack it into a pipe, and read that with --work @-"},
    {"MONITOR capture", "^[ \\t+]*\\d+\\.\\d{6} \\[\\d+ [^\"\\n]+\\] \"", read_monitor, NULL},
    {"not text (it has zero bytes), or UTF-16 with no byte-order mark", "\\x00", NULL,
     "save it as CSV in UTF-8"},
    {"JMeter XML", "\\A\\s*<[\\s\\S]*<testResults", NULL,
     "run JMeter with -Jjmeter.save.saveservice.output_format=csv"},
    {"XML or HTML", "\\A\\s*<[?!a-z]", NULL, "export the times as CSV, or one to a line"},
    {"k6 JSON lines", "^[ \\t]*\\{(?=.*\"type\" *: *\"(Point|Metric)\")" WITH("metric"),
     read_k6_json, NULL},
    {"a k6 summary, which has too few percentiles",
     "\\A\\s*\\{[\\s\\S]*\"(p\\(9\\d|root_group)|^.*\\.: avg=.* p\\(9", NULL,
     "run k6 with --out csv=times.csv"},
    {"JSON, but not k6's lines",
     "\\A\\s*(\\{\\s*\"|\\[\\s*[\\[{\"]|\\[[-+.,e\\d\\s]*(\\]\\s*)?\\z)", NULL,
     "write the times one to a line, as with jq '.[].duration', and read them with --work @-"},
    {"Prometheus histogram",
     "^[ \\t]*(# *(HELP|TYPE) +[\\w:]+ |[\\w:]+ *\\{.*\\b(le|quantile) *= *\")", read_prometheus,
     NULL},
    {"wrk2 latency table", "Detailed Percentile spectrum", read_hdr, NULL},
    {"HdrHistogram table", "^" WITH("Value") WITH("Percentile") WITH("TotalCount"), read_hdr, NULL},
    {"an HdrHistogram log", ",HISTF", NULL,
     "turn it into a .hgrm table with HistogramLogProcessor"},
    {"wrk's summary, which has too few percentiles", "^ *Thread Stats +Avg", NULL,
     "run wrk2 with --latency"},
    {"Locust's history file", "^" WITH("User Count") WITH("Total Request Count"), NULL,
     "use the file beside it that ends in _stats.csv"},
    {"CSV", "", read_table, NULL},
};

static const Format *recognise(const GString *head)
{
    for (const Format *format = formats;; format++) {
        GRegexCompileFlags flags =
            G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF;
        g_autoptr(GRegex) regex = g_regex_new(format->pattern, flags, 0, NULL);
        if (g_regex_match_full(regex, head->str, (gssize)head->len, 0, 0, NULL, NULL))
            return format;
    }
}

static bool read_by_format(Reading *reading, GError **error)
{
    const Format *format = recognise(input_head(reading->input));
    if (!format->read)
        return bad_input(error, "it is %s; %s", format->name, format->instead);
    reading->measured->format = format->name;
    if (!format->read(reading, error))
        return false;
    bool is_finished = format->read == read_monitor;
    return is_finished || (reading->buckets->len ? buckets_finish : samples_finish)(reading, error);
}

Measured *measured_read(const char *path, const char *metric, const char *unit, GError **error)
{
    GError *failure = NULL;
    g_auto(Reading) reading = {0};
    Measured *measured = NULL;
    if (reading_open(&reading, path, metric, unit, &failure) && read_by_format(&reading, &failure))
        measured = reading_finish(&reading, &failure);
    if (!measured) {
        g_autofree char *name = text_printable(g_str_equal(path, "-") ? "standard input" : path);
        g_propagate_prefixed_error(error, failure, "%s: ", name);
    }
    return measured;
}
