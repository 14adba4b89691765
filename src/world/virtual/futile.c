#include "world/virtual/futile.h"

/* How many random sleeps to play forward in search of the poll at which a buyer gives up. */
enum { LOOK_AHEAD = 1024 };

Micros futile_last_poll(const Parked *parked, const Poll *poll, Micros first_from)
{
    int64_t most = poll->most_attempts - 1;
    if (!distribution_is_steady(parked->retry, poll->attempts + LOOK_AHEAD))
        most = MIN(most, poll->attempts + LOOK_AHEAD);
    NextPoll last = parked->next;
    parked_skip(parked, &last, first_from, most);
    return last.arrival;
}

Parked *futile_plan(Fiber *fiber, const Poll *poll, Micros way_to_server)
{
    Micros now = simulator_of(&fiber->task)->now;
    Micros sleep = poll_draw_sleep(poll);
    Parked *parked = &fiber->parked;
    parked->retry = poll->retry;
    parked->busy = now - fiber->attempt.began;
    parked->shortest_sleep = poll->failed ? SHORTEST_SLEEP_AFTER_FAILURE : 0;
    parked->period = parked_steady_period(parked, 0);
    parked->next = (NextPoll){now + sleep + way_to_server, poll->attempts, *poll->random};
    return parked;
}

Micros futile_park(Fiber *fiber, const Poll *poll)
{
    Micros way_to_server = simulator_of(&fiber->task)->messages.shortest_poll;
    Parked *parked = futile_plan(fiber, poll, way_to_server);
    parking_add(&polling_of(&fiber->task)->parking, parked);
    if (poll->most_attempts == UNLIMITED && poll->give_up_at >= FOREVER)
        return FOREVER;
    return futile_last_poll(parked, poll, poll->give_up_at + way_to_server - parked->busy);
}

void futile_count(Fiber *fiber, Poll *poll)
{
    Task *task = &fiber->task;
    Parked *parked = &fiber->parked;
    if (parked->next.arrival < simulator_of(task)->now)
        parked_skip(parked, &parked->next, simulator_of(task)->now, UNLIMITED);
    task->lock_round_trips += (parked->next.attempts - poll->attempts) *
                              (task->lock_round_trips - fiber->attempt.round_trips_before);
    poll->attempts = parked->next.attempts;
    *poll->random = parked->next.random;
}
