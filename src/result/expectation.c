#include "result/expectation.h"

#include "scenario/value.h"

#include <math.h>
#include <string.h>

static const char *const suffixes[] = {
    [OF_EACH_SALE] = "", [OF_SHARE] = ".share", [OF_MEAN] = ".mean"};

static char *name_of(Measure measure, Subject subject)
{
    return g_strconcat(measures[measure].name, suffixes[subject], NULL);
}

static bool read_name(const char *name, Expectation *expectation, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (Subject subject = OF_EACH_SALE; subject <= OF_MEAN; subject++) {
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
            char *candidate = name_of(measure, subject);
            g_ptr_array_add(known, candidate);
            if (g_ascii_strcasecmp(name, candidate) == 0) {
                expectation->subject = subject;
                expectation->measure = measure;
                return true;
            }
        }
    }
    g_ptr_array_add(known, g_strdup("verdict"));
    g_ptr_array_add(known, NULL);
    const char *nearest = text_nearest(name, (const char *const *)known->pdata);
    if (nearest)
        return bad_input(error, "no total or timing has this name; did you mean \"%s\"?", nearest);
    return bad_input(error, "no total or timing has this name; write verdict, or a name from a "
                            "report, such as oversold, oversold.share or wait_ms.p99");
}

static bool read_verdict(const char *word, Expectation *expectation, GError **error)
{
    int verdict = 0;
    if (!value_choice(word, verdict_names, "a verdict", &verdict, error))
        return false;
    expectation->verdicts[verdict] = true;
    return true;
}

static bool read_verdicts(const cJSON *value, Expectation *expectation, GError **error)
{
    if (cJSON_IsArray(value) && value->child) {
        for (const cJSON *item = value->child; item; item = item->next)
            if (!read_verdicts(item, expectation, error))
                return false;
        return true;
    }
    if (!cJSON_IsString(value) || !*value->valuestring)
        return bad_input(error, "write a verdict, such as \"safe\", or a list of one or more");
    g_auto(GStrv) words = g_strsplit_set(value->valuestring, ",|", -1);
    for (char **word = words; *word; word++)
        if (!read_verdict(g_strstrip(*word), expectation, error))
            return false;
    return true;
}

static bool read_bound(const cJSON *value, const Expectation *expectation, double *bound,
                       GError **error)
{
    if (!cJSON_IsString(value) && !cJSON_IsNumber(value))
        return bad_input(error, "write one value, or a range such as {\"min\": 1, \"max\": 5}");
    g_autofree char *text = cJSON_IsString(value) ? g_strstrip(g_strdup(value->valuestring))
                                                  : g_strdup_printf("%.15g", value->valuedouble);
    if (expectation->subject == OF_SHARE) {
        bool is_read = value_share(text, bound, error);
        /* 0.7 / 100 is a hair less than what 7 sales in 1,000 give; 0.007 is the very same. */
        *bound = g_ascii_strtod(label_printf("%.15g", *bound).text, NULL);
        return is_read;
    }
    if (measures[expectation->measure].is_time) {
        Micros duration = 0;
        bool is_read = duration_parse(text, &duration, error);
        *bound = (double)duration;
        return is_read;
    }
    if (strchr(text, '%'))
        return bad_input(error, "\"%s\" is a percentage; for a share of the sales, write %s.share",
                         text, measures[expectation->measure].name);
    if (!value_is_number(text, bound) || !isfinite(*bound))
        return bad_input(error, "\"%s\" is not a number; write one like 0 or 1500", text);
    if (*bound < 0 && !measure_is_from_store(expectation->measure))
        return bad_input(error, "%s is negative, which this total never is; write 0 or more", text);
    if (expectation->subject == OF_EACH_SALE && *bound != floor(*bound))
        return bad_input(error, "%s is not a whole number; across sales, write %s.mean or .share",
                         text, measures[expectation->measure].name);
    return true;
}

static Label bound_text(const Expectation *expectation, double bound)
{
    if (expectation->subject == OF_SHARE)
        return label_printf("%.12g%%", bound * 100);
    if (measures[expectation->measure].is_time)
        return duration_text(llround(bound));
    return label_printf("%.15g", bound);
}

static bool read_range(const cJSON *value, Expectation *expectation, GError **error)
{
    if (!cJSON_IsObject(value)) {
        bool is_read = read_bound(value, expectation, &expectation->min, error);
        expectation->max = expectation->min;
        return is_read;
    }
    if (!value->child)
        return bad_input(error, "an empty range checks nothing; give it a \"min\" or a \"max\"");
    for (const cJSON *item = value->child; item; item = item->next) {
        bool is_min = g_ascii_strcasecmp(item->string, "min") == 0;
        if (!is_min && g_ascii_strcasecmp(item->string, "max") != 0)
            return bad_input(error, "a range has no \"%s\"; write \"min\" or \"max\"",
                             item->string);
        double *bound = is_min ? &expectation->min : &expectation->max;
        if (isfinite(*bound))
            return bad_input(error, "\"%s\" is given twice; keep one", item->string);
        if (!read_bound(item, expectation, bound, error))
            return false;
    }
    if (expectation->min > expectation->max)
        return bad_input(error, "the min, %s, is above the max, %s; swap them",
                         bound_text(expectation, expectation->min).text,
                         bound_text(expectation, expectation->max).text);
    return true;
}

bool expectation_read(const cJSON *entry, Expectation *expectation, GError **error)
{
    *expectation = (Expectation){.subject = OF_VERDICT, .min = -INFINITY, .max = INFINITY};
    const char *name = entry->string;
    bool is_read =
        g_ascii_strcasecmp(name, "verdict") == 0
            ? read_verdicts(entry, expectation, error)
            : read_name(name, expectation, error) && read_range(entry, expectation, error);
    if (!is_read)
        g_prefix_error(error, "expect \"%s\": ", name);
    return is_read;
}

/* With fewer sales, a share well above the bound would often show no case at all. */
int64_t expectation_sales_needed(const Expectation *expectation)
{
    double most = expectation->max;
    /* A count whose mean is at most 0.01 is above 0 in at most 1% of the sales. */
    bool limits_share =
        expectation->subject == OF_SHARE ||
        (expectation->subject == OF_MEAN && !measures[expectation->measure].is_time);
    if (!limits_share || most <= 0 || most >= 1)
        return 0;
    return (int64_t)MIN(ceil(log(0.05) / log1p(-most)), 1e18);
}

static char *verdicts_text(const Expectation *expectation)
{
    GString *text = g_string_new("verdict");
    const char *joint = "is";
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (expectation->verdicts[verdict]) {
            g_string_append_printf(text, " %s %s", joint, verdict_names[verdict]);
            joint = "or";
        }
    }
    return g_string_free(text, FALSE);
}

char *expectation_text(const Expectation *expectation)
{
    if (expectation->subject == OF_VERDICT)
        return verdicts_text(expectation);
    g_autofree char *name = name_of(expectation->measure, expectation->subject);
    double min = expectation->min, max = expectation->max;
    if (isinf(min))
        return g_strdup_printf("%s <= %s", name, bound_text(expectation, max).text);
    if (isinf(max) || min == max)
        return g_strdup_printf("%s %s %s", name,
                               min == max ? "=" : ">=", bound_text(expectation, min).text);
    return g_strdup_printf("%s <= %s <= %s", bound_text(expectation, min).text, name,
                           bound_text(expectation, max).text);
}
