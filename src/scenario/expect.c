#include "scenario/expect.h"

#include "scenario/value.h"

#include <math.h>
#include <string.h>

/* JSON can hold 1e999, but cannot save it again. */
static bool is_finite_number(const cJSON *value)
{
    return cJSON_IsNumber(value) && isfinite(value->valuedouble);
}

static bool check_member(const cJSON *member, GError **error)
{
    static const char *const bounds[] = {"min", "max", NULL};
    if (is_finite_number(member) || cJSON_IsString(member))
        return true;
    if (cJSON_IsObject(member) && !value_members(member, bounds, "a bound", error))
        return false;
    bool good = member->child != NULL;
    for (const cJSON *item = member->child; item; item = item->next)
        good &= cJSON_IsString(item) || (is_finite_number(item) && cJSON_IsObject(member));
    if (!good)
        return bad_input(error, "this expects nothing that can be checked; write a value, bounds "
                                "like {\"min\": 1, \"max\": 5}, or a list of verdicts");
    return true;
}

bool expect_check_shape(const cJSON *expect, GError **error)
{
    if (!cJSON_IsObject(expect))
        return bad_input(error, "it is not an object; write one like "
                                "{\"verdict\": \"safe\", \"oversold\": 0}");
    if (!value_members(expect, NULL, NULL, error))
        return false;
    for (const cJSON *member = expect->child; member; member = member->next) {
        if (!check_member(member, error)) {
            g_prefix_error(error, "%s: ", member->string);
            return false;
        }
    }
    return true;
}

static cJSON *figure_from_text(const char *text)
{
    double number = 0;
    if (value_is_number(text, &number) && isfinite(number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(text);
}

/* "safe,at-risk" is a list. */
static cJSON *verdicts_from_text(const char *text)
{
    g_auto(GStrv) names = g_strsplit_set(text, ",|", -1);
    if (!names[1])
        return cJSON_CreateString(text);
    cJSON *list = cJSON_CreateArray();
    for (char **name = names; *name; name++)
        cJSON_AddItemToArray(list, cJSON_CreateString(g_strstrip(*name)));
    return list;
}

bool expect_add_text(cJSON *expect, const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*([^<>=!\\s]+)\\s*(<=|>=|==?)\\s*([^<>=!\\s][^<>=!]*)$", lower, 0, 0);
    if (g_strv_length(parts) < 4)
        return bad_input(error,
                         "\"%s\" is not NAME=VALUE, NAME<=VALUE or NAME>=VALUE; write one like "
                         "'oversold=0' or 'wait_ms.p99<=2s', in quotes",
                         text);
    const char *name = parts[1], *sign = parts[2], *figure = g_strstrip(parts[3]);
    const char *bound = sign[0] == '<' ? "max" : "min";
    bool is_exact = sign[0] == '=', is_verdict = strcmp(name, "verdict") == 0;

    cJSON *earlier = cJSON_GetObjectItemCaseSensitive(expect, name);
    if (earlier && (is_exact || !cJSON_IsObject(earlier) || cJSON_HasObjectItem(earlier, bound)))
        return bad_input(error, "\"%s\" is repeated; %s", name,
                         is_verdict ? "list the verdicts in one, like verdict=safe,at-risk"
                                    : "give it one value, or one <= and one >=");
    if (is_exact)
        cJSON_AddItemToObject(expect, name,
                              is_verdict ? verdicts_from_text(figure) : figure_from_text(figure));
    else
        cJSON_AddItemToObject(earlier ? earlier : cJSON_AddObjectToObject(expect, name), bound,
                              figure_from_text(figure));
    return true;
}
