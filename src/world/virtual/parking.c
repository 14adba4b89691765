#include "world/virtual/parking.h"

enum { NOT_IN_RING = -1, SOON = 2 * MILLISECOND };
enum { FEWEST_IN_TURNS = 8, MOST_IN_TURNS = 128 };

static Micros draw_period(const Parked *parked, Random *random, int64_t attempts)
{
    Micros sleep = distribution_draw(parked->retry, random, attempts);
    return parked->busy + MAX(sleep, parked->shortest_sleep);
}

Micros parked_steady_period(const Parked *parked, int64_t attempts)
{
    return distribution_is_steady(parked->retry, attempts)
               ? draw_period(parked, &(Random){0}, attempts)
               : 0;
}

/* Only a back-off starts with no period, and has one later. */
static bool backs_off(const Parked *parked)
{
    return parked->retry->kind == DISTRIBUTION_BACKOFF;
}

void parked_skip(const Parked *parked, NextPoll *next, Micros moment, int64_t most_attempts)
{
    Micros arrival = next->arrival, period = parked->period;
    int64_t attempts = next->attempts;
    while (!period && arrival < moment && attempts < most_attempts) {
        arrival += draw_period(parked, &next->random, attempts++);
        if (backs_off(parked))
            period = parked_steady_period(parked, attempts);
    }
    if (arrival < moment && attempts < most_attempts) {
        int64_t polls = MIN((moment - arrival + period - 1) / period, most_attempts - attempts);
        arrival += polls * period;
        attempts += polls;
    }
    next->arrival = arrival;
    next->attempts = attempts;
}

static void ring_make(Parking *parking, size_t bucket_count)
{
    parking->bucket_count = bucket_count;
    parking->buckets = g_new0(Parked *, bucket_count);
    parking->used_buckets = g_new0(uint64_t, (bucket_count + 63) / 64);
    parking->in_ring = parking->used_words = 0;
}

static void ring_set_period(Parking *parking, Micros period)
{
    parking->period = period;
    parking->shift = (int)g_bit_storage((gulong)period / parking->bucket_count);
}

void parking_init(Parking *parking, bool expects_crowd)
{
    parking->others = g_ptr_array_new();
    parking->soon = g_ptr_array_new();
    ring_make(parking, expects_crowd ? RING_BUCKETS : FEW_BUCKETS);
}

void parking_clear(Parking *parking)
{
    g_ptr_array_unref(parking->others);
    g_ptr_array_unref(parking->soon);
    g_free(parking->buckets);
    g_free(parking->used_buckets);
}

static void ring_add(Parking *parking, Parked *parked)
{
    parked->phase = parked->next.arrival % parking->period;
    size_t bucket = (size_t)parked->phase >> parking->shift;
    Parked *head = parking->buckets[bucket];
    parking->in_ring++;
    if (!head) {
        parking->buckets[bucket] = parked->before = parked->after = parked;
        parking->used_buckets[bucket / 64] |= UINT64_C(1) << bucket % 64;
        parking->used_words |= UINT64_C(1) << bucket / 64;
        return;
    }
    Parked *before = head->before;
    if (parked->phase < head->phase)
        parking->buckets[bucket] = parked;
    else
        while (before->phase > parked->phase)
            before = before->before;
    parked->before = before;
    parked->after = before->after;
    before->after = parked->after->before = parked;
}

/* Buyers of one phase keep their order. */
static void ring_grow(Parking *parking)
{
    g_autofree Parked **few = parking->buckets;
    g_free(parking->used_buckets);
    ring_make(parking, RING_BUCKETS);
    ring_set_period(parking, parking->period);
    for (size_t bucket = 0; bucket < FEW_BUCKETS; bucket++) {
        if (few[bucket])
            few[bucket]->before->after = NULL;
        for (Parked *parked = few[bucket], *next; parked; parked = next) {
            next = parked->after;
            ring_add(parking, parked);
        }
    }
}

static void ring_remove(Parking *parking, Parked *parked)
{
    size_t bucket = (size_t)parked->phase >> parking->shift;
    parking->in_ring--;
    parked->before->after = parked->after;
    parked->after->before = parked->before;
    if (parking->buckets[bucket] != parked)
        return;
    parking->buckets[bucket] = parked->after != parked ? parked->after : NULL;
    if (!parking->buckets[bucket] &&
        !(parking->used_buckets[bucket / 64] ^= UINT64_C(1) << bucket % 64))
        parking->used_words ^= UINT64_C(1) << bucket / 64;
}

/* The bits above bit number `bit`. */
static uint64_t above(uint64_t bits, size_t bit)
{
    return bits & ~UINT64_C(1) << bit;
}

/* The first at this phase or after it, going round the ring. */
static Parked *ring_from(const Parking *parking, Micros phase)
{
    size_t bucket = (size_t)phase >> parking->shift;
    Parked *parked = parking->buckets[bucket];
    if (parked && parked->before->phase >= phase) {
        while (parked->phase < phase)
            parked = parked->after;
        return parked;
    }
    size_t word = bucket / 64;
    uint64_t later = above(parking->used_buckets[word], bucket % 64);
    if (!later) {
        uint64_t later_words = above(parking->used_words, word);
        word = (size_t)__builtin_ctzll(later_words ? later_words : parking->used_words);
        later = parking->used_buckets[word];
    }
    return parking->buckets[word * 64 + (size_t)__builtin_ctzll(later)];
}

