/*
 * A mutex in the application server, as `synchronized` is.
 *
 * It promises one buyer at a time on each host, and knows nothing of the other hosts. So it is safe
 * on the one machine where it was tested, and oversells on the two where it is deployed.
 */
#include "lock/lock.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool busy; /* guards the rest */
    bool locked;
    bool refused; /* somebody has had to wait for the present holder */
    GQueue waiters;
} Mutex;

typedef struct {
    GList link;
    Task *task;
    bool granted;
} Waiter;

static int host_count(const SharedLock *shared)
{
    return (int)MIN(shared->scenario->hosts, shared->scenario->buyers);
}

static Mutex *enter(Lock *lock, int host)
{
    Mutex *mutex = (Mutex *)lock->shared->state + host;
    while (atomic_exchange(&mutex->busy, true))
        world_sleep_until(lock->task, world_now(lock->task) + MILLISECOND / 10);
    return mutex;
}

static Mutex *enter_own(Lock *lock)
{
    return enter(lock, (lock->buyer - 1) % host_count(lock->shared));
}

static void leave(Mutex *mutex)
{
    atomic_store(&mutex->busy, false);
}

static Attempt attempt(Lock *lock, Micros deadline)
{
    Mutex *mutex = enter_own(lock);
    Waiter me = {.link.data = &me, .task = lock->task, .granted = !mutex->locked};
    mutex->refused = mutex->locked;
    mutex->locked = true;
    if (!me.granted) {
        g_queue_push_tail_link(&mutex->waiters, &me.link);
        for (Io woken = IO_OK; !me.granted && woken == IO_OK;) {
            leave(mutex);
            woken = world_wait(lock->task, deadline);
            enter_own(lock);
        }
        if (!me.granted)
            g_queue_unlink(&mutex->waiters, &me.link);
    }
    leave(mutex);
    return me.granted ? ATTEMPT_GRANTED : ATTEMPT_REFUSED;
}

static Release release(Lock *lock)
{
    Mutex *mutex = enter_own(lock);
    GList *first = g_queue_pop_head_link(&mutex->waiters);
    mutex->locked = first != NULL;
    mutex->refused = mutex->waiters.length > 0;
    if (first) {
        Waiter *next = first->data;
        next->granted = true;
        world_wake(next->task);
    }
    leave(mutex);
    return RELEASE_OK;
}

static Inspection inspect(Lock *lock)
{
    Inspection worst = FOUND_FREE;
    for (int host = 0; host < host_count(lock->shared); host++) {
        Mutex *mutex = enter(lock, host);
        if (mutex->locked)
            worst = mutex->refused ? FOUND_JAMMED : MAX(worst, FOUND_TAKEN);
        leave(mutex);
    }
    return worst;
}

static void set_up(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    shared->state = g_new0(Mutex, host_count(shared));
}

static void tear_down(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    g_free(shared->state);
}

const LockType lock_local = {
    .name = "local",
    .summary = "a mutex on each application server",
    .flags = LOCK_PER_HOST | LOCK_BLOCKS,
    .opinion = {.pick = PICK_MUTEX},
    .leak = "a local mutex keeps apart only the buyers of one host",
    .set_up = set_up,
    .tear_down = tear_down,
    .attempt = attempt,
    .release = release,
    .inspect = inspect,
};
