/* Runs one fiber at a time, and when none is ready, jumps the clock to the next event. */
#include "world/virtual/scheduler.h"

#include "base/interrupt.h"

#define LONGEST_SALE (100 * YEAR)

Io fiber_suspend(Fiber *fiber, FiberState state, Micros until)
{
    Simulator *sim = simulator_of(&fiber->task);
    if (until < FOREVER)
        timers_set(&sim->timers, &fiber->timer, MAX(until, sim->now));
    fiber->state = state;
    fiber_yield(fiber);
    return fiber->woken_by;
}

void fiber_wake(Fiber *fiber, Io why)
{
    Simulator *sim = simulator_of(&fiber->task);
    timers_cancel(&sim->timers, &fiber->timer);
    if (fiber->state == FIBER_PARKED)
        polling_unpark(sim, fiber);
    fiber->state = FIBER_RUNNABLE;
    fiber->woken_by = why;
    queue_append(&sim->ready, fiber);
}

static void fiber_main(Coroutine *self)
{
    Fiber *fiber = CONTAINER_OF(self, Fiber, coroutine);
    Task *task = &fiber->task;
    for (;;) {
        Simulator *sim = simulator_of(task);
        if (fiber->main)
            fiber->main(task, fiber->context);
        else
            sim->crowd.main(task, sim->crowd.context, task->buyer);
        task_finish(task);
        servers_hang_up(fiber);
        if (task->is_supervisor)
            sim->supervisor = NULL;
        else if (--sim->others_alive == 0 && sim->supervisor->state == FIBER_JOINING)
            fiber_wake(sim->supervisor, IO_OK);
        fiber_recycle(sim, fiber);
        fiber_yield(fiber);
    }
}

static Fiber *spawn_fiber(Simulator *sim, TaskMain *main, void *context, int buyer)
{
    Fiber *fiber = fiber_take(sim, fiber_main);
    task_init(&fiber->task, &sim->world, !sim->supervisor, buyer);
    fiber->main = main;
    fiber->context = context;
    fiber->state = FIBER_RUNNABLE;
    fiber->has_wake_up = fiber->is_backdated = fiber->attempt.is_going_on = false;
    sim->others_alive += sim->supervisor != NULL;
    return fiber;
}

/* Those who come at the same moment start in an order that the seed picks. */
static void let_buyers_in(Simulator *sim)
{
    GPtrArray *newcomers = sim->newcomers;
    g_ptr_array_set_size(newcomers, 0);
    while (sim->next_arrival == sim->now) {
        if (sim->others_alive + (int)newcomers->len > MOST_BUYERS_PRESENT) {
            world_fail(
                &sim->supervisor->task,
                "more than %s buyers were present at once; lower buyers or arrival, or set wait",
                count_text(MOST_BUYERS_PRESENT).text);
            break;
        }
        g_ptr_array_add(newcomers, GINT_TO_POINTER(++sim->buyers_come));
        sim->next_arrival = sim->buyers_come < sim->crowd.count
                                ? sim->crowd.next_arrival(sim->crowd.context)
                                : FOREVER;
    }
    for (guint left = newcomers->len; left > 0; left--) {
        int64_t picked = random_below(&sim->ties, left);
        queue_append(&sim->ready,
                     spawn_fiber(sim, NULL, NULL, GPOINTER_TO_INT(newcomers->pdata[picked])));
        newcomers->pdata[picked] = newcomers->pdata[left - 1];
    }
}

static Fiber *queue_take(Simulator *sim, FiberQueue *queue)
{
    Fiber *fiber = queue->first;
    queue->first = fiber->next;
    if (fiber->next)
        fiber_warm(sim, fiber->next);
    return fiber;
}

/* Every round trip is as long as any other, so commands land in the order sent, with no heap. */
static void advance(Simulator *sim)
{
    Micros landing = sim->in_flight.first ? sim->in_flight.first->lands_at : FOREVER;
    if (landing == sim->now) { /* nothing can come before it, and most land in crowds */
        queue_append(&sim->ready, queue_take(sim, &sim->in_flight));
        return;
    }
    Micros timer = timers_next_due(&sim->timers), poll = polling_next_due(sim);
    Micros next = MIN(MIN(landing, timer), MIN(poll, sim->next_arrival));
    if (next > LONGEST_SALE && !sim->world.stopped) {
        world_fail(&sim->supervisor->task,
                   "the sale would never end, or not within 100 years; set wait, tries or limit");
        return;
    }
    g_assert(next < FOREVER);
    sim->now = next;
    if (next == landing)
        queue_append(&sim->ready, queue_take(sim, &sim->in_flight));
    else if (next == timer)
        fiber_wake(CONTAINER_OF(timers_first(&sim->timers), Fiber, timer), IO_TIMED_OUT);
    else if (next == poll)
        polling_fire(sim);
    else
        let_buyers_in(sim);
}

/* Who runs next. NULL when the sale is over. */
static Fiber *next_fiber(Simulator *sim)
{
    while (!sim->ready.first) {
        if (!sim->supervisor)
            return NULL;
        if (interrupt_requested() && !sim->world.stopped)
            world_halt(&sim->world);
        else
            advance(sim);
    }
    return queue_take(sim, &sim->ready);
}

