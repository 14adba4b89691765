/*
 * The virtual world's insides. A command takes one event: it reaches its server a whole round trip
 * after it is sent, and its reply takes no time. Servers see the same order as they would with half
 * a trip each way, and the history's order is exactly the servers'.
 */
#pragma once

#include "world/driver.h"
#include "world/virtual/coroutine.h"
#include "world/virtual/parking.h"
#include "world/virtual/redis/model.h"
#include "world/virtual/timers.h"
#include "world/virtual/virtual.h"

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define YEAR (365 * 24 * HOUR)

typedef struct Fiber Fiber;
typedef struct Simulator Simulator;

typedef enum {
    FIBER_UNUSED,
    FIBER_RUNNABLE, /* running, ready to, or with a command in flight */
    FIBER_SLEEPING,
    FIBER_WAITING,
    FIBER_JOINING,
    FIBER_PARKED,
    FIBER_BLOCKED, /* on a server's reply or message */
} FiberState;

typedef struct {
    ModelClient client;
    Fiber *fiber;
} Connection;

/* What polling.c knows of a buyer's attempt. */
typedef struct {
    bool is_going_on, has_reached_server, was_held, was_disturbed, was_futile;
    Micros began, first_arrival;
    int64_t round_trips_before;
    uint64_t changes_before, own_changes, clock_reads, wake_alls_before;
} AttemptRecord;

/* A task. It lives at the top of its own stack, and both are used again by later tasks. */
struct Fiber {
    Task task;
    Coroutine coroutine;
    FiberState state;
    Io woken_by;
    bool has_wake_up;
    bool has_landed;   /* the commands that it sent have reached their servers */
    bool is_backdated; /* it was parked, and the poll that it is about to send arrives now */
    bool has_sessions; /* a server remembers one of its connections */
    bool was_dropped;  /* its subscription was cut while it was not listening */
    int role;          /* of the command to run for it, or of what it is blocked on */
    const Command *command;
    const Reply *reply;
    Fiber *next; /* in a line of fibers */
    Micros lands_at;
    Timer timer;
    AttemptRecord attempt;
    Parked parked;
    TaskMain *main; /* NULL for a buyer */
    void *context;
    Connection connections[ROLE_COUNT];
};

typedef struct {
    Fiber *first, *last;
} FiberQueue;

typedef struct {
    Model *model;
    const ModelActivity *activity;
    Micros clock_ahead; /* its clock less ours */
} Server;

typedef struct {
    Polls mode;
    bool is_opaque;
    bool may_be_free;        /* the lock's servers have changed since a poll was last refused */
    uint64_t changes;        /* on those servers */
    uint64_t wake_alls;      /* times that every parked buyer was woken */
    Micros make_polls_until; /* after that, even if the lock is taken */
    Micros next_expiry;
    uint64_t changes_at_expiry; /* when that was worked out */
    Parked *first;              /* whose poll comes next, while may_be_free; NULL if not known */
    Parking parking;
} Polling;

struct Simulator {
    World world;
    Micros now;
    FiberQueue ready, in_flight;
    Timers timers;
    Coroutine host;    /* the thread's own stack */
    Fiber *needs_host; /* whose command must run there */
    Fiber *supervisor;
    int others_alive;

    Crowd crowd;
    int buyers_come;
    Micros next_arrival;
    Random ties;

    GPtrArray *fibers; /* every one ever made */
    GPtrArray *slabs;  /* of their stacks */
    Fiber *unused;
    GPtrArray *newcomers;

    ModelLua *lua;
    Server stock, nodes[MOST_NODES];
    GHashTable *keys;
    Polling polling;
};

static inline Fiber *fiber_of(Task *task)
{
    return (Fiber *)task;
}

static inline Simulator *simulator_of(const Task *task)
{
    return (Simulator *)task->world;
}

static inline void queue_append(FiberQueue *queue, Fiber *fiber)
{
    fiber->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = fiber;
    queue->last = fiber;
}

static inline void queue_prepend(FiberQueue *queue, Fiber *fiber)
{
    fiber->next = queue->first;
    if (!queue->first)
        queue->last = fiber;
    queue->first = fiber;
}

/* fibers.c */
Fiber *fiber_take(Simulator *sim, void (*main)(Coroutine *self));
void fiber_recycle(Simulator *sim, Fiber *fiber);
void fiber_warm(const Simulator *sim, const Fiber *fiber);
void fibers_reset(Simulator *sim);
void fibers_free(Simulator *sim);

/* scheduler.c */
Io fiber_suspend(Fiber *fiber, FiberState state, Micros until);
void fiber_yield(Fiber *fiber);
void fiber_wake(Fiber *fiber, Io why);

/* servers.c */
void servers_start(Simulator *sim);
void servers_reset(Simulator *sim);
void servers_stop(Simulator *sim);
void servers_run_command(Simulator *sim, Fiber *fiber);
void servers_hang_up(Fiber *fiber);
Micros servers_next_expiry(const Simulator *sim, Micros after);
void servers_connect(Task *task, int role);
void servers_disconnect(Task *task, int role);
void servers_send(Task *task, int role, const Command *command);
const Reply *servers_receive(Task *task, int role, const Command *command);
const Reply *servers_await_message(Task *task, Micros deadline);
void servers_inject(Task *task, int node, const Fault *fault, const char *lock_key);

/* polling.c */
void polling_reset(Simulator *sim);
void polling_attempt_begins(Task *task);
void polling_attempt_ends(Task *task, const Poll *poll);
Io polling_retry(Task *task, Poll *poll);
void polling_wake_all(World *world);
/* Around each command on the lock's servers. */
void polling_before_command(Simulator *sim, Fiber *fiber);
void polling_after_command(Simulator *sim, Fiber *fiber, ModelActivity caused);
void polling_lock_changed(Simulator *sim);
/* When the scheduler must next call polling_fire. */
Micros polling_next_due(Simulator *sim);
void polling_fire(Simulator *sim);
void polling_unpark(Simulator *sim, Fiber *fiber);
