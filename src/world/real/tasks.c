#include "world/real/tasks.h"

#include "world/real/clock.h"
#include "world/real/redis/driver.h"
#include "world/real/sleep.h"
#include "world/real/thread.h"

#include <sys/eventfd.h>
#include <sys/prctl.h>

/* More at once would overflow a server's backlog, and each dropped SYN costs a second. */
enum { MOST_CONNECTING = 128 };

/* ---- A task's life ---- */

static RealTask *task_new(RealWorld *world, bool is_supervisor, int buyer)
{
    RealTask *task = g_malloc0(sizeof *task + (world->nodes.count + 1) * sizeof(RedisSlot));
    task_init(&task->task, &world->world, is_supervisor, buyer);
    redis_slots_init(task);
    pthread_mutex_init(&task->mutex, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&task->wake_up, &monotonic);
    pthread_condattr_destroy(&monotonic);

    pthread_mutex_lock(&world->mutex);
    g_ptr_array_add(world->tasks, task);
    pthread_mutex_unlock(&world->mutex);
    return task;
}

static void task_free(void *context)
{
    RealTask *task = context;
    redis_slots_clear(task);
    pthread_cond_destroy(&task->wake_up);
    pthread_mutex_destroy(&task->mutex);
    g_free(task);
}

static void *run_task(void *context)
{
    RealTask *task = context;
    const Crowd *crowd = &real_world(task->task.world)->crowd;
    if (task->main)
        task->main(&task->task, task->context);
    else
        crowd->main(&task->task, crowd->context, task->task.buyer);
    redis_slots_clear(task);
    postgres_leave(&task->task);
    zookeeper_leave(&task->task);
    task_finish(&task->task);
    return NULL;
}

/* Gives the newest task its thread, or drops it and fails the sale. */
static void start(Task *supervisor, RealTask *task)
{
    RealWorld *world = real_world(supervisor->world);
    g_autoptr(GError) error = NULL;
    if (thread_start(&task->thread, run_task, task, &error))
        return;
    pthread_mutex_lock(&world->mutex);
    g_ptr_array_remove(world->tasks, task);
    pthread_mutex_unlock(&world->mutex);
    world_fail(supervisor, "%s", error->message);
}

RealTask *tasks_begin(RealWorld *world)
{
    /* Linux lets a sleep run 50 us over unless told otherwise. New threads inherit this. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    world->origin = 0;
    world->at_barrier = 0;
    world->joined = 1;
    world->tasks = g_ptr_array_new_with_free_func(task_free);
    return task_new(world, true, 0);
}

void tasks_end(RealWorld *world)
{
    g_clear_pointer(&world->tasks, g_ptr_array_unref);
    eventfd_read(world->stop.descriptor, &(eventfd_t){0});
    world->stop.at = 0;
    world->stop.grace_spent[0] = world->stop.grace_spent[1] = false;
}

void real_spawn(Task *supervisor, TaskMain *main, void *context)
{
    RealTask *task = task_new(real_world(supervisor->world), false, 0);
    task->main = main;
    task->context = context;
    start(supervisor, task);
}

/* Any task may spawn another. It comes earlier in the list, so it has been joined by then. */
void real_join(Task *supervisor)
{
    RealWorld *world = real_world(supervisor->world);
    for (;; world->joined++) {
        pthread_mutex_lock(&world->mutex);
        const RealTask *task =
            world->joined < world->tasks->len ? world->tasks->pdata[world->joined] : NULL;
        pthread_mutex_unlock(&world->mutex);
        if (!task)
            return;
        pthread_join(task->thread, NULL);
    }
}

/* ---- The barrier ---- */

static void await_buyers(RealWorld *world, int count)
{
    pthread_mutex_lock(&world->mutex);
    while (world->at_barrier < count && !world->world.stopped)
        pthread_cond_wait(&world->barrier_reached, &world->mutex);
    pthread_mutex_unlock(&world->mutex);
}

void real_admit(Task *supervisor, const Crowd *crowd)
{
    RealWorld *world = real_world(supervisor->world);
    world->crowd = *crowd;
    for (int number = 1; number <= crowd->count && !world_stopped(supervisor); number++) {
        RealTask *buyer = task_new(world, false, number);
        buyer->arrival = crowd->next_arrival(crowd->context);
        start(supervisor, buyer);
        await_buyers(world, number - MOST_CONNECTING);
    }
    await_buyers(world, crowd->count);

    pthread_mutex_lock(&world->mutex);
    world->origin = g_get_monotonic_time();
    pthread_mutex_unlock(&world->mutex);
    pthread_cond_broadcast(&world->barrier_opened);
}

/* False if the barrier is still shut after that long. */
static bool await_opening(RealWorld *world, Micros length)
{
    struct timespec deadline = clock_timespec(g_get_monotonic_time() + length);
    bool in_time = true;
    pthread_mutex_lock(&world->mutex);
    while (!world->origin && !world->world.stopped && in_time)
        in_time = pthread_cond_clockwait(&world->barrier_opened, &world->mutex, CLOCK_MONOTONIC,
                                         &deadline) == 0;
    pthread_mutex_unlock(&world->mutex);
    return in_time;
}

Io real_await_start(Task *buyer)
{
    RealWorld *world = real_world(buyer->world);
    pthread_mutex_lock(&world->mutex);
    world->at_barrier++;
    pthread_cond_signal(&world->barrier_reached);
    pthread_mutex_unlock(&world->mutex);

    Micros arrival = real_task(buyer)->arrival, period = zookeeper_heartbeat_period(buyer);
    while (!await_opening(world, period))
        zookeeper_heartbeat(buyer);
    while (real_now(buyer) + period < arrival &&
           world_sleep_until(buyer, real_now(buyer) + period) != IO_STOPPED)
        zookeeper_heartbeat(buyer);
    return world_sleep_until(buyer, arrival);
}

void real_stop(World *any_world)
{
    RealWorld *world = real_world(any_world);
    world->stop.at = g_get_monotonic_time();
    eventfd_write(world->stop.descriptor, 1);

    pthread_mutex_lock(&world->mutex);
    for (guint i = 0; i < world->tasks->len; i++)
        real_wake(world->tasks->pdata[i]);
    pthread_cond_broadcast(&world->barrier_reached);
    pthread_cond_broadcast(&world->barrier_opened);
    pthread_mutex_unlock(&world->mutex);
}
