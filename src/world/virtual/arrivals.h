/*
 * When each buyer starts. Those who come at once start one after another, in an order that the seed
 * picks: a machine wakes its threads in turn, and a server answers one command at a time. They stay
 * that far apart when they poll, which decides how long a free lock lies idle.
 */
#pragma once

#include "world/virtual/simulator.h"

void arrivals_open(Simulator *sim, const Crowd *crowd);

/* No more buyers will start. */
void arrivals_close(Arrivals *arrivals);

/* The number of the buyer whose start is due. */
int arrivals_take(Simulator *sim);

static inline Micros arrivals_next_due(const Arrivals *arrivals)
{
    return MIN(arrivals->next_start, arrivals->next_due);
}
