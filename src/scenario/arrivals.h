/* When each buyer comes, as the scenario's `arrival` says. */
#pragma once

#include "scenario/scenario.h"

typedef struct {
    const Scenario *scenario;
    Random random;
    size_t listed; /* how many times of the scenario's list are used */
    double last;
} Arrivals;

static inline Arrivals arrivals_start(const Scenario *scenario, int64_t seed)
{
    return (Arrivals){scenario, .random = random_stream((uint64_t)seed, RANDOM_ARRIVAL, 0)};
}

/* The next buyer's time, from the start of the sale. */
static inline Micros arrivals_next(Arrivals *arrivals)
{
    const Distribution *list = &arrivals->scenario->arrivals;
    if (arrivals->listed < list->count)
        arrivals->last = (double)list->times[arrivals->listed++];
    double rate = arrivals->scenario->arrivals_per_second;
    if (rate > 0)
        arrivals->last += random_exponential(&arrivals->random) / rate * SECOND;
    return (Micros)MIN(arrivals->last, (double)FOREVER / 2);
}
