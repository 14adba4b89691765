#include "history/timing.h"

#include "base/percentile.h"

/* Moves the value of this rank, counted from 0, to its sorted place: Hoare's selection. */
static Micros select_rank(Micros *values, int64_t count, int64_t rank)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        Micros pivot = values[low + (high - low) / 2];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                Micros swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
    return values[rank];
}

static Micros largest(const Micros *values, int64_t count)
{
    Micros most = INT64_MIN;
    for (int64_t i = 0; i < count; i++)
        most = MAX(most, values[i]);
    return most;
}

/* p50, p99 and the largest, each by nearest rank, with so many more times that had no end. */
static void rank_times(Micros *times, int64_t count, int64_t endless, int64_t *three)
{
    static const double shares[] = {0.5, 0.99, 1};
    int64_t done = 0;
    for (size_t i = 0; count + endless && i < G_N_ELEMENTS(shares); i++) {
        int64_t rank = (int64_t)nearest_rank((double)(count + endless), shares[i]) - 1;
        if (rank >= count - 1) {
            three[i] = rank < count ? largest(times + done, count - done) : FOREVER;
            continue;
        }
        three[i] = select_rank(times + done, count - done, rank - done);
        done = rank;
    }
}

/* NEVER if it is unknown. */
static Micros time_of(const Entry *entry, bool is_wait)
{
    const Hold *hold = &entry->hold;
    if (!hold->n)
        return NEVER;
    if (is_wait)
        return hold->requested == NEVER ? NEVER : hold->acquired - hold->requested;
    return entry->ended == NEVER ? NEVER : entry->ended - hold->acquired;
}

void time_holds(const Checker *checker, Outcome *outcome)
{
    const Entries *entries = &checker->entries;
    g_autofree Micros *times = g_new(Micros, entries->count + 1);
    for (int is_wait = 0; is_wait <= 1; is_wait++) {
        const GArray *dropped = is_wait ? entries->dropped_waits : entries->dropped_lengths;
        int64_t count = 0;
        for (; count < dropped->len; count++)
            times[count] = g_array_index(dropped, Micros, count);
        for (int32_t n = 1; n <= entries->count; n++) {
            times[count] = time_of(entries_at(entries, n), is_wait);
            count += times[count] != NEVER;
        }
        rank_times(times, count, 0, &outcome->values[is_wait ? TIMING_WAIT_P50 : TIMING_HOLD_P50]);
        if (is_wait && checker->gave_up)
            rank_times(times, count, checker->gave_up, outcome->waits_of_all);
    }
}