static Parked *ring_first(const Parking *parking, Micros now)
{
    Parked *first = ring_from(parking, now % parking->period);
    if (first->next.arrival >= now + parking->period) /* it has just made this moment's poll */
        first = ring_from(parking, (now + 1) % parking->period);
    parked_skip(first, &first->next, now, UNLIMITED);
    return first;
}

/* Only a buyer whose every sleep is the same can join the ring. Another might skip a period. */
static bool fits_ring(const Parking *parking, const Parked *parked)
{
    return parked->period && (!parking->in_ring || parked->period == parking->period);
}

static void ring_join(Parking *parking, Parked *parked)
{
    if (parked->period != parking->period)
        ring_set_period(parking, parked->period);
    if (parking->bucket_count == FEW_BUCKETS && parking->in_ring >= (size_t)8 * FEW_BUCKETS)
        ring_grow(parking);
    ring_add(parking, parked);
}

static void others_remove(Parking *parking, Parked *parked)
{
    Parked *last = parking->others->pdata[parking->others->len - 1];
    last->index = parked->index;
    g_ptr_array_remove_index_fast(parking->others, (guint)parked->index);
    g_ptr_array_remove_fast(parking->soon, parked);
    if (!parking->others->len)
        parking->soon_until = 0;
}

void parking_add(Parking *parking, Parked *parked)
{
    if (parking->first && parked->next.arrival < parking->first->next.arrival)
        parking->first = NULL;
    if (fits_ring(parking, parked)) {
        ring_join(parking, parked);
        return;
    }
    parked->phase = NOT_IN_RING;
    parked->index = parking->others->len;
    g_ptr_array_add(parking->others, parked);
    if (parked->next.arrival < parking->soon_until)
        g_ptr_array_add(parking->soon, parked);
}

void parking_remove(Parking *parking, Parked *parked)
{
    parking->first = NULL;
    if (parked->phase == NOT_IN_RING)
        others_remove(parking, parked);
    else
        ring_remove(parking, parked);
}

/* Moves `other` up to `now`. Of two polls at one moment, the ring's is first, and then by index. */
static inline Parked *earlier_of(Parked *first, Parked *other, Micros now)
{
    if (other->next.arrival < now)
        parked_skip(other, &other->next, now, UNLIMITED);
    if (!first || other->next.arrival != first->next.arrival)
        return first && first->next.arrival < other->next.arrival ? first : other;
    return first->phase == NOT_IN_RING && other->index < first->index ? other : first;
}

/*
 * Skips random polls before `now`, until few buyers have any left. They take turns, one poll each.
 * That is faster than a loop for each buyer, whose end the processor cannot guess.
 */
static void skip_in_turns(void *const *buyers, guint count, Micros now)
{
    Parked *behind[MOST_IN_TURNS];
    guint left = 0;
    for (guint i = 0; i < count; i++) {
        Parked *parked = behind[left] = buyers[i];
        left += !parked->period && !backs_off(parked) && parked->next.arrival < now;
    }
    while (left >= FEWEST_IN_TURNS) {
        count = left;
        for (guint i = 0; i < count; i++) {
            NextPoll *next = &behind[i]->next;
            next->arrival += draw_period(behind[i], &next->random, next->attempts++);
        }
        left = 0;
        for (guint i = 0; i < count; i++) {
            Parked *parked = behind[left] = behind[i];
            left += parked->next.arrival < now;
        }
    }
}

static Parked *scan_others(Parking *parking, Parked *first, Micros now)
{
    for (guint i = 0; i < parking->others->len; i += MOST_IN_TURNS)
        skip_in_turns(parking->others->pdata + i, MIN(parking->others->len - i, MOST_IN_TURNS),
                      now);
    parking->soon_until = now + SOON;
    g_ptr_array_set_size(parking->soon, 0);
    for (guint i = parking->others->len; i-- > 0;) {
        Parked *other = parking->others->pdata[i];
        first = earlier_of(first, other, now);
        if (backs_off(other))
            other->period = parked_steady_period(other, other->next.attempts);
        if (backs_off(other) && fits_ring(parking, other)) {
            others_remove(parking, other);
            ring_join(parking, other);
        } else if (other->next.arrival < parking->soon_until) {
            g_ptr_array_add(parking->soon, other);
        }
    }
    return first;
}

Parked *parking_first(Parking *parking, Micros now)
{
    if (parking->first && parking->first->next.arrival >= now)
        return parking->first;
    Parked *first = parking->in_ring ? ring_first(parking, now) : NULL;
    for (guint i = 0; i < parking->soon->len; i++)
        first = earlier_of(first, parking->soon->pdata[i], now);
    if (parking->others->len && (!first || first->next.arrival >= parking->soon_until))
        first = scan_others(parking, first, now);
    return parking->first = first;
}
