/*
 * The state of the virtual world. Its files are layers, and each calls only those below it:
 *
 *   virtual.c                     the driver: time and tasks
 *   client.c, retry.c, faults.c   what a fiber does: call a server, wait to poll, inject a fault
 *   scheduler.c                   picks the next event, and switches between fibers
 *   crowd.c                       lets many stand-ins take the same step at once
 *   stand_in.c                    polls for a buyer who has yet to start
 *   tasks.c                       begins and ends a task
 *   steering.c                    lists the events for a chooser, and hashes the state
 *   messages.c, arrivals.c        the events: a command lands, a buyer comes
 *   polling.c, futile.c           know when a poll would be futile, and count those skipped
 *   servers.c                     the models of Redis, with their clocks
 *   fibers.c                      stacks, and the queue of fibers that are ready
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
#define LONGEST_SALE (100 * YEAR)

typedef struct Fiber Fiber;

/* A fiber's link to one server. It carries one command at a time, which is then a message. */
typedef struct Connection {
    Fiber *fiber;
    int role;
    ModelClient client;
    const Command *command; /* while it is in flight; NULL if a fault has dropped it */
    const Reply *reply;     /* once it has landed; NULL if the server blocks the client */
    Micros lands_at;
    struct Connection *earlier, *later; /* among the messages in flight */
    uint64_t before_command;            /* the server's version when the last command landed */
    bool was_blocking;                  /* that command could wait for another's, as BLPOP does */
    uint64_t before_grant;              /* the version that a failover goes back to */
    KeptReply kept;
} Connection;

typedef enum {
    FIBER_UNUSED,
    FIBER_RUNNABLE, /* running, or ready to */
    FIBER_CALLING,  /* its commands are in flight */
    FIBER_JOINING,
    /* The end of the sale wakes a fiber from the rest. */
    FIBER_SLEEPING,
    FIBER_WAITING,
    FIBER_PARKED,
    FIBER_BLOCKED, /* on a server's reply or message */
} FiberState;

/* What polling.c knows of a buyer's attempt. */
typedef struct {
    bool is_going_on, has_reached_server, met_fault, was_disturbed, was_futile;
    Micros began, first_arrival;
    Micros next_expiry; /* as its first command found it, if there are several locks */
    int64_t round_trips_before;
    uint64_t changes_before, own_changes, clock_reads, wake_alls_before;
    const char *only_key; /* NULL if another key's expiry may matter too */
} AttemptRecord;

typedef enum {
    STAND_IN_NONE,
    STAND_IN_ASLEEP,  /* until it sends a poll */
    STAND_IN_POLLING, /* that poll is in flight */
    STAND_IN_LOOKING, /* so is its look at the stock */
    STAND_IN_PARKED,
} StandInStep;

typedef struct {
    StandInStep step;
    Poll poll;
    Random random;
} StandIn;

/* A task. It lives at the top of its own stack, and both are used again by later tasks. */
struct Fiber {
    Task task;
    Coroutine coroutine;
    FiberState state;
    Io woken_by;
    bool has_wake_up;
    bool is_backdated; /* it was parked, and the poll that it is about to send is already there */
    bool has_sessions; /* a server remembers one of its connections */
    bool was_dropped;  /* its subscription was cut while it was not listening */
    int messages;      /* in flight */
    int blocked_role;
    Fiber *next; /* among the ready fibers, or the unused */
    Timer timer;
    Micros since; /* when it last began to wait */
    AttemptRecord attempt;
    Parked parked;
    StandIn stand_in;
    TaskMain *main; /* NULL for a buyer */
    void *context;
    Connection connections[ROLE_COUNT];
};

typedef struct {
    GPtrArray *all;   /* every one ever made */
    GPtrArray *slabs; /* of their stacks */
    void (*main)(Coroutine *self);
    Fiber *unused;
    Fiber *first_ready, *last_ready;
} Fibers;

