/* The tail of a distribution, computed and not sampled, so that one in a billion is exact too. */
#pragma once

#include "scenario/distribution.h"

/* The chance that a draw is longer than `time`. For a list, the share of its times that are. */
double distribution_tail(const Distribution *distribution, Micros time);

/* The least time whose tail is no more than `chance`; FOREVER if there is none. */
Micros distribution_time_at_tail(const Distribution *distribution, double chance);

/* Where the known tail of measured times ends. Only a histogram's open bucket lies beyond it. */
static inline Micros tail_last_known(const Measured *measured)
{
    return measured->times[measured->point_count - 1];
}

/* The least time up to `longest` that passes, or FOREVER. If one passes, all longer ones must. */
Micros least_time_that(bool (*passes)(const void *context, Micros time), const void *context,
                       Micros longest);
