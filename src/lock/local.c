/*
 * A mutex in the application server, as `synchronized` is.
 *
 * It promises one buyer at a time on each host, and knows nothing of the other hosts. So it is safe
 * on the one machine where it was tested, and oversells on the two where it is deployed.
 */
#include "lock/host_mutex.h"

#include "world/choice.h"

static Attempt attempt(Lock *lock, Micros deadline)
{
    /* A mutex takes no time, but a search must let another thread in between two of a cart's. */
    if (lock->shared->scenario->cart.most > 1 && world_chooser(lock->task))
        world_sleep_until(lock->task, world_now(lock->task));
    return host_mutex_lock(lock->shared->state, lock, deadline) ? ATTEMPT_GRANTED : ATTEMPT_REFUSED;
}

static Release release(Lock *lock)
{
    host_mutex_unlock(lock->shared->state, lock);
    return RELEASE_OK;
}

static Inspection inspect(Lock *lock)
{
    return host_mutexes_inspect(lock->shared->state, lock->task);
}

const LockType lock_local = {
    .name = "local",
    .summary = "a mutex on each application server",
    .flags = LOCK_PER_HOST | LOCK_BLOCKS,
    .opinion = {.pick = PICK_MUTEX},
    .leak = "a local mutex excludes only the buyers on the same host",
    .set_up = host_mutexes_set_up,
    .tear_down = host_mutexes_tear_down,
    .attempt = attempt,
    .release = release,
    .inspect = inspect,
};
