/*
 * Prometheus's text format. A histogram is the lines NAME_bucket{le="BOUND"} COUNT, whose counts
 * are cumulative. The series that --work-metric selects are added up, each on its own bounds.
 */
#include "scenario/measured/formats.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *series; /* its labels but `le`, in a string chunk, so equal ones are identical */
    double bound, count;
    int64_t line;
} Cumulative;

typedef struct {
    Reading *reading;
    const char *family;     /* the histogram to read: the one asked for, or else the first */
    GHashTable *help_units; /* for each metric, the unit that its HELP or UNIT line names */
    GStringChunk *series;
    GArray *lines;  /* of Cumulative */
    double longest; /* some time was at least this long, in the file's unit */
    bool has_summary;
} Scrape;

static bool strip_bucket(char *name)
{
    size_t length = strlen(name), suffix = strlen("_bucket");
    if (length < suffix || g_ascii_strcasecmp(name + length - suffix, "_bucket") != 0)
        return false;
    name[length - suffix] = '\0';
    return true;
}

/* Only "in seconds" or "(seconds)" counts: help may also speak of "the last 60 seconds". */
static void take_comment(Scrape *scrape, char *text)
{
    char *rest = NULL;
    const char *keyword = strtok_r(text + 1, " \t", &rest), *name = strtok_r(NULL, " \t", &rest);
    const TimeUnit *unit = name && names_match(keyword, "UNIT") ? time_unit_within(rest) : NULL;
    const char *before = "";
    for (const char *word;
         name && !unit && names_match(keyword, "HELP") && (word = strtok_r(NULL, " \t", &rest));
         before = word)
        if (names_match(before, "in") || strchr("([", *word))
            unit = time_unit_within(word);
    if (unit)
        g_hash_table_insert(scrape->help_units, g_ascii_strdown(name, -1), (void *)unit);
}

static bool settle_unit(const Scrape *scrape, GError **error)
{
    const char *suffix = strrchr(scrape->family, '_');
    g_autofree char *family = g_ascii_strdown(scrape->family, -1);
    const TimeUnit *by_name = suffix ? time_unit_within(suffix) : NULL;
    const TimeUnit *by_help = g_hash_table_lookup(scrape->help_units, family);
    if (by_name && by_help && by_name != by_help && !scrape->reading->asked_unit)
        return bad_input(error, "its name says %s but its HELP says %s; choose with --work-unit",
                         by_name->name, by_help->name);
    const TimeUnit *stated = !by_name ? by_help : !by_help || by_help == by_name ? by_name : NULL;
    return reading_settle_unit(scrape->reading, stated, error);
}

static const char *series_of(Scrape *scrape, const Selector *sample)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < sample->labels->len; i++)
        if (!names_match(sample->labels->pdata[i], "le"))
            g_string_append_printf(key, "%s=%s\n", (const char *)sample->labels->pdata[i],
                                   (const char *)sample->values->pdata[i]);
    return g_string_chunk_insert_const(scrape->series, key->str);
}

/* A float as Go prints it, +Inf too. A timestamp or an exemplar may follow. */
static bool parse_float(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && (!*end || g_ascii_isspace(*end)) && !isnan(*value);
}

/* NAME_sum follows its series' buckets. Some time was at least as long as their mean. */
static void take_sum(Scrape *scrape, const char *text, int64_t line)
{
    size_t length = scrape->family && scrape->lines->len ? strlen(scrape->family) : 0;
    if (!length || strncmp(text, scrape->family, length) != 0 ||
        !g_str_has_prefix(text + length, "_sum"))
        return;
    const Cumulative *all = &g_array_index(scrape->lines, Cumulative, scrape->lines->len - 1);
    const char *value = strrchr(text, '}');
    double sum = 0;
    if (line - all->line <= 2 && all->count > 0 &&
        parse_float(value ? value + 1 : text + length + strlen("_sum"), &sum))
        scrape->longest = fmax(scrape->longest, sum / all->count);
}

