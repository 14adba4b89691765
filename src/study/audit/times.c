#include "study/audit/times.h"

#include "base/percentile.h"

static void add_count(Times *times, Micros rounded, int64_t count)
{
    if (!times->counts)
        times->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    int64_t *pair = g_hash_table_lookup(times->counts, &rounded);
    if (!pair) {
        pair = g_memdup2((int64_t[]){rounded, 0}, 2 * sizeof *pair);
        g_hash_table_add(times->counts, pair);
    }
    pair[1] += count;
    times->count += count;
}

void times_add(Times *times, Micros time)
{
    time = MAX(time, 0);
    Micros step = 1;
    while (time / step >= 1000)
        step *= 10;
    add_count(times, (time + step / 2) / step * step, 1);
    times->max = MAX(times->max, time);
}

void times_merge(Times *into, const Times *from)
{
    g_autoptr(GList) pairs = from->counts ? g_hash_table_get_keys(from->counts) : NULL;
    for (const GList *link = pairs; link; link = link->next)
        add_count(into, ((int64_t *)link->data)[0], ((int64_t *)link->data)[1]);
    into->max = MAX(into->max, from->max);
}

void times_clear(Times *times)
{
    g_clear_pointer(&times->counts, g_hash_table_unref);
}

static Micros at_share(const Times *times, const GList *pairs, double share)
{
    int64_t rank = (int64_t)nearest_rank((double)times->count, share);
    while (pairs->next && (rank -= ((int64_t *)pairs->data)[1]) > 0)
        pairs = pairs->next;
    return MIN(((int64_t *)pairs->data)[0], times->max);
}

Percentiles times_percentiles(const Times *times)
{
    if (!times->count)
        return (Percentiles){NEVER, NEVER, NEVER};
    g_autoptr(GList) pairs = g_list_sort(g_hash_table_get_keys(times->counts), compare_times);
    return (Percentiles){at_share(times, pairs, 0.5), at_share(times, pairs, 0.99), times->max};
}
