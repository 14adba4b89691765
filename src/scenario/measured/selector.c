#include "scenario/measured/selector.h"

#include "base/text.h"

#include <string.h>

enum { MOST_CHOICES = 40, LONGEST_CHOICE = 200 };

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* A value in quotes, with escapes; or a bare one, as a shell leaves it. */
static const char *take_value(const char *at, GString *value)
{
    if (*at != '"' && *at != '\'') {
        size_t length = strcspn(at, ",}");
        g_string_append_len(value, at, (gssize)length);
        g_strstrip(value->str);
        return at + length;
    }
    for (char quote = *at++; *at != quote; at++) {
        bool escaped = *at == '\\';
        at += escaped;
        if (!*at)
            return NULL;
        g_string_append_c(value, escaped && *at == 'n' ? '\n' : *at);
    }
    return at + 1;
}

static const char *take_labels(const char *at, Selector *selector)
{
    for (at = skip_blanks(at); *at != '}'; at = skip_blanks(at + (*at == ','))) {
        size_t length = strcspn(at, "=:!,}"); /* k6 writes {label:value} */
        if (length == 0 || (at[length] != '=' && at[length] != ':') || at[length + 1] == '~')
            return NULL;
        g_ptr_array_add(selector->labels, g_strstrip(g_strndup(at, length)));
        GString *value = g_string_new(NULL);
        at = take_value(skip_blanks(at + length + 1), value);
        g_ptr_array_add(selector->values, g_string_free(value, FALSE));
        if (!at)
            return NULL;
        at = skip_blanks(at);
    }
    return at + 1;
}

const char *selector_parse(const char *text, Selector *selector)
{
    size_t length = strcspn(text, "{");
    *selector =
        (Selector){g_strstrip(g_strndup(text, length)), g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(g_free)};
    return text[length] ? take_labels(text + length + 1, selector) : text + length;
}

void selector_clear(Selector *selector)
{
    g_clear_pointer(&selector->name, g_free);
    g_clear_pointer(&selector->labels, g_ptr_array_unref);
    g_clear_pointer(&selector->values, g_ptr_array_unref);
}

const char *selector_value(void *data, const char *label)
{
    const Selector *selector = data;
    for (guint i = 0; i < selector->labels->len; i++)
        if (names_match(selector->labels->pdata[i], label))
            return selector->values->pdata[i];
    return NULL;
}

static char *folded(const char *name)
{
    g_autofree char *printable = text_printable(name);
    g_autofree char *lower = g_utf8_casefold(printable, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

bool names_match(const char *one, const char *other)
{
    if (g_ascii_strcasecmp(one, other) == 0)
        return true;
    if (g_str_is_ascii(one) || g_str_is_ascii(other))
        return false;
    g_autofree char *one_folded = folded(one);
    g_autofree char *other_folded = folded(other);
    return g_str_equal(one_folded, other_folded);
}

bool is_one_of(const char *word, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

bool text_matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

void choices_add(GPtrArray *choices, const char *name)
{
    if (choices->len <= MOST_CHOICES &&
        !g_ptr_array_find_with_equal_func(choices, name, g_str_equal, NULL))
        g_ptr_array_add(choices, g_strdup(name));
}

char *choices_text(const GPtrArray *choices)
{
    g_autoptr(GString) text = g_string_new(choices->len ? NULL : "none");
    for (guint i = 0; i < choices->len; i++)
        g_string_append_printf(text, "%s%.*s", i ? ", " : "", LONGEST_CHOICE,
                               i < MOST_CHOICES ? (const char *)choices->pdata[i] : "and more");
    return text_printable(text->str);
}
