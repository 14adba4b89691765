/* Every percentile that flashlock reports is by nearest rank. */
#pragma once

#include "base/duration.h"

#include <math.h>

/* The rank, from 1, of the least value that has this share of all `count` at or below it. */
static inline double nearest_rank(double count, double share)
{
    /* 0.07 x 100 is a hair above 7 in binary, which must not round up to 8. */
    return ceil(count * share * (1 - 1e-14));
}

/* For sorting Micros, the shortest first. */
static inline int compare_times(const void *first, const void *second)
{
    Micros a = *(const Micros *)first, b = *(const Micros *)second;
    return (a > b) - (a < b);
}
