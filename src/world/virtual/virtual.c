/* The virtual world's driver. */
#include "world/virtual/arrivals.h"
#include "world/virtual/client.h"
#include "world/virtual/faults.h"
#include "world/virtual/fibers.h"
#include "world/virtual/messages.h"
#include "world/virtual/polling.h"
#include "world/virtual/retry.h"
#include "world/virtual/scheduler.h"
#include "world/virtual/servers.h"
#include "world/virtual/steering.h"
#include "world/virtual/tasks.h"

static void run(World *world, int64_t seed, TaskMain *supervisor, void *context)
{
    Simulator *sim = (Simulator *)world;
    sim->seed = (uint64_t)seed;
    sim->now = 0;
    arrivals_close(&sim->arrivals);
    servers_reset(sim);
    polling_reset(sim);
    scheduler_run(sim, supervisor, context);
    fibers_reset(&sim->fibers);
}

static void spawn(Task *parent, TaskMain *main, void *context)
{
    fiber_spawn(simulator_of(parent), main, context, 0);
}

static void admit(Task *supervisor, const Crowd *crowd)
{
    Simulator *sim = simulator_of(supervisor);
    g_assert(!sim->messages.first && !sim->timers.count);
    sim->now = 0;
    arrivals_open(sim, crowd);
}

static void join(Task *supervisor)
{
    if (simulator_of(supervisor)->others_alive)
        fiber_suspend(fiber_of(supervisor), FIBER_JOINING, FOREVER);
}

/* A buyer is made only when it arrives, so it has nothing to wait for. */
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
    arrivals_close(&sim->arrivals);
    for (guint i = 0; i < sim->fibers.all->len; i++) {
        Fiber *fiber = sim->fibers.all->pdata[i];
        if (fiber->state >= FIBER_SLEEPING)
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
    fibers_clear(&sim->fibers);
    servers_stop(sim);
    g_free(sim->arrivals.at_barrier);
    polling_clear(sim);
    g_hash_table_unref(sim->keys);
    g_array_unref(sim->moves);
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
    .retry = retry_skipping_futile_polls,
    .wake_all_pollers = polling_wake_all,
    .connect = client_connect,
    .disconnect = client_disconnect,
    .send = client_send,
    .receive = client_receive,
    .await_message = client_await_message,
    .inject = faults_inject_into_node,
    .mark_grant = faults_mark_grant,
    .moves = steering_moves,
    .digest = steering_digest,
};

World *virtual_world_new(const WorldNeeds *needs, Polls polls)
{
    Simulator *sim = g_new0(Simulator, 1);
    world_init(&sim->world, &driver, needs, 2 * LONGEST_SALE);
    fibers_init(&sim->fibers);
    messages_init(&sim->messages, needs);
    sim->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sim->moves = g_array_new(FALSE, FALSE, sizeof(Move));
    sim->pollings.mode = polls;
    servers_start(sim);
    return &sim->world;
}

void virtual_world_refit(World *world, const WorldNeeds *needs)
{
    g_assert(needs->lock_nodes == world->needs.lock_nodes && needs->rtt == world->needs.rtt);
    world->needs = *needs;
}
