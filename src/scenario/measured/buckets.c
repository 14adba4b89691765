#include "base/list.h"
#include "scenario/measured/reading.h"

#include <math.h>

#define MOST_TIMES 1e15

bool buckets_add(Reading *reading, Micros bound, double count, int64_t line, GError **error)
{
    if (!(count >= 0 && count <= MOST_TIMES))
        return bad_line(error, line, "%s",
                        "its count is too large, or below the count before it; each count must "
                        "include all shorter times");
    if (reading->buckets->len == MOST_BUCKETS)
        return bad_input(error, "the limit is %s buckets", count_text(MOST_BUCKETS).text);
    Bucket bucket = {bound, llround(count)};
    if (bucket.count > 0)
        g_array_append_val(reading->buckets, bucket);
    return true;
}

static int by_bound(const void *one, const void *other)
{
    Micros left = ((const Bucket *)one)->bound, right = ((const Bucket *)other)->bound;
    return (left > right) - (left < right);
}

bool buckets_finish(Reading *reading, GError **error)
{
    GArray *buckets = reading->buckets;
    Measured *measured = reading->measured;
    g_array_sort(buckets, by_bound);
    measured->rounded_up = true;
    measured->times = g_new(Micros, buckets->len);
    measured->at_most = g_new(int64_t, buckets->len);
    size_t points = 0;
    list_each(const Bucket, bucket, buckets) {
        measured->count += bucket->count;
        if ((double)measured->count > MOST_TIMES)
            return bad_input(error, "the limit is %g times in all", MOST_TIMES);
        if (bucket->bound == FOREVER)
            continue;
        points += points == 0 || measured->times[points - 1] != bucket->bound;
        measured->times[points - 1] = bucket->bound;
        measured->at_most[points - 1] = measured->count;
    }
    measured->point_count = points;
    if (points > 0 && !reading->has_fixed_bounds)
        measured->longest_seen = measured->times[points - 1];
    reading_note(reading, "The file is a summary, so each time is rounded up to a known value.");
    if (points > 0 && measured->at_most[points - 1] < measured->count)
        reading_note(
            reading, "%s of the times are above %s. The file does not say how far above.",
            percent_text(1 - (double)measured->at_most[points - 1] / (double)measured->count).text,
            duration_words(measured->times[points - 1]).text);
    return true;
}
