#include "scenario/value.h"

#include <math.h>
#include <string.h>

char *value_text(const cJSON *value, GError **error)
{
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    if (cJSON_IsNumber(value))
        return g_strdup(value_number_text(value->valuedouble).text);
    if (cJSON_IsBool(value))
        return g_strdup(cJSON_IsTrue(value) ? "true" : "false");
    const char *found = cJSON_IsArray(value) ? "a list" : "an object";
    error_set(error, EXIT_BAD_INPUT, "%s is not allowed here; write a single value",
              cJSON_IsNull(value) ? "null" : found);
    return NULL;
}

char *value_name(const char *text)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(text, -1)), "_", '-');
}

bool value_is_number(const char *text, double *number)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    char *end = NULL;
    *number = g_ascii_strtod(word, &end);
    return end != word && !*end && !word[strspn(word, "0123456789.eE+-")];
}

bool value_count(const char *text, int64_t least, int64_t most, int64_t *count, GError **error)
{
    double number = 0;
    bool is_number = value_is_number(text, &number);
    if (is_number && (number < (double)least || number > (double)most))
        return bad_input(error, "%s is too %s; write a whole number from %s to %s", text,
                         number < (double)least ? "small" : "large", count_text(least).text,
                         count_text(most).text);
    /* Even "1.000" is refused: it is one to some, and a thousand to others. */
    if (!is_number || number != floor(number) || strchr(text, '.'))
        return bad_input(error,
                         "\"%s\" is not a whole number; write one from %s to %s, in digits alone",
                         text, count_text(least).text, count_text(most).text);
    *count = (int64_t)number;
    return true;
}

bool value_duration(const char *text, Micros least, Micros *duration, GError **error)
{
    if (!duration_parse(text, duration, error))
        return false;
    if (*duration < least)
        return bad_input(error, "\"%s\" is too short; write %s or more", text,
                         duration_text(least).text);
    return true;
}

bool value_share(const char *text, double *share, GError **error)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    bool is_percent = g_str_has_suffix(word, "%");
    if (is_percent)
        word[strlen(word) - 1] = '\0';
    bool is_number = value_is_number(word, share);
    if (is_percent)
        *share /= 100;
    if (!is_number || *share < 0 || *share > 1)
        return bad_input(
            error, "\"%s\" is not a share; write one from 0 to 1, or from 0%% to 100%%", text);
    return true;
}

bool value_choice(const char *text, const char *const *names, const char *noun, int *index,
                  GError **error)
{
    g_autofree char *name = value_name(text);
    for (int i = 0; names[i]; i++) {
        if (strcmp(name, names[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return value_unknown(text, names, noun, error);
}

bool value_unknown(const char *word, const char *const *names, const char *noun, GError **error)
{
    const char *nearest = text_nearest(word, names);
    g_autofree char *all = value_list_text(names, "and");
    if (nearest)
        return bad_input(error, "\"%s\" is not %s; did you mean \"%s\"? The choices are %s", word,
                         noun, nearest, all);
    return bad_input(error, "\"%s\" is not %s; the choices are %s", word, noun, all);
}

bool value_members(const cJSON *object, const char *const *names, const char *noun, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *member = object->child; member; member = member->next) {
        if (names && !g_strv_contains(names, member->string))
            return value_unknown(member->string, names, noun, error);
        if (!g_hash_table_add(seen, member->string))
            return bad_input(error, "\"%s\" is repeated; give it once", member->string);
    }
    return true;
}

Label value_number_text(double number)
{
    Label text = label_printf("%.15g", number);
    return g_ascii_strtod(text.text, NULL) == number ? text : label_printf("%.17g", number);
}

cJSON *value_exact_number(double number)
{
    if (g_ascii_strtod(label_printf("%.15g", number).text, NULL) == number)
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(value_number_text(number).text);
}

void value_append_plain(GString *text, const cJSON *value)
{
    if (!value->child) {
        char *json = cJSON_IsString(value) ? NULL : cJSON_PrintUnformatted(value);
        g_string_append(text, json ? json : value->valuestring);
        cJSON_free(json);
    }
    for (const cJSON *item = value->child; item; item = item->next) {
        if (cJSON_IsObject(value))
            g_string_append_printf(text, "%s=", item->string);
        g_string_append(text, cJSON_IsObject(item) ? "[" : "");
        value_append_plain(text, item);
        g_string_append(text, cJSON_IsObject(item) ? "]" : "");
        g_string_append(text, item->next ? "," : "");
    }
}

char *value_list_text(const char *const *names, const char *last_joint)
{
    GString *list = g_string_new(names[0]);
    for (size_t i = 1; names[0] && names[i]; i++) {
        if (names[i + 1])
            g_string_append_printf(list, ", %s", names[i]);
        else
            g_string_append_printf(list, " %s %s", last_joint, names[i]);
    }
    return g_string_free(list, FALSE);
}

static bool shell_leaves_alone(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_-+=.,:/@%", *at) && (unsigned char)*at < 0x80)
            return false;
    /* zsh expands a word that starts with "=". */
    return *word && *word != '=';
}

void value_append_word(GString *line, const char *word)
{
    g_autofree char *quoted = shell_leaves_alone(word) ? NULL : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted ? quoted : word);
}
