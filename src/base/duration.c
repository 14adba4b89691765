#include "base/duration.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Longest first. */
static const TimeUnit units[] = {
    {"h", HOUR, {"hour", "hours"}},
    {"m", MINUTE, {"min", "mins", "minute", "minutes"}},
    {"s", SECOND, {"sec", "secs", "second", "seconds", "秒"}},
    {"ms", MILLISECOND, {"msec", "msecs", "millis", "millisecond", "milliseconds", "毫秒"}},
    {"us", 1, {"µs", "μs", "usec", "usecs", "micros", "microsecond", "microseconds", "微秒"}},
    {"ns", 1e-3, {"nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"}},
};

static bool spells(const char *word, size_t length, const char *name)
{
    return g_ascii_strncasecmp(word, name, length) == 0 && !name[length];
}

const TimeUnit *time_unit_at(const char *word, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (spells(word, length, units[i].name))
            return &units[i];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        for (const char *const *name = units[i].other_names; *name; name++)
            if (spells(word, length, *name))
                return &units[i];
    return NULL;
}

const TimeUnit *time_unit_named(const char *word)
{
    return time_unit_at(word, strlen(word));
}

Micros duration_unit(const char *name)
{
    const TimeUnit *unit = time_unit_named(name);
    return unit ? (Micros)unit->micros : 0;
}

bool duration_parse(const char *text, Micros *duration, GError **error)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    if (word[0] == '-')
        return bad_input(error, "\"%s\" is negative; a duration is 0 or more", word);

    g_autofree char *digits = g_strndup(word, strspn(word, "0123456789."));
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    if (end == digits || *end)
        return bad_input(error, "\"%s\" is not a duration; write one like 500ms or 1.5s", word);

    const char *unit_name = word + strlen(digits);
    unit_name += strspn(unit_name, " ");
    Micros unit = duration_unit(unit_name);
    if (!*unit_name && number != 0)
        return bad_input(error, "\"%s\" has no unit; write %sms or %ss", word, word, word);
    if (*unit_name && !unit)
        return bad_input(error,
                         "\"%s\" is not a duration; write a number, with a point for any "
                         "decimals, and then us, ms, s, m or h",
                         word);

    double micros = number * (double)unit;
    if (micros > (double)LONGEST_DURATION)
        return bad_input(error, "\"%s\" is too long; the limit is %s", word,
                         duration_text(LONGEST_DURATION).text);
    if (micros > 0 && llround(micros) == 0)
        return bad_input(error, "\"%s\" is too short; write 0, or 1us or more", word);
    *duration = llround(micros);
    return true;
}

Label duration_text(Micros duration)
{
    if (duration % MILLISECOND != 0 || duration == 0)
        return label_printf("%.15gms", duration_in_ms(duration));
    size_t i = 0;
    while (duration % (Micros)units[i].micros != 0)
        i++;
    return label_printf("%" PRId64 "%s", duration / (Micros)units[i].micros, units[i].name);
}

Label duration_words(Micros duration)
{
    double ms = duration_in_ms(duration);
    if (fabs(ms) < 10)
        return label_printf("%.2g ms", ms);
    return label_printf("%s ms", count_text(llround(ms)).text);
}
