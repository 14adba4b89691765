/* How figures and names read, wherever they are shown. */
#include "render/text/sections.h"

Tint verdict_tint(Verdict verdict)
{
    return verdict == VERDICT_SAFE ? TINT_GOOD : verdict >= VERDICT_STUCK ? TINT_BAD : TINT_WARNING;
}

const char *key_string(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

int64_t key_number(const cJSON *object, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(value) ? (int64_t)CLAMP(value->valuedouble, -1e18, 1e18) : 0;
}

Label counted(int64_t count, const char *noun)
{
    return label_printf("%s %s%s", count_text(count).text, noun, count == 1 ? "" : "s");
}

Label measure_title(Measure measure)
{
    g_autoptr(GString) title = g_string_new(measures[measure].name);
    g_string_replace(title, "_ms", "", 1);
    return label_printf("%s", g_strdelimit(title->str, "_.", ' '));
}

Tint measure_tint(Measure measure)
{
    switch (measure) {
    case TOTAL_OVERSOLD:
    case TOTAL_DUPLICATE_ITEMS:
    case TOTAL_STOCK_DRIFT:
        return TINT_BAD;
    case TOTAL_UNSOLD:
    case TOTAL_OVERRUNS:
    case TOTAL_OVERLAPS:
    case TOTAL_FAILED_RELEASES:
    case TOTAL_FOREIGN_RELEASES:
    case TOTAL_REJECTED_WRITES:
    case TOTAL_CANCELLED_ORDERS:
    case TOTAL_GAVE_UP:
    case TIMING_STALL_MAX:
        return TINT_WARNING;
    default:
        return TINT_PLAIN;
    }
}

Label injection_words(const Injection *injection)
{
    const char *kind = fault_kind_names[injection->kind];
    return injection->length ? label_printf("%s %s", kind, duration_text(injection->length).text)
                             : label_printf("%s", kind);
}

char *row_name(const Row *row, bool with_scenario)
{
    GString *name = g_string_new(with_scenario ? row->scenario : "");
    for (const cJSON *key = row->vary ? row->vary->child : NULL; key; key = key->next)
        g_string_append_printf(name, "%s%s=%s", name->len ? " " : "", key->string,
                               key->valuestring);
    return g_string_free(name, FALSE);
}

double verdict_share(const Summary *summary, Verdict verdict)
{
    return (double)summary->verdicts[verdict] / (double)MAX(summary->runs, 1);
}

Label worst_words(const Summary *summary)
{
    const char *name = verdict_names[summary->verdict];
    double share = verdict_share(summary, summary->verdict);
    return share == 1 ? label_printf("%s", name)
                      : label_printf("%s %s", name, percent_text(share).text);
}
