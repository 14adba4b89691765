#include "study/variants.h"

#include <string.h>

enum { MOST_VARIANTS = 2000 };

static void variant_clear(void *item)
{
    Variant *variant = item;
    g_free(variant->name);
    cJSON_Delete(variant->vary);
    draft_free(variant->draft);
    draft_free(variant->calm);
    g_clear_pointer(&variant->scenario, scenario_free);
}

GArray *variants_new(void)
{
    GArray *variants = list_new(sizeof(Variant), variant_clear);
    return variants;
}

bool variants_add(GArray *variants, const Draft *draft, const char *name, cJSON *vary,
                  GError **error)
{
    g_array_append_val(variants, ((Variant){.vary = vary, .draft = draft_copy(draft)}));
    Variant *variant = &g_array_index(variants, Variant, variants->len - 1);
    for (const cJSON *key = vary->child; key; key = key->next)
        if (!draft_set(variant->draft, key->string, key->valuestring, error))
            return false;
    variant->scenario = draft_resolve(variant->draft, error);
    if (variant->scenario)
        variant->name = g_strdup(name ? name : variant->scenario->name);
    return variant->scenario != NULL;
}

/* A list needs brackets here, as in [3ms,4ms], and its option takes it without them. */
static char *value_from(const char *start, const char *end)
{
    char *value = g_strstrip(g_strndup(start, end - start));
    if (value[0] == '[' && !strchr(value, '"'))
        g_strstrip(g_strdelimit(value, "[]", ' '));
    return value;
}

/* The key, and then its values. A comma inside brackets belongs to its value, as in mix(a, b). */
static GPtrArray *split_axis(const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) {
        error_set(error, EXIT_BAD_INPUT,
                  "--vary: \"%s\" is not KEY=A,B,...; write it like --vary ttl=1s,2s", text);
        return NULL;
    }
    GPtrArray *axis = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(axis, g_strdelimit(g_strstrip(g_strndup(text, equals - text)), "-", '_'));
    int depth = 0;
    for (const char *start = equals + 1, *at = start;; at++) {
        depth += *at ? (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL) : 0;
        if (*at && (*at != ',' || depth > 0))
            continue;
        g_ptr_array_add(axis, value_from(start, at));
        if (!*at)
            return axis;
        start = at + 1;
    }
}

/* "fault=kind=crash,hold=1" reads as two faults, the second of which has no kind. */
static bool check_faults_are_whole(const char *text, GError **error)
{
    if (!g_regex_match_simple("^ *fault *=[^[{]*, *(?!kind *=)[a-z]+ *=", text, G_REGEX_RAW, 0))
        return true;
    return bad_input(error, "--vary: a comma begins the next value, so put each fault in brackets, "
                            "as in --vary 'fault=[kind=crash,hold=1],[kind=evict,hold=1]'");
}

static bool read_axes(GPtrArray *axes, char **varied, GError **error)
{
    for (; varied && *varied; varied++) {
        GPtrArray *axis =
            check_faults_are_whole(*varied, error) ? split_axis(*varied, error) : NULL;
        if (!axis)
            return false;
        g_ptr_array_add(axes, axis);
        const char *key = axis->pdata[0];
        for (guint i = 0; i + 1 < axes->len; i++)
            if (g_str_equal(((GPtrArray *)axes->pdata[i])->pdata[0], key))
                return bad_input(error, "--vary: %s is varied twice; list its values once", key);
    }
    return true;
}

bool variants_add_varied(GArray *variants, const Comparison *comparison, GError **error)
{
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (!read_axes(axes, comparison->varied, error))
        return false;
    size_t choices = 1;
    for (guint i = 0; i < axes->len && choices <= MOST_VARIANTS; i++)
        choices *= ((GPtrArray *)axes->pdata[i])->len - 1;
    if (choices * comparison->drafts->len > MOST_VARIANTS)
        return bad_input(error, "--vary: that makes more than %s combinations; vary fewer values",
                         count_text(MOST_VARIANTS).text);

    for (size_t row = 0; row < choices * comparison->drafts->len; row++) {
        cJSON *vary = cJSON_CreateObject();
        for (size_t i = 0, stride = choices; i < axes->len; i++) {
            GPtrArray *axis = axes->pdata[i];
            stride /= axis->len - 1;
            cJSON_AddStringToObject(vary, axis->pdata[0],
                                    axis->pdata[1 + row / stride % (axis->len - 1)]);
        }
        if (!variants_add(variants, comparison->drafts->pdata[row / choices], NULL, vary, error))
            return false;
    }
    return true;
}
