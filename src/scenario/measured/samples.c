/*
 * Whether 1,234 is about one or about a thousand may only show far down the file. Until then such
 * a time is kept as the larger, with its mark in the two lowest bits.
 */
#include "scenario/measured/reading.h"

#include <math.h>

enum { MOST_TIMES = 100000000, MARK_BITS = 2, MARK_MASK = 3 };

void spelling_see(Spelling *spelling, Number number, const char *text, int64_t line)
{
    spelling->has_whole |= number.mark == MARK_NONE && number.value != 0;
    Sighting *first = &(number.ambiguous ? spelling->ambiguous : spelling->decimal)[number.mark];
    if (!first->line)
        *first = (Sighting){line, excerpt(text)};
    if (number.has_space && spelling->spaced_count++ == 0)
        spelling->spaced = (Sighting){line, excerpt(text)};
}

bool spelling_decimal_mark(const Spelling *spelling, DecimalMark *mark, GError **error)
{
    *mark = MARK_COUNT;
    if (spelling->are_whole)
        return true;
    const Sighting *point = &spelling->decimal[MARK_POINT], *comma = &spelling->decimal[MARK_COMMA];
    if (point->line && comma->line)
        return bad_line(error, comma->line,
                        "\"%s\" has a decimal comma, but \"%s\" on line %s has a decimal point; "
                        "use the same one in the whole file",
                        comma->text.text, point->text.text, integer_text(point->line).text);
    const Sighting *doubt = NULL;
    if (!point->line && !comma->line) {
        point = &spelling->ambiguous[MARK_POINT];
        comma = &spelling->ambiguous[MARK_COMMA];
        if (point->line && spelling->has_whole && !spelling->has_other_units)
            doubt = point;
        if (comma->line && (point->line || spelling->has_whole || !spelling->semicolons))
            doubt = comma;
    }
    *mark = comma->line ? MARK_COMMA : MARK_POINT;
    return !doubt ||
           bad_line(error, doubt->line,
                    "\"%s\" is ambiguous: it may have decimals, or a thousands "
                    "separator; write 1250 with no separator, or 1.2500 with four decimals",
                    doubt->text.text);
}

bool samples_add(Reading *reading, Number number, int64_t line, GError **error)
{
    Measured *measured = reading->measured;
    Micros time = 0;
    if (!reading_convert(reading, number, line, &time, error))
        return false;
    if (measured->point_count == MOST_TIMES)
        return bad_input(error, "the limit is %s times; use a part", count_text(MOST_TIMES).text);
    if (measured->point_count == reading->room) {
        reading->room = 2 * reading->room + 1024;
        measured->times = g_renew(Micros, measured->times, reading->room);
    }
    if (number.ambiguous)
        time =
            llround(number_as_whole(number) * (number.unit ? number.unit : reading->unit)->micros);
    measured->times[measured->point_count++] =
        time << MARK_BITS | (number.ambiguous ? number.mark : MARK_NONE);

    Spelling *spelling = &reading->spelling;
    if (!spelling->unit)
        spelling->unit = number.unit;
    spelling->has_other_units |= number.unit && number.unit != spelling->unit;
    spelling->has_bare |= !number.unit && number.value != 0;
    return true;
}

bool samples_add_text(Reading *reading, const char *text, int64_t line, GError **error)
{
    Number number;
    if (number_parse(text, &number)) {
        spelling_see(&reading->spelling, number, text, line);
        return samples_add(reading, number, line, error);
    }
    if (!number_is_missing(text))
        return bad_line(error, line, "\"%s\" is not a time; write one like 530, 530ms or 0.53s",
                        excerpt(text).text);
    reading_leave_out(reading, line, "no value");
    return true;
}

static void insertion_sort(Micros *times, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Micros time = times[i];
        size_t at = i;
        for (; at > 0 && times[at - 1] > time; at--)
            times[at] = times[at - 1];
        times[at] = time;
    }
}

/* A radix sort in place, from the byte at `shift` down: qsort would double the memory. */
static void radix_sort(Micros *times, size_t count, int shift)
{
    enum { BINS = 256, FEW = 48 };
    if (count <= FEW) {
        insertion_sort(times, count);
        return;
    }
    size_t next[BINS], end[BINS] = {0};
    for (size_t i = 0; i < count; i++)
        end[(times[i] >> shift) % BINS]++;
    for (size_t bin = 0, total = 0; bin < BINS; bin++) {
        next[bin] = total;
        end[bin] = total += end[bin];
    }
    for (size_t bin = 0, start = 0; bin < BINS; start = end[bin++]) {
        while (next[bin] < end[bin]) {
            Micros time = times[next[bin]];
            size_t home = next[(time >> shift) % BINS]++;
            if ((size_t)(time >> shift) % BINS != bin) {
                times[next[bin]] = times[home];
                times[home] = time;
            }
        }
        if (shift > 0)
            radix_sort(times + start, end[bin] - start, MAX(shift - 8, 0));
    }
}

static bool name_unit(Reading *reading, GError **error)
{
    const Spelling *seen = &reading->spelling;
    if (!seen->unit)
        return true;
    if (!seen->has_other_units && (!seen->has_bare || seen->unit == reading->unit))
        return reading_settle_unit(reading, seen->unit, error);
    reading->measured->unit = seen->has_bare
                                  ? g_strdup_printf("as written, or else %s", reading->unit->name)
                                  : g_strdup("as written");
    return true;
}

bool samples_finish(Reading *reading, GError **error)
{
    Measured *measured = reading->measured;
    DecimalMark decimal = MARK_POINT;
    if (!spelling_decimal_mark(&reading->spelling, &decimal, error) || !name_unit(reading, error))
        return false;

    Micros longest = 0;
    for (size_t i = 0; i < measured->point_count; i++) {
        Micros time = measured->times[i] >> MARK_BITS;
        if ((measured->times[i] & MARK_MASK) == decimal)
            time = (time + 500) / 1000;
        measured->times[i] = time;
        longest = MAX(longest, time);
    }
    if (longest > LONGEST_DURATION)
        return bad_input(error, "it holds a time over the limit of %s",
                         duration_text(LONGEST_DURATION).text);
    radix_sort(measured->times, measured->point_count,
               MAX((int)g_bit_storage((gulong)longest) - 8, 0));
    measured->longest_seen = longest;
    measured->count = (int64_t)measured->point_count;
    return true;
}
