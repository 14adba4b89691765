#include "sale/record.h"

struct Renewer {
    Worker worker;
    Lock lock;    /* a copy of the holder's, which may be gone before a renewal is answered */
    int32_t hold; /* 0 once it is stopped */
    Micros due;
    bool is_frozen, is_sending;
};

/* As in Redisson, an error is tried again next time, and a lost lock is dropped without a word. */
static void renew(Renewer *renewer)
{
    Pool *pool = renewer->worker.pool;
    Sale *sale = pool->sale;
    Task *task = renewer->lock.task = renewer->worker.task;
    int32_t hold = renewer->hold;
    renewer->is_sending = true;
    world_use_lock(task, renewer->lock.shared->number, renewer->lock.shared->key);
    mutex_unlock(&pool->mutex);

    Owned owned = sale->plan->lock->renew(&renewer->lock);
    if (!world_stopped(task))
        record_renewal(sale, &renewer->lock, hold, owned);

    mutex_lock(&pool->mutex);
    renewer->is_sending = false;
    renewer->due = owned == OWNED_NO ? FOREVER : world_now(task) + sale->lock->renew;
    if (!renewer->hold)
        worker_make_idle(&renewer->worker);
}

static void take_turn(Worker *worker)
{
    Renewer *renewer = (Renewer *)worker;
    int32_t hold = renewer->hold;
    world_act_for(worker->task, hold ? renewer->lock.buyer : 0, hold);
    world_show_follow_up(worker->task, hold ? renewer->lock.follow_up : 0);
    Io woken = worker_wait(worker, hold && !renewer->is_frozen ? renewer->due : FOREVER);
    if (woken == IO_TIMED_OUT && renewer->hold == hold && !renewer->is_frozen)
        renew(renewer);
}

void renewers_init(Sale *sale)
{
    pool_init(&sale->renewers, sale, take_turn, sizeof(Renewer));
}

Renewer *renewal_start(Sale *sale, const Lock *lock, int32_t hold)
{
    Renewer *renewer = pool_take(&sale->renewers);
    renewer->lock = *lock;
    renewer->hold = hold;
    renewer->due = world_now(lock->task) + sale->lock->renew;
    renewer->is_frozen = false;
    worker_start(&renewer->worker, lock->task);
    return renewer;
}

void renewal_freeze(Renewer *renewer, bool is_frozen)
{
    if (!renewer)
        return;
    Pool *pool = renewer->worker.pool;
    mutex_lock(&pool->mutex);
    renewer->is_frozen = is_frozen;
    worker_wake(&renewer->worker);
    mutex_unlock(&pool->mutex);
}

void renewal_stop(Renewer *renewer)
{
    if (!renewer)
        return;
    Pool *pool = renewer->worker.pool;
    mutex_lock(&pool->mutex);
    renewer->hold = 0;
    if (!renewer->is_sending)
        worker_make_idle(&renewer->worker);
    worker_wake(&renewer->worker);
    mutex_unlock(&pool->mutex);
}

Micros renewal_next_due(Renewer *renewer)
{
    if (!renewer)
        return FOREVER;
    Pool *pool = renewer->worker.pool;
    mutex_lock(&pool->mutex);
    Micros due = renewer->due;
    mutex_unlock(&pool->mutex);
    return due;
}
