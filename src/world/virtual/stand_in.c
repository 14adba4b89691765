#include "world/virtual/stand_in.h"

#include "world/virtual/fibers.h"
#include "world/virtual/futile.h"
#include "world/virtual/messages.h"
#include "world/virtual/polling.h"

/* A fault on the server could drop a poll in flight, and only a buyer knows what to do then. */
static bool can_have_stand_ins(const Simulator *sim)
{
    const World *world = &sim->world;
    return sim->arrivals.crowd.stand_ins && sim->pollings.mode == POLLS_PARKED &&
           sim->pollings.count == 1 && world->needs.lock_nodes == 1 && world->needs.rtt > 0 &&
           !world->needs.server_faults && !world->chooser && !world->trace;
}

void stand_in_begin(Simulator *sim, Fiber *fiber)
{
    if (!can_have_stand_ins(sim))
        return;
    const Crowd *crowd = &sim->arrivals.crowd;
    StandIn *stand_in = &fiber->stand_in;
    stand_in->step = STAND_IN_ASLEEP;
    stand_in->poll.random = &stand_in->random;
    stand_in->poll.since = sim->now;
    crowd->stand_ins->comes(crowd->context, fiber->task.buyer, &stand_in->poll);
}

static StandInAnswer hand_over(Fiber *fiber, bool is_poll_there)
{
    fiber->stand_in.step = STAND_IN_NONE;
    fiber->is_backdated = is_poll_there;
    fiber->task.polls_so_far = &fiber->stand_in.poll;
    return STAND_IN_HANDS_OVER;
}

static StandInAnswer leave(Simulator *sim, Fiber *fiber)
{
    const Crowd *crowd = &sim->arrivals.crowd;
    crowd->stand_ins->leaves(crowd->context, &fiber->task);
    return STAND_IN_LEAVES;
}

static StandInAnswer wait_as(Fiber *fiber, StandInStep step, FiberState state, Micros until)
{
    fiber->stand_in.step = step;
    fiber_wait(fiber, state, until);
    return STAND_IN_WAITS;
}

/* The message is empty. It only keeps the poll's place among the others. */
static StandInAnswer send_poll(Simulator *sim, Fiber *fiber)
{
    Micros landing = sim->now + sim->world.needs.rtt;
    /* A poll can still win after the sale has stopped, but a buyer can no longer start. */
    if (polling_may_win_by(sim->pollings.of_lock, landing) ||
        landing >= sim->arrivals.crowd.stand_ins->until)
        return hand_over(fiber, false);
    message_send(sim, connection_for(fiber, ROLE_LOCK), NULL);
    return wait_as(fiber, STAND_IN_POLLING, FIBER_CALLING, FOREVER);
}

void stand_in_note_refusal(Simulator *sim, Fiber *fiber)
{
    fiber->attempt.began = sim->now - sim->world.needs.rtt;
    fiber->attempt.round_trips_before = fiber->task.lock_round_trips++;
    fiber->attempt.wake_alls_before = sim->pollings.of_lock->wake_alls;
    fiber->stand_in.poll.attempts++;
}

void stand_in_park(Fiber *fiber)
{
    wait_as(fiber, STAND_IN_PARKED, FIBER_PARKED, futile_park(fiber, &fiber->stand_in.poll));
}

static StandInAnswer see_stock(Simulator *sim, Fiber *fiber, const Reply *stock)
{
    const Crowd *crowd = &sim->arrivals.crowd;
    Poll *poll = &fiber->stand_in.poll;
    if (!crowd->stand_ins->sees_stock(crowd->context, &fiber->task, stock) || sim->world.stopped)
        return leave(sim, fiber);
    if (fiber->attempt.wake_alls_before != sim->pollings.of_lock->wake_alls)
        return wait_as(fiber, STAND_IN_ASLEEP, FIBER_SLEEPING, sim->now + poll_draw_sleep(poll));
    stand_in_park(fiber);
    return STAND_IN_WAITS;
}

/* A poll has reached the server. */
static StandInAnswer land_poll(Simulator *sim, Fiber *fiber)
{
    const Crowd *crowd = &sim->arrivals.crowd;
    const Command *look = crowd->stand_ins->look;
    const Polling *polling = sim->pollings.of_lock;
    Poll *poll = &fiber->stand_in.poll;
    Micros rtt = sim->world.needs.rtt;
    bool is_last = poll->attempts + 1 >= poll->most_attempts ||
                   sim->now + (look ? rtt : 0) >= poll->give_up_at;
    if (is_last || !polling_is_taken(polling, sim->now))
        return hand_over(fiber, true);

    stand_in_note_refusal(sim, fiber);
    crowd->stand_ins->is_refused(crowd->context, &fiber->task, poll);
    if (!look)
        return see_stock(sim, fiber, NULL);
    message_send(sim, connection_for(fiber, ROLE_STOCK), look);
    return wait_as(fiber, STAND_IN_LOOKING, FIBER_CALLING, FOREVER);
}

StandInAnswer stand_in_step(Simulator *sim, Fiber *fiber)
{
    StandInStep step = fiber->stand_in.step;
    if (step == STAND_IN_LOOKING)
        return see_stock(sim, fiber, connection_for(fiber, ROLE_STOCK)->reply);
    if (step == STAND_IN_PARKED)
        futile_count(fiber, &fiber->stand_in.poll);
    if (!sim->world.stopped)
        return step == STAND_IN_ASLEEP ? send_poll(sim, fiber) : land_poll(sim, fiber);
    fiber->task.lock_round_trips += step == STAND_IN_POLLING;
    return leave(sim, fiber);
}
