#include "scenario/distribution_text.h"

#include "scenario/value.h"

#include <math.h>
#include <string.h>

static bool parse_form(const char *text, int depth, Distribution *into, GError **error);

/* Splits at the commas that no brackets enclose, and stops once it has more than `most` parts. */
static GPtrArray *split_at_commas(const char *text, size_t most)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    int depth = 0;
    for (const char *start = text, *at = text; parts->len <= most; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!*at || (*at == ',' && depth == 0)) {
            g_ptr_array_add(parts, g_strstrip(g_strndup(start, (size_t)(at - start))));
            start = at + 1;
        }
        if (!*at)
            break;
    }
    return parts;
}

static bool parse_range(const char *text, Distribution *into, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    if (g_strv_length(ends) != 2 || !*ends[0] || !*ends[1] || *ends[1] == '.')
        return bad_input(error,
                         "\"%s\" is not a range; write two times with two dots between, "
                         "like 10ms..2s",
                         text);
    if (!duration_parse(ends[0], &into->low, error) || !duration_parse(ends[1], &into->high, error))
        return false;
    if (into->low > into->high)
        return bad_input(error, "the range \"%s\" is reversed; write %s..%s", text,
                         duration_text(into->high).text, duration_text(into->low).text);
    return true;
}

static bool parse_backoff(const char *inside, Distribution *into, GError **error)
{
    if (!parse_range(inside, into, error))
        return false;
    if (into->low == 0)
        return bad_input(error, "a backoff from 0 never grows; start it at 1ms, for example");
    return true;
}

static bool parse_lognormal(const char *inside, Distribution *into, GError **error)
{
    g_autoptr(GPtrArray) parts = split_at_commas(inside, 2);
    for (size_t i = 0; i < parts->len && parts->len == 2; i++) {
        g_auto(GStrv) pair = g_strsplit(parts->pdata[i], "=", 2);
        if (g_strv_length(pair) != 2)
            break;
        g_autofree char *name = value_name(pair[0]);
        bool is_median = strcmp(name, "median") == 0 || strcmp(name, "p50") == 0;
        if (!is_median && strcmp(name, "p99") != 0)
            break;
        if (!value_duration(pair[1], 1, is_median ? &into->low : &into->high, error))
            return false;
    }
    if (!into->low || !into->high)
        return bad_input(error, "a lognormal needs its median and its p99; write one like "
                                "lognormal(median=120ms, p99=900ms)");
    if (into->low > into->high)
        return bad_input(error, "the p99, %s, is below the median, %s; swap them",
                         duration_text(into->high).text, duration_text(into->low).text);
    return true;
}

static bool parse_mix_part(const char *text, int depth, double *weight, Distribution *part,
                           GError **error)
{
    size_t length = strcspn(text, "%(");
    if (text[length] != '%')
        return bad_input(
            error, "\"%s\" has no percentage; write a mix like mix(99%% 20ms..80ms, 1%% 3s)", text);
    g_autofree char *share = g_strndup(text, length + 1);
    if (!value_share(share, weight, error) || !parse_form(text + length + 1, depth, part, error))
        return false;
    if (part->kind == DISTRIBUTION_BACKOFF || part->kind == DISTRIBUTION_MEASURED)
        return bad_input(error, "a backoff or a file cannot be part of a mix; give it alone");
    return true;
}

static bool parse_mix(const char *inside, int depth, Distribution *into, GError **error)
{
    if (depth >= DEEPEST_MIX)
        return bad_input(error, "mixes are nested too deeply; the limit is %d", DEEPEST_MIX);
    g_autoptr(GPtrArray) parts = split_at_commas(inside, MOST_MIX_PARTS);
    if (parts->len > MOST_MIX_PARTS)
        return bad_input(error, "the mix has too many parts; the limit is %d", MOST_MIX_PARTS);

    into->count = parts->len;
    into->parts = g_new0(Distribution, into->count);
    into->weights = g_new0(double, into->count);
    double total = 0;
    for (size_t i = 0; i < into->count; i++) {
        if (!parse_mix_part(parts->pdata[i], depth + 1, &into->weights[i], &into->parts[i], error))
            return false;
        total += into->weights[i];
    }
    if (fabs(total - 1) > 1e-11)
        return bad_input(error, "the parts of the mix add up to %.12g%%; make them 100%%",
                         total * 100);
    return true;
}

/* NAME(INSIDE) */
static bool parse_call(const char *text, int depth, Distribution *into, GError **error)
{
    static const char *const names[] = {"exp", "lognormal", "mix", "backoff", NULL};
    static const DistributionKind kinds[] = {DISTRIBUTION_EXPONENTIAL, DISTRIBUTION_LOGNORMAL,
                                             DISTRIBUTION_MIX, DISTRIBUTION_BACKOFF};
    g_auto(GStrv) halves = g_strsplit(text, "(", 2);
    char *inside = halves[1];
    int index = 0;
    if (!value_choice(halves[0], names, "a distribution", &index, NULL)) {
        g_autofree char *name = value_name(halves[0]);
        if (strcmp(name, "uniform") == 0)
            return bad_input(error, "write a uniform range as its two ends, like 0ms..2s");
        return value_unknown(name, names, "a distribution", error);
    }
    if (!g_str_has_suffix(inside, ")"))
        return bad_input(error, "\"%s\" does not end in \")\"; close the bracket", text);
    inside[strlen(inside) - 1] = '\0';

    into->kind = kinds[index];
    switch (into->kind) {
    case DISTRIBUTION_EXPONENTIAL:
        return duration_parse(inside, &into->low, error);
    case DISTRIBUTION_LOGNORMAL:
        return parse_lognormal(inside, into, error);
    case DISTRIBUTION_MIX:
        return parse_mix(inside, depth, into, error);
    default:
        return parse_backoff(inside, into, error);
    }
}

