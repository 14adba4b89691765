#include "world/driver.h"

#include "base/interrupt.h"

void world_init(World *world, const Driver *driver, const WorldNeeds *needs, Micros key_life)
{
    *world = (World){
        .driver = driver,
        .needs = *needs,
        .key_life = integer_text(key_life / MILLISECOND),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
}

void world_free(World *world)
{
    GPtrArray *notes = world->notes;
    world->driver->free(world);
    g_ptr_array_unref(notes);
}

bool world_run(World *world, int64_t seed, TaskMain *supervisor, void *context, GError **error)
{
    world->stopped = false;
    world->lock_round_trips = 0;
    world->driver->run(world, seed, supervisor, context);

    g_autofree char *failure = atomic_exchange(&world->failure, NULL);
    if (interrupt_requested())
        return no_answer(error, "interrupted");
    return failure ? no_answer(error, "%s", failure) : true;
}

const GPtrArray *world_notes(const World *world)
{
    return world->notes;
}

void world_note(World *world, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(world->notes, note, g_str_equal, NULL))
        g_ptr_array_add(world->notes, g_steal_pointer(&note));
}

void task_init(Task *task, World *world, bool is_supervisor, int buyer)
{
    task->world = world;
    task->is_supervisor = is_supervisor;
    task->is_polling = task->is_working = task->is_holding = false;
    task->is_buyer = buyer != 0;
    task->buyer = buyer;
    task->lock = task->follow_up = 0;
    task->deadline = FOREVER;
    task->hold = 0;
    task->held_roles = 0;
    task->polls_so_far = NULL;
    task->folding = NULL;
    task->lock_round_trips = 0;
}

void task_finish(Task *task)
{
    if (task->held_reply.space)
        kept_reply_clear(&task->held_reply);
    if (task->folding)
        trace_task_ends(task);
    /* Skipped polls can add up to more than a count holds. */
    if (!task->is_supervisor && task->world->lock_round_trips < FOREVER)
        task->world->lock_round_trips += task->lock_round_trips;
}

const char *world_key(Task *supervisor, const char *name)
{
    const char *full_name = supervisor->world->driver->key(supervisor->world, name);
    if (supervisor->world->trace)
        trace_key(supervisor, full_name, name);
    return full_name;
}

const char *world_key_life(const Task *task)
{
    return task->world->key_life.text;
}

void world_spawn(Task *parent, TaskMain *main, void *context)
{
    parent->world->driver->spawn(parent, main, context);
}

void world_act_for(Task *task, int buyer, int32_t hold)
{
    task->buyer = buyer;
    task->hold = hold;
}

int world_buyer(const Task *task)
{
    return task->buyer;
}

void world_act_as(Task *task, int buyer)
{
    task->is_buyer = true;
    world_act_for(task, buyer, 0);
}

void world_use_lock(Task *task, int number, const char *key)
{
    task->lock = number;
    task->lock_key = key;
}

void world_admit(Task *supervisor, const Crowd *crowd)
{
    if (supervisor->world->trace)
        trace_doors_open(supervisor);
    supervisor->world->driver->admit(supervisor, crowd);
}

void world_join(Task *supervisor)
{
    supervisor->world->driver->join(supervisor);
}

int64_t world_lock_round_trips(Task *supervisor)
{
    int64_t round_trips = supervisor->world->lock_round_trips;
    return MIN(round_trips, FOREVER / 2);
}

Io world_await_start(Task *buyer)
{
    return buyer->world->driver->await_start(buyer);
}

Micros world_now(const Task *task)
{
    return task_now(task);
}

Io world_sleep_until(Task *task, Micros moment)
{
    return world_stopped(task) ? IO_STOPPED : task->world->driver->sleep_until(task, moment);
}

Io world_work_until(Task *task, Micros moment)
{
    task->is_working = true;
    Io io = world_sleep_until(task, moment);
    task->is_working = false;
    return io;
}

Io world_wait(Task *task, Micros deadline)
{
    return world_stopped(task) ? IO_STOPPED : task->world->driver->wait(task, deadline);
}

void world_wake(Task *sleeper)
{
    sleeper->world->driver->wake(sleeper);
}

void world_halt(World *world)
{
    if (!atomic_exchange(&world->stopped, true))
        world->driver->stop(world);
}

void world_stop(Task *task)
{
    world_halt(task->world);
}

bool world_stopped(const Task *task)
{
    return task->world->stopped;
}

void world_fail(Task *task, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    char *none = NULL;
    if (!atomic_compare_exchange_strong(&task->world->failure, &none, reason))
        g_free(reason);
    world_stop(task);
}

const Poll *world_take_over(Task *buyer)
{
    return g_steal_pointer(&buyer->polls_so_far);
}

void world_attempt_begins(Task *task)
{
    task->is_polling = true;
    if (task->world->trace)
        trace_attempt_begins(task);
    if (task->world->driver->attempt_begins)
        task->world->driver->attempt_begins(task);
}

void world_attempt_ends(Task *task, const Poll *poll)
{
    task->is_polling = !poll->granted;
    if (task->world->trace)
        trace_attempt_ends(task);
    if (task->world->driver->attempt_ends)
        task->world->driver->attempt_ends(task, poll);
}

Io world_retry_literally(Task *task, Poll *poll)
{
    return world_sleep_until(task, world_now(task) + poll_draw_sleep(poll));
}

Io world_retry(Task *task, Poll *poll)
{
    int64_t attempts_made = poll->attempts;
    Io io = task->world->driver->retry && !world_stopped(task) && !task->world->chooser
                ? task->world->driver->retry(task, poll)
                : world_retry_literally(task, poll);
    if (task->world->trace)
        trace_retried(task, poll->attempts - attempts_made);
    return io;
}

void world_wake_all_pollers(Task *task)
{
    if (task->world->driver->wake_all_pollers)
        task->world->driver->wake_all_pollers(task);
}

void world_mark_grant(Task *holder, const char *lock_key)
{
    if (holder->world->needs.failovers && holder->world->driver->mark_grant)
        holder->world->driver->mark_grant(holder, lock_key);
}

void world_inject(Task *holder, int node, const Fault *fault, const char *lock_key)
{
    if (!world_stopped(holder))
        holder->world->driver->inject(holder, node, fault, lock_key);
}
