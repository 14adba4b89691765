#include "sale/record.h"

struct Renewer {
    Sale *sale;
    Task *task;   /* NULL until it has started, and once it has ended */
    Lock lock;    /* a copy of the holder's, which may be gone before a renewal is answered */
    int32_t hold; /* 0 once it is stopped */
    Micros due;
    bool is_frozen, is_sending;
    Renewer *next, *next_idle;
};

static void wake(const Renewer *renewer)
{
    if (renewer->task)
        world_wake(renewer->task);
}

static void make_idle(RenewerPool *pool, Renewer *renewer)
{
    renewer->next_idle = pool->idle;
    pool->idle = renewer;
}

/* As in Redisson, an error is tried again next time, and a lost lock is dropped without a word. */
static void renew(Renewer *renewer)
{
    Sale *sale = renewer->sale;
    Task *task = renewer->lock.task = renewer->task;
    int32_t hold = renewer->hold;
    renewer->is_sending = true;
    world_use_lock(task, renewer->lock.shared->number, renewer->lock.shared->key);
    mutex_unlock(&sale->renewers.mutex);

    Owned owned = sale->plan->lock->renew(&renewer->lock);
    if (!world_stopped(task))
        record_renewal(sale, &renewer->lock, hold, owned);

    mutex_lock(&sale->renewers.mutex);
    renewer->is_sending = false;
    renewer->due = owned == OWNED_NO ? FOREVER : world_now(task) + sale->lock->renew;
    if (!renewer->hold)
        make_idle(&sale->renewers, renewer);
}

static void renewer_main(Task *task, void *context)
{
    Renewer *renewer = context;
    RenewerPool *pool = &renewer->sale->renewers;
    mutex_lock(&pool->mutex);
    renewer->task = task;
    while (!pool->is_closing && !world_stopped(task)) {
        int32_t hold = renewer->hold;
        Micros due = hold && !renewer->is_frozen ? renewer->due : FOREVER;
        world_act_for(task, hold ? renewer->lock.buyer : 0, hold);
        world_show_follow_up(task, hold ? renewer->lock.follow_up : 0);
        mutex_unlock(&pool->mutex);
        Io woken = world_wait(task, due);
        mutex_lock(&pool->mutex);
        if (woken == IO_TIMED_OUT && renewer->hold == hold && !renewer->is_frozen)
            renew(renewer);
    }
    renewer->task = NULL;
    mutex_unlock(&pool->mutex);
}

Renewer *renewal_start(Sale *sale, const Lock *lock, int32_t hold)
{
    RenewerPool *pool = &sale->renewers;
    mutex_lock(&pool->mutex);
    Renewer *renewer = pool->idle;
    bool is_new = !renewer;
    if (is_new) {
        renewer = g_new(Renewer, 1);
        *renewer = (Renewer){.sale = sale, .next = pool->all};
        pool->all = renewer;
    } else {
        pool->idle = renewer->next_idle;
    }
    renewer->lock = *lock;
    renewer->hold = hold;
    renewer->due = world_now(lock->task) + sale->lock->renew;
    renewer->is_frozen = false;
    wake(renewer);
    mutex_unlock(&pool->mutex);
    if (is_new)
        world_spawn(lock->task, renewer_main, renewer);
    return renewer;
}

void renewal_freeze(Renewer *renewer, bool is_frozen)
{
    if (!renewer)
        return;
    mutex_lock(&renewer->sale->renewers.mutex);
    renewer->is_frozen = is_frozen;
    wake(renewer);
    mutex_unlock(&renewer->sale->renewers.mutex);
}

void renewal_stop(Renewer *renewer)
{
    if (!renewer)
        return;
    RenewerPool *pool = &renewer->sale->renewers;
    mutex_lock(&pool->mutex);
    renewer->hold = 0;
    if (!renewer->is_sending)
        make_idle(pool, renewer);
    wake(renewer);
    mutex_unlock(&pool->mutex);
}

Micros renewal_next_due(Renewer *renewer)
{
    if (!renewer)
        return FOREVER;
    mutex_lock(&renewer->sale->renewers.mutex);
    Micros due = renewer->due;
    mutex_unlock(&renewer->sale->renewers.mutex);
    return due;
}

void renewers_init(RenewerPool *pool)
{
    *pool = (RenewerPool){.mutex = MUTEX_UNLOCKED};
}

void renewers_close(RenewerPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->is_closing = true;
    for (const Renewer *renewer = pool->all; renewer; renewer = renewer->next)
        wake(renewer);
    mutex_unlock(&pool->mutex);
}

void renewers_clear(RenewerPool *pool)
{
    for (Renewer *next; pool->all; pool->all = next) {
        next = pool->all->next;
        g_free(pool->all);
    }
}
