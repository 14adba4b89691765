/*
 * All that a buyer, a lock or a store may ask of its surroundings: time, other tasks, and servers.
 * The real world answers with threads and sockets, the virtual one with coroutines and a model.
 */
#pragma once

#include "base/random.h"
#include "scenario/scenario.h"
#include "world/redis.h"

typedef struct World World;

typedef enum { IO_OK, IO_TIMED_OUT, IO_STOPPED } Io;

/* What a task reaches by a connection. A role from 0 up is that node of the lock's servers. */
typedef enum {
    ROLE_STOCK = -2,      /* the stock, and the compensation stream */
    ROLE_SUBSCRIBER = -1, /* a second connection to node 0, for SUBSCRIBE */
    ROLE_LOCK = 0,
} Role;

enum { ROLE_COUNT = MOST_NODES - ROLE_STOCK, MOST_BUYERS_PRESENT = 100000 };

/* What a scenario's sales need of a world. */
typedef struct {
    int buyers;
    int locks; /* that commands touch one at a time; 0 or 1 if they cannot be told apart */
    bool locks_may_meet;      /* a script for one of them may touch another's key */
    int lock_nodes;           /* Redis servers for the lock; 0 if it lives elsewhere */
    bool subscribes;          /* buyers use ROLE_SUBSCRIBER */
    bool stock_redis;         /* tasks use ROLE_STOCK */
    bool server_faults;       /* the lock's servers get struck, so the stock needs one of its own */
    bool derives_keys;        /* scripts make keys of their own, whose names hold one of ours */
    bool stock_script;        /* the user's runs on the stock's server, and may name any key */
    bool names_stock_key;     /* which is then outside our namespace */
    int postgres_pool;        /* connections that the buyers share; 0 if nothing lives there */
    Micros zookeeper_session; /* the time-out to ask for; 0 if the lock lives elsewhere */
    Micros rtt;
    Micros command_timeout; /* for a reply that a partition holds up */
    bool outages;           /* buyers may be partitioned or disconnected */
    bool adapter_faults;    /* faults strike an adapter's traffic, so it goes through the proxy */
    bool failovers;         /* the lock's servers must be able to go back to before a grant */
    int64_t last_failover;  /* the last hold that one can strike; 0 if any can be struck */
} WorldNeeds;

void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* ---- A sale, from outside ---- */

typedef void TaskMain(Task *task, void *context);

/*
 * Runs one sale: `supervisor` as its first task, until that returns. Then it removes the sale's
 * keys, and is ready for another. False if the sale was interrupted, or world_fail was called.
 */
bool world_run(World *world, int64_t seed, TaskMain *supervisor, void *context, GError **error);

/* Sentences for the report, such as a server's version. The world keeps them. */
const GPtrArray *world_notes(const World *world);

/* ---- For the supervisor ---- */

/* Whether all who poll would now get one answer, and write nothing, until the lock's keys change.
 */
typedef enum {
    ALIKE_UNKNOWN,
    ALIKE_NOW,
    ALIKE_IF_IDLE, /* if the last attempt was refused, wrote nothing and read no clock */
} Likeness;

/* How a buyer polls for a lock, and how far it has come. */
typedef struct {
    const Distribution *retry;
    Random *random;
    int64_t attempts; /* so far */
    int64_t most_attempts;
    Micros since, give_up_at;
    bool granted, failed; /* the last attempt won the lock; or got no answer */
    bool opaque;          /* one buyer's refusal says nothing about another's */
    Likeness likeness;    /* unless this says so */
} Poll;

/*
 * For a sale whose buyers all begin alike: each polls for the one lock, and looks at the stock
 * after each refusal. A refused attempt is one command, and changes nothing. A world that knows
 * when an attempt must be refused may then let a stand-in poll, and start the buyer only if it
 * could win. Each call gets the crowd's context.
 */
