#include "world/virtual/crowd.h"

#include "world/virtual/arrivals.h"
#include "world/virtual/fibers.h"
#include "world/virtual/futile.h"
#include "world/virtual/messages.h"
#include "world/virtual/polling.h"
#include "world/virtual/stand_in.h"
#include "world/virtual/tasks.h"

static bool can_follow(const Simulator *sim)
{
    return sim->arrivals.crowd.stand_ins->leave_together && !sim->fibers.first_ready &&
           !sim->world.stopped;
}

/* When a timer or an expiry ends the quiet. */
static Micros next_alarm(const Simulator *sim)
{
    return MIN(timers_next_due(&sim->timers), sim->pollings.of_lock->next_expiry);
}

static bool is_first_poll(const Connection *message)
{
    const StandIn *stand_in = &message->fiber->stand_in;
    return stand_in->step == STAND_IN_POLLING && stand_in->poll.attempts == 0;
}

static void refuse_and_park(Simulator *sim, Fiber *fiber, Micros landing)
{
    sim->now = landing;
    stand_in_note_refusal(sim, fiber);
    stand_in_park(fiber);
}

/* The clock runs ahead to each poll's landing, and is then put back. */
void crowd_park_newcomers(Simulator *sim)
{
    Messages *messages = &sim->messages;
    Micros now = sim->now, rtt = sim->world.needs.rtt;
    if (!can_follow(sim) || sim->pollings.of_lock->make_polls_until >= now)
        return;
    Connection *poll;
    while ((poll = messages->first) && is_first_poll(poll) && poll->lands_at < next_alarm(sim)) {
        message_take(messages, poll);
        poll->fiber->messages--;
        refuse_and_park(sim, poll->fiber, poll->lands_at);
    }
    while (sim->buyers_alive < MOST_BUYERS_PRESENT) {
        sim->now = arrivals_next_due(&sim->arrivals);
        Micros landing = sim->now + rtt;
        if (landing >= MIN(next_alarm(sim), messages_next_due(messages)))
            break;
        Fiber *fiber = fiber_begin(sim, NULL, NULL, arrivals_take(sim));
        stand_in_begin(sim, fiber);
        refuse_and_park(sim, fiber, landing);
    }
    sim->now = now;
}

void crowd_send_home(Simulator *sim)
{
    if (!can_follow(sim))
        return;
    Polling *polling = sim->pollings.of_lock;
    Micros until = MIN(MIN(next_alarm(sim), polling->make_polls_until + 1),
                       MIN(messages_next_due(&sim->messages), arrivals_next_due(&sim->arrivals)));
    int count = 0;
    for (; !parking_is_empty(&polling->parking); count++) {
        Parked *parked = parking_first(&polling->parking, sim->now);
        Fiber *fiber = CONTAINER_OF(parked, Fiber, parked);
        if (parked->next.arrival >= until || fiber->stand_in.step != STAND_IN_PARKED)
            break;
        sim->now = parked->next.arrival;
        fiber->task.lock_round_trips = parked->next.attempts + 1;
        timers_cancel(&sim->timers, &fiber->timer);
        parking_remove(&polling->parking, parked);
        fiber_end(sim, fiber);
    }
    if (count)
        sim->arrivals.crowd.stand_ins->leave_together(sim->arrivals.crowd.context, count);
}
