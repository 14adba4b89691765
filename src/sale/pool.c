#include "sale/pool.h"

static void worker_main(Task *task, void *context)
{
    Worker *worker = context;
    Pool *pool = worker->pool;
    mutex_lock(&pool->mutex);
    worker->task = task;
    while (!pool->is_closing && !world_stopped(task))
        pool->take_turn(worker);
    worker->task = NULL;
    mutex_unlock(&pool->mutex);
}

void *pool_take(Pool *pool)
{
    mutex_lock(&pool->mutex);
    Worker *worker = pool->idle;
    if (worker) {
        pool->idle = worker->next_idle;
        return worker;
    }
    worker = g_malloc0(pool->worker_size);
    *worker = (Worker){.pool = pool, .next = pool->all};
    pool->all = worker;
    pool->count++;
    return worker;
}

void worker_start(Worker *worker, Task *parent)
{
    bool is_new = !worker->is_spawned;
    worker->is_spawned = true;
    worker_wake(worker);
    mutex_unlock(&worker->pool->mutex);
    if (is_new)
        world_spawn(parent, worker_main, worker);
}

void worker_wake(const Worker *worker)
{
    if (worker->task)
        world_wake(worker->task);
}

Io worker_wait(Worker *worker, Micros deadline)
{
    mutex_unlock(&worker->pool->mutex);
    Io woken = world_wait(worker->task, deadline);
    mutex_lock(&worker->pool->mutex);
    return woken;
}

void worker_make_idle(Worker *worker)
{
    worker->next_idle = worker->pool->idle;
    worker->pool->idle = worker;
}

void pool_init(Pool *pool, Sale *sale, WorkerTurn *take_turn, size_t worker_size)
{
    *pool = (Pool){sale, take_turn, worker_size, .mutex = MUTEX_UNLOCKED};
}

void pool_close(Pool *pool)
{
    mutex_lock(&pool->mutex);
    pool->is_closing = true;
    for (const Worker *worker = pool->all; worker; worker = worker->next)
        worker_wake(worker);
    mutex_unlock(&pool->mutex);
}

void pool_clear(Pool *pool)
{
    for (Worker *next; pool->all; pool->all = next) {
        next = pool->all->next;
        g_free(pool->all);
    }
}
