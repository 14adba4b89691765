#include "base/text.h"

#include <stdbool.h>
#include <string.h>

Label label_printf(const char *format, ...)
{
    Label label;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

static char *write_digits(char *out, int64_t value, bool grouped)
{
    char reversed[32];
    size_t length = 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        if (grouped && length % 4 == 3)
            reversed[length++] = ',';
        reversed[length++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        *out++ = '-';
    while (length)
        *out++ = reversed[--length];
    *out = '\0';
    return out;
}

Label count_text(int64_t count)
{
    Label label = {0};
    write_digits(label.text, count, true);
    return label;
}

Label counted(int64_t count, const char *noun)
{
    return label_printf("%s %s%s", count_text(count).text, noun, count == 1 ? "" : "s");
}

char *integer_write(char *out, int64_t value)
{
    return write_digits(out, value, false);
}

Label integer_text(int64_t value)
{
    Label label = {0};
    integer_write(label.text, value);
    return label;
}

Label percent_text(double fraction)
{
    /* Rounding must not turn "nearly always" into "always". */
    if (fraction >= 0.9995 && fraction < 1)
        return label_printf(">99.9%%");
    return label_printf("%.3g%%", fraction * 100);
}

static bool steers_terminal(gunichar character)
{
    bool reorders = (character >= 0x202A && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069);
    return reorders || g_unichar_iscntrl(character);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (steers_terminal(character))
            g_string_append_printf(printable, "\\u%04x", character);
        else
            g_string_append_unichar(printable, character);
    }
    return g_string_free(printable, FALSE);
}

enum { LONGEST_NAME = 64 };

/* Levenshtein's distance, ignoring letter case. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t row[LONGEST_NAME + 1];
    size_t length = strnlen(to, LONGEST_NAME);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; from[i] && i < LONGEST_NAME; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (g_ascii_tolower(from[i]) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = MAX(strlen(word) / 2, 2) + 1;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

void text_add_sentence(GString *text, const char *words)
{
    g_string_append_printf(text, "%s%c%s.", text->len ? " " : "", g_ascii_toupper(*words),
                           words + 1);
}

void note_add(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&note));
}

void note_add_all(GPtrArray *notes, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        note_add(notes, "%s", (char *)more->pdata[i]);
}