typedef struct {
    Model *model;
    const ModelActivity *activity;
    Micros clock_ahead; /* its clock less ours */
    Micros last_change;
} Server;

enum { LANDMARKS = 64 };

typedef struct {
    Connection *first, *last; /* in the order in which they land */
    Micros jitter;            /* the most by which two links' delays differ */
    Micros shortest_poll;     /* from when a buyer sends a poll until a server may have it */
    /* By time of landing, a message from which to look for the next one's place; or NULL. */
    Connection *landmarks[LANDMARKS];
} Messages;

typedef struct {
    Crowd crowd;
    int count; /* of the buyers whose time of arrival has come */
    Micros next_due;
    int *at_barrier; /* the numbers of the buyers who come at once, and have yet to start */
    int waiting;     /* how many those are */
    Micros next_start;
    Random random;
} Arrivals;

/* The polls for one lock. */
typedef struct Polling {
    bool is_opaque;     /* a refusal tells nothing of what other buyers would hear */
    bool is_shut;       /* the lock is opaque, but its present key is known to refuse them all */
    bool may_be_free;   /* the lock's servers have changed since a poll was last refused */
    bool is_won;        /* a buyer has a majority of them, whatever losers take and give back */
    Micros last_upset;  /* when a fault or an expiry last changed them */
    uint64_t changes;   /* on those servers */
    uint64_t wake_alls; /* times that every parked buyer was woken */
    Micros make_polls_until; /* after that, even if the lock is taken */
    Micros next_expiry;
    uint64_t changes_at_expiry; /* when that was worked out */
    Reply refusal;              /* of the last attempt that was one command, and changed nothing */
    uint64_t changes_at_refusal;
    Parking parking;

    /* Where there are several locks. */
    bool is_watched; /* its key is in `of_key` */
    Timer timer;
    bool is_touched;
    struct Polling *next_touched;
} Polling;

typedef struct {
    Polls mode;
    int count;
    Polling *of_lock;
    Timers due;          /* of the locks that have parked buyers */
    Polling *touched;    /* those whose timers must be set again */
    int64_t splits_left; /* how many more polls may split the votes before the sale is given up */
    /* Where locks may meet. */
    GHashTable *of_key;
    Polling *in_use; /* by the command that is running */
} Pollings;

typedef struct {
    World world;
    uint64_t seed;
    Micros now;
    Fibers fibers;
    Timers timers;
    Messages messages;
    Arrivals arrivals;
    GArray *moves; /* those events, as a chooser was last shown them */

    Coroutine host;         /* the thread's own stack */
    Connection *needs_host; /* a message that must land there */
    Fiber *supervisor;
    int others_alive, buyers_alive;

    ModelLua *lua;
    Server stock, nodes[MOST_NODES];
    GHashTable *keys;
    Pollings pollings;
} Simulator;

static inline Fiber *fiber_of(Task *task)
{
    return (Fiber *)task;
}

static inline Simulator *simulator_of(const Task *task)
{
    return (Simulator *)task->world;
}

static inline Polling *polling_touch(Pollings *pollings, Polling *polling)
{
    if (!polling->is_touched) {
        polling->is_touched = true;
        polling->next_touched = pollings->touched;
        pollings->touched = polling;
    }
    return polling;
}

/* Of the lock that the task uses. The caller may change it. */
static inline Polling *polling_of(const Task *task)
{
    Pollings *pollings = &simulator_of(task)->pollings;
    return pollings->count == 1 ? pollings->of_lock
                                : polling_touch(pollings, &pollings->of_lock[task->lock]);
}

static inline Connection *connection_for(Fiber *fiber, int role)
{
    return &fiber->connections[role - ROLE_STOCK];
}

static inline Server *server_for(Simulator *sim, int role)
{
    return role == ROLE_STOCK ? &sim->stock : &sim->nodes[MAX(role, ROLE_LOCK)];
}
