#include "scenario/measured/measured.h"

#include "base/percentile.h"

Measured *measured_new(const char *name)
{
    Measured *measured = g_atomic_rc_box_new0(Measured);
    measured->name = g_strdup(name);
    measured->notes = g_ptr_array_new_with_free_func(g_free);
    return measured;
}

Measured *measured_ref(Measured *measured)
{
    return g_atomic_rc_box_acquire(measured);
}

static void clear(void *data)
{
    Measured *measured = data;
    g_free(measured->name);
    g_free(measured->checksum);
    g_free(measured->metric);
    g_free(measured->unit);
    g_ptr_array_unref(measured->notes);
    g_free(measured->times);
    g_free(measured->at_most);
}

void measured_unref(Measured *measured)
{
    if (measured)
        g_atomic_rc_box_release_full(measured, clear);
}

/* How many of the ascending `values` are `limit` or less. */
static size_t count_up_to(const int64_t *values, size_t count, int64_t limit)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (values[middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The point of observation number `rank`, from 0; point_count if that is in the open bucket. */
static size_t point_of(const Measured *measured, int64_t rank)
{
    if (!measured->at_most)
        return (size_t)rank;
    return count_up_to(measured->at_most, measured->point_count, rank);
}

Micros measured_quantile(const Measured *measured, double fraction)
{
    int64_t needed = (int64_t)nearest_rank((double)measured->count, fraction);
    size_t point = point_of(measured, CLAMP(needed, 1, measured->count) - 1);
    return point < measured->point_count ? measured->times[point] : FOREVER;
}

int64_t measured_above(const Measured *measured, Micros time)
{
    size_t points = count_up_to(measured->times, measured->point_count, time);
    if (measured->at_most && points > 0)
        return measured->count - measured->at_most[points - 1];
    return measured->count - (int64_t)points;
}

Micros measured_draw(const Measured *measured, Random *random)
{
    size_t point = point_of(measured, random_below(random, measured->count));
    return measured->times[MIN(point, measured->point_count - 1)];
}

bool measured_draw_is_open(const Measured *measured, Random random, Micros limit)
{
    return measured->at_most && limit > measured->times[measured->point_count - 1] &&
           point_of(measured, random_below(&random, measured->count)) == measured->point_count;
}
