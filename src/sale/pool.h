/*
 * Tasks that work beside the buyers, and are used again. A new thread and a new connection for each
 * job would slow a real sale.
 */
#pragma once

#include "world/mutex.h"
#include "world/world.h"

typedef struct Sale Sale;
typedef struct Pool Pool;
typedef struct Worker Worker;

/* The first member of a struct that describes the worker's job. */
struct Worker {
    Pool *pool;
    Task *task; /* NULL until it has started, and once it has ended */
    bool is_spawned;
    Worker *next, *next_idle;
};

/* Waits for the job, or does it. It is called again and again, with the pool's mutex held. */
typedef void WorkerTurn(Worker *worker);

struct Pool {
    Sale *sale;
    WorkerTurn *take_turn;
    size_t worker_size;
    Mutex mutex; /* guards the rest, and every worker's job */
    Worker *all, *idle;
    int count;
    bool is_closing;
};

/* Locks the pool, and gives an idle worker. Fill in its job, and then call worker_start. */
void *pool_take(Pool *pool);
void worker_start(Worker *worker, Task *parent);

/* These three need the pool's mutex. worker_wait unlocks it while it waits. */
void worker_wake(const Worker *worker);
Io worker_wait(Worker *worker, Micros deadline);
void worker_make_idle(Worker *worker);

/* For the supervisor: before the sale, when the tasks are to end, and once they have. */
void pool_init(Pool *pool, Sale *sale, WorkerTurn *take_turn, size_t worker_size);
void pool_close(Pool *pool);
void pool_clear(Pool *pool);