/* Any form but a list. */
static bool parse_form(const char *text, int depth, Distribution *into, GError **error)
{
    g_autofree char *form = g_strstrip(g_strdup(text));
    if (form[0] == '@') {
        into->kind = DISTRIBUTION_MEASURED;
        return form[1] || bad_input(error, "\"@\" names no file; write one like @times.csv");
    }
    if (strchr(form, '('))
        return parse_call(form, depth, into, error);
    if (strstr(form, "..")) {
        into->kind = DISTRIBUTION_UNIFORM;
        return parse_range(form, into, error);
    }
    into->kind = DISTRIBUTION_FIXED;
    if (duration_parse(form, &into->low, error))
        return true;
    if (g_regex_match_simple("^[0-9][^-~]*[-~] *[0-9]", form, 0, 0))
        g_prefix_error(error, "a range takes two dots, like 10ms..2s: ");
    else if (g_regex_match_simple("/|\\.[a-z]{2,}$", form, G_REGEX_CASELESS, 0))
        g_prefix_error(error, "a file takes an @, like @times.csv: ");
    return false;
}

static bool parse_list(const GPtrArray *times, Distribution *into, GError **error)
{
    if (times->len == 0)
        return bad_input(error, "the list is empty; give it a time or more");
    if (times->len > LONGEST_LIST)
        return bad_input(error,
                         "the list is too long; the limit is %s times. For work, put them in a "
                         "file and write @FILE; for arrival, give a rate",
                         count_text(LONGEST_LIST).text);
    into->kind = DISTRIBUTION_LIST;
    into->count = times->len;
    into->times = g_new(Micros, into->count);
    for (size_t i = 0; i < into->count; i++) {
        if (!duration_parse(times->pdata[i], &into->times[i], error)) {
            g_prefix_error(error, "time %zu of the list: ", i + 1);
            return false;
        }
    }
    return true;
}

static bool parse_array(const cJSON *array, Distribution *into, GError **error)
{
    g_autoptr(GPtrArray) times = g_ptr_array_new_with_free_func(g_free);
    for (const cJSON *item = array->child; item; item = item->next) {
        char *text = value_text(item, error);
        if (!text) {
            g_prefix_error(error, "time %u of the list: ", times->len + 1);
            return false;
        }
        g_ptr_array_add(times, text);
    }
    return parse_list(times, into, error);
}

bool distribution_from_json(const cJSON *value, Distribution *distribution, GError **error)
{
    if (cJSON_IsArray(value))
        return parse_array(value, distribution, error);
    g_autofree char *text = value_text(value, error);
    if (!text)
        return false;
    g_strstrip(text);
    if (g_regex_match_simple("^0,[0-9]+ ?[a-z]+$", text, G_REGEX_CASELESS, 0))
        return bad_input(error, "\"%s\" could be one time or two; write 0.%s, or 0ms,%s", text,
                         text + 2, text + 2);
    g_autoptr(GPtrArray) parts = split_at_commas(text, LONGEST_LIST);
    if (parts->len > 1 && text[0] != '@')
        return parse_list(parts, distribution, error);
    return parse_form(text, 0, distribution, error);
}

/* A short percentage if one reads back as this very weight. */
static Label weight_text(double weight)
{
    Label text = label_printf("%.15g", weight * 100);
    return g_ascii_strtod(text.text, NULL) / 100 == weight ? text : value_number_text(weight * 100);
}

static void append_form(GString *text, const Distribution *form)
{
    Label low = duration_text(form->low), high = duration_text(form->high);
    switch (form->kind) {
    case DISTRIBUTION_UNIFORM:
        g_string_append_printf(text, "%s..%s", low.text, high.text);
        break;
    case DISTRIBUTION_EXPONENTIAL:
        g_string_append_printf(text, "exp(%s)", low.text);
        break;
    case DISTRIBUTION_LOGNORMAL:
        g_string_append_printf(text, "lognormal(median=%s, p99=%s)", low.text, high.text);
        break;
    case DISTRIBUTION_BACKOFF:
        g_string_append_printf(text, "backoff(%s..%s)", low.text, high.text);
        break;
    case DISTRIBUTION_MIX:
        for (size_t i = 0; i < form->count; i++) {
            g_string_append_printf(text, "%s%s%% ", i ? ", " : "mix(",
                                   weight_text(form->weights[i]).text);
            append_form(text, &form->parts[i]);
        }
        g_string_append_c(text, ')');
        break;
    case DISTRIBUTION_MEASURED:
        g_string_append_printf(text, "@%s", form->measured->name);
        break;
    default:
        g_string_append(text, low.text);
    }
}

cJSON *distribution_to_json(const Distribution *distribution)
{
    if (distribution->kind == DISTRIBUTION_LIST) {
        cJSON *list = cJSON_CreateArray();
        for (size_t i = 0; i < distribution->count; i++)
            cJSON_AddItemToArray(list,
                                 cJSON_CreateString(duration_text(distribution->times[i]).text));
        return list;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    append_form(text, distribution);
    return cJSON_CreateString(text->str);
}
