#include "scenario/measured/number.h"

#include "scenario/measured/selector.h"

#include <math.h>
#include <string.h>

const TimeUnit *time_unit_within(const char *text)
{
    /* Whole words, or the end of a camelCase one. "req/s" and "per second" are rates. */
    g_autoptr(GRegex) words =
        g_regex_new("(?:(?<![A-Za-z0-9/'])(?<![Pp]er[ _])|(?<=[a-z])(?<![Pp]er)(?=[A-Z]))"
                    "(?:\xce\xbc[sS]|[A-Z]?[a-z]+|[A-Z]+)(?![a-z0-9-])|[\x80-\xff]+",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC); /* wide brackets */
    g_autoptr(GMatchInfo) match = NULL;
    const TimeUnit *found = NULL;
    for (g_regex_match(words, plain ? plain : text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        const TimeUnit *unit = time_unit_named(word);
        /* "min" is more often a minimum, and "hour" a time of day. */
        if (!unit || (unit->micros > SECOND && g_ascii_strcasecmp(word, "minutes") != 0))
            continue;
        if (found && unit != found)
            return NULL;
        found = unit;
    }
    return found;
}

/* A plain, no-break or narrow space. */
static size_t space_length(const char *at)
{
    if (at[0] == '\xc2' && at[1] == '\xa0')
        return 2;
    if (at[0] == '\xe2' && at[1] == '\x80' && (at[2] == '\xaf' || at[2] == '\x89'))
        return 3;
    return at[0] == ' ' || at[0] == '\t' || at[0] == '\xa0';
}

static const char *skip_spaces(const char *at)
{
    while (space_length(at))
        at += space_length(at);
    return at;
}

/* Appends digits to `value`, and says how many. */
static int take_digits(const char **at, double *value)
{
    int count = 0;
    for (; g_ascii_isdigit(**at); (*at)++, count++)
        *value = *value * 10 + (**at - '0');
    return count;
}

static bool is_group(const char *at)
{
    return g_ascii_isdigit(at[0]) && g_ascii_isdigit(at[1]) && g_ascii_isdigit(at[2]) &&
           !g_ascii_isdigit(at[3]);
}

static DecimalMark mark_of(char character)
{
    return character == '.' ? MARK_POINT : character == ',' ? MARK_COMMA : MARK_NONE;
}

/* Takes any groups of three digits, all after the same separator, and says how many. */
static int take_groups(const char **at, double *value)
{
    const char *separator = *at;
    size_t length = mark_of(**at) || **at == '\'' ? 1 : space_length(*at);
    int count = 0;
    for (; length && strncmp(*at, separator, length) == 0 && is_group(*at + length); count++) {
        *at += length;
        take_digits(at, value);
    }
    return count;
}

static bool take_exponent(const char **at, double *value)
{
    char *end = NULL;
    gint64 exponent = g_ascii_tolower(**at) == 'e' ? g_ascii_strtoll(*at + 1, &end, 10) : 0;
    if (!end || end == *at + 1)
        return false;
    *value *= pow(10, (double)CLAMP(exponent, -300, 300));
    *at = end;
    return true;
}

static bool take_digits_and_marks(const char **at, Number *number)
{
    bool starts_with_zero = **at == '0';
    int digits = take_digits(at, &number->value);
    DecimalMark grouping = mark_of(**at);
    bool may_group = digits >= 1 && digits <= 3 && !starts_with_zero;
    bool is_space = **at == ' ';
    int groups = may_group ? take_groups(at, &number->value) : 0;
    number->has_space = groups && is_space;

    double scale = 1;
    if (mark_of(**at)) {
        number->mark = mark_of(*(*at)++);
        int decimals = take_digits(at, &number->value);
        if ((groups && number->mark == grouping) || (decimals == 0 && number->mark == MARK_COMMA))
            return false;
        for (digits += decimals; decimals > 0; decimals--)
            scale *= 10;
    } else if (groups == 1 && grouping) {
        number->mark = grouping;
        number->ambiguous = true;
        scale = 1000;
    } else if (groups && grouping) {
        number->mark = grouping == MARK_POINT ? MARK_COMMA : MARK_POINT;
    }
    number->value /= scale;
    if (take_exponent(at, &number->value))
        number->ambiguous = false;
    return digits > 0 && digits < 100;
}

/* A number and any unit after it. Returns what follows, or NULL. */
static const char *take_number(const char *at, Number *number)
{
    *number = (Number){0};
    if (!take_digits_and_marks(&at, number))
        return NULL;
    at = skip_spaces(at);
    size_t length = 0;
    while (at[length] && !g_ascii_isdigit(at[length]) && !space_length(at + length))
        length++;
    if (length > 0 && !(number->unit = time_unit_at(at, length)))
        return NULL;
    return skip_spaces(at + length);
}

bool number_parse(const char *text, Number *number)
{
    text = skip_spaces(text);
    size_t minus = text[0] == '-' ? 1 : text[0] == '\xe2' && g_str_has_prefix(text, "−") ? 3 : 0;
    const char *rest = take_number(text + minus + (text[0] == '+'), number);
    while (rest && *rest) { /* Go prints 1m30.5s */
        Number part;
        rest = take_number(rest, &part);
        if (!rest || !number->unit || !part.unit || part.unit->micros >= number->unit->micros)
            return false;
        part.value += number->value * number->unit->micros / part.unit->micros;
        part.ambiguous = false;
        *number = part;
    }
    if (minus)
        number->value = -number->value;
    return rest != NULL;
}

double number_as_whole(Number number)
{
    return number.ambiguous ? number.value * 1000 : number.value;
}

bool number_is_missing(const char *text)
{
    return is_one_of(skip_spaces(text), WORDS("", "-", "n/a", "#n/a", "na", "nan", "null", "none"));
}
