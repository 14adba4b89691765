/* How figures and names read, wherever they are shown. */
#include "render/text/sections.h"

Tint tone_tint(Tone tone)
{
    static const Tint tints[] = {[TONE_NEUTRAL] = TINT_PLAIN,
                                 [TONE_GOOD] = TINT_GOOD,
                                 [TONE_WARNING] = TINT_WARNING,
                                 [TONE_STUCK] = TINT_BAD,
                                 [TONE_BAD] = TINT_BAD};
    return tints[tone];
}

/* In plain text, a verdict with no answer would not stand out at all. */
Tint verdict_tint(Verdict verdict)
{
    Tone tone = verdict_words[verdict].tone;
    return tone == TONE_NEUTRAL ? TINT_WARNING : tone_tint(tone);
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

Tint measure_tint(Measure measure)
{
    return tone_tint(measure_tone(measure));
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
