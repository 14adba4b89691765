#include "world/virtual/scheduler.h"

#include "base/interrupt.h"
#include "world/virtual/arrivals.h"
#include "world/virtual/crowd.h"
#include "world/virtual/fibers.h"
#include "world/virtual/lua/script.h"
#include "world/virtual/messages.h"
#include "world/virtual/polling.h"
#include "world/virtual/stand_in.h"
#include "world/virtual/steering.h"
#include "world/virtual/tasks.h"

static void start_buyer(Simulator *sim)
{
    if (sim->buyers_alive >= MOST_BUYERS_PRESENT)
        world_fail(&sim->supervisor->task,
                   "more than %s buyers were present at once; lower buyers or arrival, or set wait",
                   count_text(MOST_BUYERS_PRESENT).text);
    else
        stand_in_begin(sim, fiber_spawn(sim, NULL, NULL, arrivals_take(sim)));
}

static Connection *take_first_message(Simulator *sim)
{
    Connection *message = sim->messages.first;
    message_take(&sim->messages, message);
    if (message->later)
        fiber_prefetch(&sim->fibers, message->later->fiber);
    return message;
}

/* Moves the clock to the next event, and fires it. A message is returned instead, still to land. */
static Connection *advance(Simulator *sim)
{
    Micros landing = messages_next_due(&sim->messages);
    if (landing == sim->now) /* Nothing can come before it. A woken buyer's poll lands so. */
        return take_first_message(sim);
    Micros timer = timers_next_due(&sim->timers);
    Micros poll = polling_next_due(sim), arrival = arrivals_next_due(&sim->arrivals);
    Micros next = MIN(MIN(landing, timer), MIN(poll, arrival));
    if (next > LONGEST_SALE && !sim->world.stopped) {
        world_fail(&sim->supervisor->task,
                   "the sale would never end, or not within 100 years; set wait, tries or limit");
        return NULL;
    }
    g_assert(next < FOREVER);
    sim->now = MAX(next, sim->now);
    if (next == arrival) {
        start_buyer(sim);
    } else if (next == landing) {
        return take_first_message(sim);
    } else if (next == timer) {
        fiber_wake(CONTAINER_OF(timers_first(&sim->timers), Fiber, timer), IO_TIMED_OUT);
    } else {
        polling_fire(sim);
    }
    return NULL;
}

/* As advance, but the chooser says which event comes, and when. */
static Connection *advance_by_choice(Simulator *sim)
{
    Chooser *chooser = sim->world.chooser;
    int count = 0;
    const Move *moves = steering_moves(&sim->world, &count);
    Choice choice = sim->world.stopped ? (Choice){CHOICE_LET_GO, 0}
                                       : chooser->choose(chooser, moves, count, sim->now);
    if (choice.move < 0) {
        steering_let_go(sim);
        if (choice.move == CHOICE_STOP)
            world_halt(&sim->world);
        return NULL;
    }
    const Move *move = &moves[choice.move];
    sim->now = MAX(choice.at, sim->now);
    if (move->kind == MOVE_LAND) {
        Connection *message = connection_for(fiber_of_move(sim, move), move->role);
        message_take(&sim->messages, message);
        return message;
    }
    if (move->kind == MOVE_ARRIVE)
        start_buyer(sim);
    else if (move->kind != MOVE_EXPIRE)
        fiber_wake(fiber_of_move(sim, move), IO_TIMED_OUT);
    return NULL;
}

/* Lua may need more room than a fiber's stack has. And thousands of stacks must all stay short. */
static bool needs_host(const Simulator *sim, const Command *command)
{
    if (!command || !(command->script || command->steps))
        return false;
    return command->steps || fibers_are_many(&sim->fibers) ||
           !script_is_shallow(sim->lua, command->script);
}

/* NULL when the sale is over, or a message must land on the host's stack. */
static Fiber *next_ready(Simulator *sim, bool is_on_host)
{
    while (!sim->fibers.first_ready) {
        if (!sim->supervisor)
            return NULL;
        if (interrupt_requested() && !sim->world.stopped) {
            world_halt(&sim->world);
            continue;
        }
        Connection *message = sim->world.chooser ? advance_by_choice(sim) : advance(sim);
        if (message && !is_on_host && needs_host(sim, message->command)) {
            sim->needs_host = message;
            return NULL;
        }
        if (message)
            message_land(sim, message);
    }
    return fibers_take_ready(&sim->fibers);
}

/* Who runs next, or NULL as above. Stand-ins take their steps here, on whichever stack this is. */
static Fiber *next_fiber(Simulator *sim, bool is_on_host)
{
    Fiber *fiber;
    while ((fiber = next_ready(sim, is_on_host)) && fiber->stand_in.step != STAND_IN_NONE) {
        StandInAnswer answer = stand_in_step(sim, fiber);
        if (answer == STAND_IN_HANDS_OVER)
            break;
        if (answer == STAND_IN_LEAVES) {
            fiber_end(sim, fiber);
            crowd_send_home(sim);
        } else if (fiber->stand_in.step == STAND_IN_PARKED && fiber->stand_in.poll.attempts == 1) {
            crowd_park_newcomers(sim);
        }
    }
    return fiber;
}

static void yield(Fiber *fiber)
{
    Simulator *sim = simulator_of(&fiber->task);
    Fiber *next = next_fiber(sim, false);
    if (next != fiber)
        coroutine_switch(&fiber->coroutine, next ? &next->coroutine : &sim->host);
}

Io fiber_suspend(Fiber *fiber, FiberState state, Micros until)
{
    fiber_wait(fiber, state, until);
    yield(fiber);
    return fiber->woken_by;
}

/* Each turn of the loop is one task. */
static void fiber_main(Coroutine *self)
{
    Fiber *fiber = CONTAINER_OF(self, Fiber, coroutine);
    Task *task = &fiber->task;
    for (;;) {
        Simulator *sim = simulator_of(task);
        if (fiber->main)
            fiber->main(task, fiber->context);
        else
            sim->arrivals.crowd.main(task, sim->arrivals.crowd.context, task->buyer);
        fiber_end(sim, fiber);
        yield(fiber);
    }
}

void scheduler_run(Simulator *sim, TaskMain *main, void *context)
{
    sim->fibers.main = fiber_main;
    sim->supervisor = fiber_spawn(sim, main, context, 0);
    for (Fiber *next; (next = next_fiber(sim, true));) {
        coroutine_switch(&sim->host, &next->coroutine);
        if (sim->needs_host)
            message_land(sim, g_steal_pointer(&sim->needs_host));
    }
}
