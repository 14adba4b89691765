/* How long something takes: the forms of the `work` and `retry` keys. */
#pragma once

#include "base/duration.h"
#include "base/random.h"
#include "scenario/measured/measured.h"

typedef enum {
    DISTRIBUTION_FIXED,       /* low */
    DISTRIBUTION_UNIFORM,     /* low to high */
    DISTRIBUTION_EXPONENTIAL, /* low is the mean */
    DISTRIBUTION_LOGNORMAL,   /* low is the median, high the 99th percentile */
    DISTRIBUTION_BACKOFF,     /* low, doubling at each draw up to high */
    DISTRIBUTION_LIST,        /* times, in turn */
    DISTRIBUTION_MIX,         /* one of parts, by weights */
    DISTRIBUTION_MEASURED,    /* measured */
} DistributionKind;

typedef struct Distribution {
    DistributionKind kind;
    Micros low, high;
    size_t count; /* of times, or of parts and weights */
    Micros *times;
    struct Distribution *parts;
    double *weights; /* they add up to 1 */
    Measured *measured;
} Distribution;

/* Draw number `index`, counted from 0. Never above LONGEST_DURATION. */
Micros distribution_draw(const Distribution *distribution, Random *random, int64_t index);

typedef struct {
    Micros least, most;   /* FOREVER if there is no most */
    Micros longest_known; /* the longest time that the distribution names */
} TimeRange;

/* What its draws lie between. */
TimeRange distribution_range(const Distribution *distribution);

/* Whether draw number `index` and all later ones are the same. */
bool distribution_is_steady(const Distribution *distribution, int64_t index);

/* The standard deviation of a lognormal's logarithm. */
double distribution_log_deviation(const Distribution *lognormal);

/* Frees what it holds, and leaves a fixed 0. */
void distribution_clear(Distribution *distribution);