static bool take_sample(Scrape *scrape, const char *text, int64_t line, GError **error)
{
    g_auto(Selector) sample = {0};
    const char *rest = selector_parse(text, &sample);
    scrape->has_summary |= rest && selector_value(&sample, "quantile");
    if (!strip_bucket(sample.name))
        return true;
    choices_add(scrape->reading->choices, sample.name);
    if (!scrape->family)
        scrape->family = g_string_chunk_insert(scrape->series, sample.name);
    if (!names_match(sample.name, scrape->family))
        return true;

    Cumulative bucket = {.line = line};
    const char *bound = rest ? selector_value(&sample, "le") : NULL;
    if (!bound || !parse_float(bound, &bucket.bound) || !parse_float(rest, &bucket.count))
        return bad_line(error, line, "%s", "a bucket is written NAME_bucket{le=\"BOUND\"} COUNT");
    if (!reading_wants(scrape->reading, selector_value, &sample, line))
        return true;
    if (scrape->lines->len == MOST_BUCKETS)
        return bad_input(error, "the limit is %s buckets; select fewer by label",
                         count_text(MOST_BUCKETS).text);
    bucket.series = series_of(scrape, &sample);
    g_array_append_val(scrape->lines, bucket);
    return true;
}

static int by_series_and_bound(const void *one, const void *other)
{
    const Cumulative *left = one, *right = other;
    if (left->series != right->series)
        return strcmp(left->series, right->series);
    return (left->bound > right->bound) - (left->bound < right->bound);
}

static bool add_series(Scrape *scrape, GError **error)
{
    g_array_sort(scrape->lines, by_series_and_bound); /* stable, so a later scrape stays later */
    double below = 0;
    int64_t series_count = 0;
    for (guint i = 0; i < scrape->lines->len; i++) {
        const Cumulative *bucket = &g_array_index(scrape->lines, Cumulative, i);
        bool is_last = i + 1 == scrape->lines->len || bucket[1].series != bucket->series;
        if (!is_last && bucket[1].bound == bucket->bound) {
            reading_leave_out(scrape->reading, bucket->line, "a later scrape counts them again");
            continue;
        }
        if (is_last && bucket->bound != INFINITY)
            return bad_line(error, bucket->line, "%s",
                            "no le=\"+Inf\" bucket follows, so the longest times are missing; "
                            "copy the whole histogram");
        Micros time = FOREVER;
        Number bound = {.value = bucket->bound};
        if (!is_last && bucket->count != below &&
            !reading_convert(scrape->reading, bound, bucket->line, &time, error))
            return false;
        if (!buckets_add(scrape->reading, time, bucket->count - below, bucket->line, error))
            return false;
        if (bucket->count > below && i > 0 && bucket[-1].bound < bucket->bound &&
            bucket[-1].series == bucket->series)
            scrape->longest = fmax(scrape->longest, bucket[-1].bound);
        below = is_last ? 0 : bucket->count;
        series_count += is_last;
    }
    if (series_count > 1)
        reading_note(scrape->reading,
                     "%s series were added up; --work-metric 'NAME{label=\"value\"}' picks some.",
                     count_text(series_count).text);
    return true;
}

static bool check_choice(const Scrape *scrape, GError **error)
{
    const Reading *reading = scrape->reading;
    if (!scrape->family || reading->choices->len == 0)
        return bad_input(error, "%s; record the times in a histogram, with NAME_bucket lines",
                         scrape->has_summary
                             ? "it is a Prometheus summary, which hides the slowest times"
                             : "it is Prometheus text with no histogram");
    if (!*reading->wanted.name && reading->choices->len > 1)
        return reading_must_choose("histogram", reading->choices, error);
    return scrape->lines->len > 0 || reading->rejected->len > 0 ||
           reading_lacks("histogram", reading->metric, reading->choices, error);
}

bool read_prometheus(Reading *reading, GError **error)
{
    strip_bucket(reading->wanted.name);
    g_autoptr(GHashTable) units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStringChunk) series = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Cumulative));
    Scrape scrape = {reading, *reading->wanted.name ? reading->wanted.name : NULL, units, series,
                     .lines = lines};
    for (char *text; (text = input_line(reading->input, error));) {
        take_sum(&scrape, g_strstrip(text), input_line_number(reading->input));
        if (*text == '#')
            take_comment(&scrape, text);
        else if (strchr(text, '{') &&
                 !take_sample(&scrape, text, input_line_number(reading->input), error))
            return false;
    }
    if (*error || !check_choice(&scrape, error) || !settle_unit(&scrape, error) ||
        !add_series(&scrape, error))
        return false;
    reading->has_fixed_bounds = true;
    reading->measured->longest_seen = llround(
        fmin(scrape.longest * (reading->unit ? reading->unit->micros : 0), LONGEST_DURATION));
    reading_name_metric(reading, *reading->wanted.name ? reading->metric : scrape.family);
    return true;
}