typedef struct {
    void (*comes)(void *context, int buyer, Poll *poll); /* fills in all but `since` */
    void (*is_refused)(void *context, Task *task, const Poll *poll);
    bool (*sees_stock)(void *context, Task *task, const Reply *reply); /* to `look`, or NULL */
    void (*leaves)(void *context, Task *task); /* it saw no stock, or the sale has stopped */
    /* For many who do just what one has done. NULL if each needs the calls above. */
    void (*leave_together)(void *context, int count);
    const Command *look; /* for ROLE_STOCK; NULL if a look takes no time */
    Micros until;        /* the sale's limit */
} StandIns;

typedef struct {
    int count;
    void *context;
    /* When the next buyer comes, never before the last. Called once for each, by one thread. */
    Micros (*next_arrival)(void *context);
    /* Connects, calls world_await_start (even if it failed to connect), and buys. */
    void (*main)(Task *task, void *context, int number);
    const StandIns *stand_ins; /* NULL if every buyer must start when it comes */
} Crowd;

/* The full name of this sale's key `name`, valid until the sale ends. Not for other tasks. */
const char *world_key(Task *supervisor, const char *name);

/* Starts the buyers, and returns once all wait at the barrier, opening it: the clock is then 0. */
void world_admit(Task *supervisor, const Crowd *crowd);

/* Waits until every other task has returned. */
void world_join(Task *supervisor);

/* Commands sent to the lock's servers by the buyers that have returned. */
int64_t world_lock_round_trips(Task *supervisor);

/* ---- For every task ---- */

/* Starts a task beside the buyers. */
void world_spawn(Task *parent, TaskMain *main, void *context);

/* Says whose commands this task sends from now on. `hold` is 0 outside a hold. */
void world_act_for(Task *task, int buyer, int32_t hold);

int world_buyer(const Task *task);

/* Makes a spawned task one more process of this buyer: its links are then a buyer's. */
void world_act_as(Task *task, int buyer);

/* Says which lock, counted from 0, this task's commands and polls are about from now on. */
void world_use_lock(Task *task, int number, const char *key);

/* An expiry that outlasts the sale, in milliseconds, for keys that we may fail to remove. */
const char *world_key_life(const Task *task);

/* Waits for the barrier, and then for this buyer's arrival. */
Io world_await_start(Task *buyer);

Micros world_now(const Task *task);
Io world_sleep_until(Task *task, Micros moment);

/* The same for a holder's work, which a chooser may end at another moment. */
Io world_work_until(Task *task, Micros moment);

/* Waits for a world_wake, which is remembered if it comes first. */
Io world_wait(Task *task, Micros deadline);
void world_wake(Task *sleeper);

/*
 * Makes every blocking call, now and later, return stopped, so that tasks end by returning. The
 * supervisor's commands still go through, so that it can read the final stock.
 */
void world_stop(Task *task);
bool world_stopped(const Task *task);

/* Stops the sale, for a reason that leaves it without an answer. The first reason is kept. */
void world_fail(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- Polling ---- */

/* An attempt that failed may have taken no time at all, and the clock must move on. */
#define SHORTEST_SLEEP_AFTER_FAILURE MILLISECOND

/* The polls that a stand-in made for this buyer, which it must go on with; or NULL. Given once. */
const Poll *world_take_over(Task *buyer);

/* Bracket each attempt, so that a world can tell which later ones would be futile. */
void world_attempt_begins(Task *task);
void world_attempt_ends(Task *task, const Poll *poll);

/* Sleeps until the next attempt. It may skip futile ones, which it adds to poll->attempts. */
Io world_retry(Task *task, Poll *poll);

/* Something other than the lock has changed, which all who poll for this task's lock must come and
 * see. */
void world_wake_all_pollers(Task *task);

/* ---- Faults on the lock's servers. Those on the way there are in network.h. ---- */

/* This task has just been granted the lock. A failover that it injects goes back to before that. */
void world_mark_grant(Task *holder, const char *lock_key);

/* Does to one of the lock's servers what an evict, restart, failover or clock-jump does. */
void world_inject(Task *holder, int node, const Fault *fault, const char *lock_key);
