#include "world/real/sleep.h"

#include "world/real/clock.h"
#include "world/real/state.h"

Micros real_now(const Task *task)
{
    Micros origin = real_world(task->world)->origin;
    return origin ? g_get_monotonic_time() - origin : 0;
}

Micros real_monotonic(const Task *task, Micros moment)
{
    Micros origin = real_world(task->world)->origin;
    return (origin ? origin : g_get_monotonic_time()) + moment;
}

/* IO_OK if `is_wakeable` and a wake came. */
static Io sleep_on_task(RealTask *task, Micros until, bool is_wakeable)
{
    struct timespec deadline = clock_timespec(until);
    Io end = IO_TIMED_OUT;
    pthread_mutex_lock(&task->mutex);
    for (;;) {
        if (world_stopped(&task->task)) {
            end = IO_STOPPED;
        } else if (is_wakeable && task->woken) {
            task->woken = false;
            end = IO_OK;
        } else if (g_get_monotonic_time() < until) {
            pthread_cond_timedwait(&task->wake_up, &task->mutex, &deadline);
            continue;
        }
        break;
    }
    pthread_mutex_unlock(&task->mutex);
    return end;
}

void real_delay(Task *task, Micros length)
{
    if (length)
        sleep_on_task(real_task(task), g_get_monotonic_time() + length, false);
}

Io real_sleep_until(Task *task, Micros moment)
{
    Io end = sleep_on_task(real_task(task), real_monotonic(task, moment), false);
    return end == IO_STOPPED ? IO_STOPPED : IO_OK;
}

Io real_wait(Task *task, Micros deadline)
{
    return sleep_on_task(real_task(task), real_monotonic(task, deadline), true);
}

void real_wake(Task *sleeper)
{
    RealTask *task = real_task(sleeper);
    pthread_mutex_lock(&task->mutex);
    task->woken = true;
    pthread_mutex_unlock(&task->mutex);
    pthread_cond_signal(&task->wake_up);
}

void real_travel(Task *task, bool outward)
{
    Micros rtt = task->world->needs.rtt;
    if (real_task(task)->on_round_trip != outward)
        real_delay(task, outward ? rtt / 2 : rtt - rtt / 2);
    real_task(task)->on_round_trip = outward;
}
