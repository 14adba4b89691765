#include "lock/host_mutex.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool busy; /* guards the rest */
    bool locked, is_left_behind;
    bool refused; /* somebody has had to wait for the present holder */
    GQueue waiters;
} HostMutex;

struct HostMutexes {
    int count;
    atomic_bool any_left_behind;
    HostMutex of_host[];
};

typedef struct {
    GList link;
    const Lock *buyer;
    bool granted;
} Waiter;

HostMutexes *host_mutexes_new(const Scenario *scenario)
{
    /* One more than the buyers, so that even a lone buyer's repeat can reach another host. */
    int count = (int)MIN(scenario->hosts, scenario->buyers + 1);
    HostMutexes *mutexes = g_malloc0(sizeof *mutexes + (size_t)count * sizeof(HostMutex));
    mutexes->count = count;
    return mutexes;
}

static HostMutex *mutex_of(HostMutexes *mutexes, const Lock *buyer)
{
    return &mutexes->of_host[lock_host(buyer) % mutexes->count];
}

static void enter(HostMutex *mutex, Task *task)
{
    while (atomic_exchange(&mutex->busy, true))
        world_sleep_until(task, world_now(task) + MILLISECOND / 10);
}

static void leave(HostMutex *mutex)
{
    atomic_store(&mutex->busy, false);
}

bool host_mutex_lock(HostMutexes *mutexes, const Lock *buyer, Micros deadline)
{
    HostMutex *mutex = mutex_of(mutexes, buyer);
    enter(mutex, buyer->task);
    Waiter me = {.link.data = &me, .buyer = buyer, .granted = !mutex->locked};
    mutex->refused = mutex->locked;
    mutex->locked = true;
    if (!me.granted) {
        g_queue_push_tail_link(&mutex->waiters, &me.link);
        for (Io woken = IO_OK; !me.granted && woken == IO_OK;) {
            leave(mutex);
            woken = world_wait(buyer->task, deadline);
            enter(mutex, buyer->task);
        }
        if (!me.granted)
            g_queue_unlink(&mutex->waiters, &me.link);
    }
    leave(mutex);
    return me.granted;
}

void host_mutex_unlock(HostMutexes *mutexes, const Lock *buyer)
{
    HostMutex *mutex = mutex_of(mutexes, buyer);
    enter(mutex, buyer->task);
    GList *first = g_queue_pop_head_link(&mutex->waiters);
    mutex->locked = first != NULL;
    mutex->refused = mutex->waiters.length > 0;
    if (first) {
        Waiter *next = first->data;
        next->granted = true;
        world_wake(next->buyer->task);
    }
    leave(mutex);
}

void host_mutex_leave_behind(HostMutexes *mutexes, const Lock *buyer)
{
    HostMutex *mutex = mutex_of(mutexes, buyer);
    enter(mutex, buyer->task);
    mutex->is_left_behind = true;
    leave(mutex);
    mutexes->any_left_behind = true;
}

static Inspection inspect(HostMutexes *mutexes, Task *supervisor, bool only_left_behind)
{
    Inspection worst = FOUND_FREE;
    for (int host = 0; host < mutexes->count; host++) {
        HostMutex *mutex = &mutexes->of_host[host];
        enter(mutex, supervisor);
        if (only_left_behind ? mutex->is_left_behind : mutex->locked)
            worst = mutex->refused ? FOUND_JAMMED : MAX(worst, FOUND_TAKEN);
        leave(mutex);
    }
    return worst;
}

Inspection host_mutexes_inspect(HostMutexes *mutexes, Task *supervisor)
{
    return inspect(mutexes, supervisor, false);
}

Inspection host_mutexes_inspect_left_behind(HostMutexes *mutexes, Task *supervisor)
{
    return mutexes->any_left_behind ? inspect(mutexes, supervisor, true) : FOUND_FREE;
}

void host_mutexes_digest(const HostMutexes *mutexes, int name, Digest *digest)
{
    for (int host = 0; host < mutexes->count; host++) {
        const HostMutex *mutex = &mutexes->of_host[host];
        if (!mutex->locked)
            continue;
        digest_add(digest, name);
        digest_add(digest, host);
        digest_add(digest, mutex->is_left_behind | mutex->refused << 1);
        for (const GList *link = mutex->waiters.head; link; link = link->next) {
            const Waiter *waiter = link->data;
            digest_add_buyer(digest, waiter->buyer->buyer);
            digest_add(digest, waiter->buyer->follow_up);
        }
        digest_end_item(digest);
    }
}

void host_mutexes_set_up(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    shared->state = host_mutexes_new(shared->scenario);
}

void host_mutexes_tear_down(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    g_free(shared->state);
}
