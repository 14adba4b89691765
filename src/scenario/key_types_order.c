/* The kinds of value that describe orders: a range of counts, a share, and popularity. */
#include "scenario/key.h"
#include "scenario/value.h"

#include <string.h>

#define STEEPEST_ZIPF 10

static bool read_range(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    g_autofree char *text = value_text(value, error);
    if (!text)
        return false;
    CountRange *range = &FIELD_AS(CountRange);
    char *dots = strstr(text, "..");
    if (dots)
        *dots = '\0';
    if (!value_count(text, key->least, key->most, &range->least, error) ||
        !value_count(dots ? dots + 2 : text, key->least, key->most, &range->most, error))
        return false;
    return range->least <= range->most || bad_input(error, "the range is reversed; write %d..%d",
                                                    (int)range->most, (int)range->least);
}

static cJSON *write_range(const Key *key, const Scenario *scenario)
{
    CountRange range = FIELD_AS(CountRange);
    if (range.least == range.most)
        return cJSON_CreateNumber((double)range.least);
    return cJSON_CreateString(label_printf("%d..%d", (int)range.least, (int)range.most).text);
}

static bool read_share(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    g_autofree char *text = value_text(value, error);
    return text && value_share(text, &FIELD_AS(double), error);
}

static cJSON *write_share(const Key *key, const Scenario *scenario)
{
    return value_exact_number(FIELD_AS(double));
}

static bool read_popularity(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    g_autofree char *text = value_text(value, error);
    if (!text)
        return false;
    g_autofree char *name = value_name(text);
    g_auto(GStrv) parts = g_regex_split_simple("^zipf *\\((.*)\\)$", name, G_REGEX_RAW, 0);
    double *exponent = &FIELD_AS(double);
    *exponent = 0;
    if (g_str_equal(name, "even") ||
        (g_strv_length(parts) > 1 && value_is_number(parts[1], exponent) && *exponent >= 0 &&
         *exponent <= STEEPEST_ZIPF))
        return true;
    return bad_input(
        error, "\"%s\" is not a popularity; write even, or zipf(1.1) with a number from 0 to %d",
        text, STEEPEST_ZIPF);
}

static cJSON *write_popularity(const Key *key, const Scenario *scenario)
{
    Label zipf = label_printf("zipf(%s)", value_number_text(FIELD_AS(double)).text);
    return cJSON_CreateString(FIELD_AS(double) == 0 ? "even" : zipf.text);
}

const KeyType key_range = {"N", read_range, write_range, NULL};
const KeyType key_share = {"SHARE", read_share, write_share, NULL};
const KeyType key_popularity = {"NAME", read_popularity, write_popularity, NULL};
