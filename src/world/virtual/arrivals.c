#include "world/virtual/arrivals.h"

/* What one poll costs a machine, in microseconds. `scripts/bench waits` holds it against Redis. */
enum { THREAD_COST = 80, NODE_COST = 15 };

static int take_next_due(Arrivals *arrivals)
{
    const Crowd *crowd = &arrivals->crowd;
    arrivals->count++;
    arrivals->next_due =
        arrivals->count < crowd->count ? crowd->next_arrival(crowd->context) : FOREVER;
    return arrivals->count;
}

void arrivals_open(Simulator *sim, const Crowd *crowd)
{
    Arrivals *arrivals = &sim->arrivals;
    arrivals->crowd = *crowd;
    arrivals->random = random_stream(sim->seed, RANDOM_TIES, 0);
    arrivals->count = 0;
    arrivals->next_due = crowd->count ? crowd->next_arrival(crowd->context) : FOREVER;
    arrivals->waiting = 0;
    if (arrivals->next_due == 0)
        arrivals->at_barrier = g_renew(int, arrivals->at_barrier, crowd->count);
    while (arrivals->next_due == 0 && !sim->world.chooser) /* which lets them in by number */
        arrivals->at_barrier[arrivals->waiting++] = take_next_due(arrivals);
    arrivals->next_start = arrivals->waiting ? 0 : FOREVER;
}

void arrivals_close(Arrivals *arrivals)
{
    arrivals->next_due = arrivals->next_start = FOREVER;
}

/*
 * Buyers who come at once must meet, however short their work. With no lock server, they all start
 * together. With one, the first two do. With several, an attempt is about as long as a gap.
 */
static Micros gap_to_next_start(Simulator *sim)
{
    Arrivals *arrivals = &sim->arrivals;
    int nodes = sim->world.needs.lock_nodes, started = arrivals->count - arrivals->waiting;
    if (nodes == 0 || (nodes == 1 && started == 1))
        return 0;
    Micros mean = THREAD_COST + NODE_COST * nodes;
    return random_below(&arrivals->random, 2 * mean);
}

int arrivals_take(Simulator *sim)
{
    Arrivals *arrivals = &sim->arrivals;
    if (arrivals->next_due < arrivals->next_start)
        return take_next_due(arrivals);

    int *picked = &arrivals->at_barrier[random_below(&arrivals->random, arrivals->waiting)];
    int buyer = *picked;
    *picked = arrivals->at_barrier[--arrivals->waiting];
    arrivals->next_start = arrivals->waiting ? sim->now + gap_to_next_start(sim) : FOREVER;
    return buyer;
}