/* Straight to the next fiber, unless it has a script to run: Lua needs the thread's own stack. */
void fiber_yield(Fiber *fiber)
{
    Simulator *sim = simulator_of(&fiber->task);
    Fiber *next = next_fiber(sim);
    if (!next || (next->command && (next->command->script || next->command->steps))) {
        sim->needs_host = next;
        coroutine_switch(&fiber->coroutine, &sim->host);
        return;
    }
    if (next->command)
        servers_run_command(sim, next);
    if (next != fiber)
        coroutine_switch(&fiber->coroutine, &next->coroutine);
}

static void run(World *world, int64_t seed, TaskMain *supervisor, void *context)
{
    Simulator *sim = (Simulator *)world;
    sim->now = 0;
    sim->next_arrival = FOREVER;
    sim->ties = random_stream((uint64_t)seed, RANDOM_TIES, 0);
    servers_reset(sim);
    polling_reset(sim);
    sim->supervisor = spawn_fiber(sim, supervisor, context, 0);

    coroutine_switch(&sim->host, &sim->supervisor->coroutine);
    while (sim->needs_host) {
        servers_run_command(sim, sim->needs_host);
        coroutine_switch(&sim->host, &sim->needs_host->coroutine);
    }
    fibers_reset(sim);
}

static void spawn(Task *supervisor, TaskMain *main, void *context)
{
    Simulator *sim = simulator_of(supervisor);
    queue_append(&sim->ready, spawn_fiber(sim, main, context, 0));
}

static void admit(Task *supervisor, const Crowd *crowd)
{
    Simulator *sim = simulator_of(supervisor);
    g_assert(!sim->in_flight.first && !sim->timers.count);
    sim->now = 0;
    sim->crowd = *crowd;
    sim->buyers_come = 0;
    sim->next_arrival = crowd->count ? crowd->next_arrival(crowd->context) : FOREVER;
}

static void join(Task *supervisor)
{
    if (simulator_of(supervisor)->others_alive)
        fiber_suspend(fiber_of(supervisor), FIBER_JOINING, FOREVER);
}

/* A buyer is made only when it arrives. */
static Io await_start(Task *buyer)
{
    return world_stopped(buyer) ? IO_STOPPED : IO_OK;
}

static Micros now(const Task *task)
{
    return simulator_of(task)->now;
}

static Io sleep_until(Task *task, Micros moment)
{
    return fiber_suspend(fiber_of(task), FIBER_SLEEPING, moment) == IO_STOPPED ? IO_STOPPED : IO_OK;
}

static Io await_wake(Task *task, Micros deadline)
{
    Fiber *fiber = fiber_of(task);
    if (!fiber->has_wake_up)
        return fiber_suspend(fiber, FIBER_WAITING, deadline);
    fiber->has_wake_up = false;
    return IO_OK;
}

static void wake(Task *sleeper)
{
    Fiber *fiber = fiber_of(sleeper);
    if (fiber->state == FIBER_WAITING)
        fiber_wake(fiber, IO_OK);
    else
        fiber->has_wake_up = true;
}

/* Commands in flight still land, as they would on a real network. */
static void stop(World *world)
{
    Simulator *sim = (Simulator *)world;
    sim->next_arrival = FOREVER;
    for (guint i = 0; i < sim->fibers->len; i++) {
        Fiber *fiber = sim->fibers->pdata[i];
        if (fiber->state > FIBER_RUNNABLE && fiber->state != FIBER_JOINING)
            fiber_wake(fiber, IO_STOPPED);
    }
}

static const char *key(World *world, const char *name)
{
    GHashTable *keys = ((Simulator *)world)->keys;
    char *full_name = g_hash_table_lookup(keys, name);
    if (!full_name) {
        full_name = g_strdup(name); /* the servers are this sale's alone, so no prefix is needed */
        g_hash_table_add(keys, full_name);
    }
    return full_name;
}

static void free_simulator(World *world)
{
    Simulator *sim = (Simulator *)world;
    fibers_free(sim);
    servers_stop(sim);
    g_ptr_array_unref(sim->newcomers);
    g_ptr_array_unref(sim->polling.parking.others);
    g_hash_table_unref(sim->keys);
    g_free(sim->timers.heap);
    g_free(sim);
}

static const Driver driver = {
    .free = free_simulator,
    .run = run,
    .key = key,
    .spawn = spawn,
    .admit = admit,
    .join = join,
    .await_start = await_start,
    .now = now,
    .sleep_until = sleep_until,
    .wait = await_wake,
    .wake = wake,
    .stop = stop,
    .attempt_begins = polling_attempt_begins,
    .attempt_ends = polling_attempt_ends,
    .retry = polling_retry,
    .wake_all_pollers = polling_wake_all,
    .connect = servers_connect,
    .disconnect = servers_disconnect,
    .send = servers_send,
    .receive = servers_receive,
    .await_message = servers_await_message,
    .inject = servers_inject,
};

World *virtual_world_new(const WorldNeeds *needs, Polls polls)
{
    Simulator *sim = g_new0(Simulator, 1);
    world_init(&sim->world, &driver, needs, 2 * LONGEST_SALE);
    sim->fibers = g_ptr_array_new();
    sim->slabs = g_ptr_array_new();
    sim->newcomers = g_ptr_array_new();
    sim->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sim->polling.mode = polls;
    sim->polling.parking.others = g_ptr_array_new();
    servers_start(sim);
    return &sim->world;
}
