#include "scenario/distribution.h"

#include <math.h>

/* How many standard deviations above the median a normal distribution's 99th percentile lies. */
#define P99_IN_DEVIATIONS 2.3263478740408408

static Micros bounded(double micros)
{
    return micros < (double)LONGEST_DURATION ? llround(micros) : LONGEST_DURATION;
}

double distribution_log_deviation(const Distribution *lognormal)
{
    return log((double)lognormal->high / (double)lognormal->low) / P99_IN_DEVIATIONS;
}

static Micros backoff_at(const Distribution *backoff, int64_t index)
{
    if (index >= 63 || backoff->low > backoff->high >> index)
        return backoff->high;
    return backoff->low << index;
}

static const Distribution *pick_part(const Distribution *mix, Random *random)
{
    double rest = random_fraction(random);
    size_t i = 0;
    while (i + 1 < mix->count && rest >= mix->weights[i])
        rest -= mix->weights[i++];
    return &mix->parts[i];
}

/* Kept apart, so that fixed and uniform draws pay nothing for these. */
G_GNUC_NO_INLINE static Micros draw_shaped(const Distribution *shape, Random *random, int64_t index)
{
    switch (shape->kind) {
    case DISTRIBUTION_EXPONENTIAL:
        return bounded((double)shape->low * random_exponential(random));
    case DISTRIBUTION_LOGNORMAL:
        return bounded((double)shape->low *
                       exp(distribution_log_deviation(shape) * random_normal(random)));
    case DISTRIBUTION_BACKOFF:
        return backoff_at(shape, index);
    case DISTRIBUTION_LIST:
        return shape->times[(size_t)index % shape->count];
    case DISTRIBUTION_MIX:
        return distribution_draw(pick_part(shape, random), random, index);
    default:
        return measured_draw(shape->measured, random);
    }
}

Micros distribution_draw(const Distribution *distribution, Random *random, int64_t index)
{
    if (distribution->kind == DISTRIBUTION_FIXED)
        return distribution->low;
    if (distribution->kind == DISTRIBUTION_UNIFORM)
        return distribution->low + random_below(random, distribution->high - distribution->low + 1);
    return draw_shaped(distribution, random, index);
}

static TimeRange range_of_both(TimeRange one, TimeRange other)
{
    return (TimeRange){MIN(one.least, other.least), MAX(one.most, other.most),
                       MAX(one.longest_known, other.longest_known)};
}

static TimeRange range_between(Micros least, Micros most)
{
    return (TimeRange){least, most, most};
}

TimeRange distribution_range(const Distribution *distribution)
{
    const Measured *measured = distribution->measured;
    TimeRange range = {FOREVER, 0, 0};
    if (measured) {
        range = range_between(measured->rounded_up ? 0 : measured->times[0],
                              measured->times[measured->point_count - 1]);
        range.most = measured_above(measured, range.most) ? FOREVER : range.most;
    } else if (distribution->count) {
        for (size_t i = 0; i < distribution->count; i++)
            range = range_of_both(
                range, distribution->parts
                           ? distribution_range(&distribution->parts[i])
                           : range_between(distribution->times[i], distribution->times[i]));
    } else {
        range = range_between(distribution->low, MAX(distribution->low, distribution->high));
        bool has_tail = distribution->kind == DISTRIBUTION_EXPONENTIAL ||
                        distribution->kind == DISTRIBUTION_LOGNORMAL;
        if (has_tail && !distribution_is_steady(distribution, 0))
            range = (TimeRange){0, FOREVER, range.most};
    }
    return range;
}

bool distribution_is_steady(const Distribution *distribution, int64_t index)
{
    switch (distribution->kind) {
    case DISTRIBUTION_FIXED:
        return true;
    case DISTRIBUTION_UNIFORM:
    case DISTRIBUTION_LOGNORMAL:
        return distribution->low == distribution->high;
    case DISTRIBUTION_EXPONENTIAL:
        return distribution->low == 0;
    case DISTRIBUTION_BACKOFF:
        return backoff_at(distribution, index) == distribution->high;
    case DISTRIBUTION_LIST:
        return distribution->count == 1;
    default:
        return false;
    }
}

void distribution_clear(Distribution *distribution)
{
    for (size_t i = 0; distribution->parts && i < distribution->count; i++)
        distribution_clear(&distribution->parts[i]);
    g_free(distribution->parts);
    g_free(distribution->weights);
    g_free(distribution->times);
    g_clear_pointer(&distribution->measured, measured_unref);
    *distribution = (Distribution){0};
}
