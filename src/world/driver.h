/* What a world must supply. world.c holds all that the two worlds have in common. */
#pragma once

#include "world/choice.h"
#include "world/network.h"
#include "world/reply.h"
#include "world/sql.h"
#include "world/trace.h"
#include "world/zookeeper.h"

#include <stdatomic.h>

/* Each does what its namesake in sql.h says. */
typedef struct {
    void (*connect)(Task *buyer);
    Rows (*run)(Task *task, const Command *statement, Micros deadline); /* 0 unless it awaits */
    bool (*borrow)(Task *buyer, Micros deadline);
    void (*give_back)(Task *buyer);
    void (*drop_connection)(Task *buyer);
} SqlDriver;

typedef struct {
    /* The last two are the driver's own. */
    enum {
        ZK_CREATE,
        ZK_LIST,
        ZK_EXISTS,
        ZK_DELETE,
        ZK_WATCH,
        ZK_CREATE_PARENT,
        ZK_CLOSE_TO_OTHERS
    } verb;
    const char *node; /* NULL for the sale's parent node */
    Micros deadline;
    ZkChildren *children;
} ZkRequest;

/* Each does what its namesake in zookeeper.h says. */
typedef struct {
    Micros (*session_timeout)(Task *task);
    void (*connect)(Task *buyer);
    ZkStatus (*ask)(Task *buyer, ZkRequest request);
    void (*drop_connection)(Task *buyer);
} ZookeeperDriver;

/* Each does what its namesake in world.h says. */
typedef struct {
    void (*free)(World *world);
    /* Calls world_stop on an interruption, and returns once the sale's keys are gone. */
    void (*run)(World *world, int64_t seed, TaskMain *supervisor, void *context);
    const char *(*key)(World *world, const char *name);
    void (*spawn)(Task *parent, TaskMain *main, void *context);
    void (*admit)(Task *supervisor, const Crowd *crowd);
    void (*join)(Task *supervisor);

    Io (*await_start)(Task *buyer);
    Micros (*now)(const Task *task);
    Io (*sleep_until)(Task *task, Micros moment);
    Io (*wait)(Task *task, Micros deadline);
    void (*wake)(Task *sleeper);
    /* Called once a sale, just after `stopped` is set, to end the calls that are blocked. */
    void (*stop)(World *world);

    /* NULL in a world that makes every poll. */
    void (*attempt_begins)(Task *task);
    void (*attempt_ends)(Task *task, const Poll *poll);
    Io (*retry)(Task *task, Poll *poll);
    void (*wake_all_pollers)(Task *task);

    void (*connect)(Task *task, int role);
    void (*disconnect)(Task *task, int role);
    void (*send)(Task *task, int role, const Command *command);
    /* The reply to that command. An error reply is passed up as it is. */
    const Reply *(*receive)(Task *task, int role, const Command *command);
    const Reply *(*await_message)(Task *task, Micros deadline);
    void (*inject)(Task *task, int node, const Fault *fault, const char *lock_key);
    void (*mark_grant)(Task *holder, const char *lock_key); /* optional */
    /* Optional: the cause and the fix behind an error reply, as a new string; or NULL. */
    char *(*explain)(Task *task, int role, const char *error_text);

    /* NULL in a world that cannot be steered. */
    const Move *(*moves)(World *world, int *count);
    ClockUse (*digest)(World *world, Digest *digest);

    /* NULL in a world with no such servers. */
    const SqlDriver *sql;
    const ZookeeperDriver *zookeeper;
} Driver;

/* The first member of each world's own struct. */
struct World {
    const Driver *driver;
    WorldNeeds needs;
    Label key_life;
    GPtrArray *notes;
    Trace *trace;     /* NULL unless this sale is traced */
    Network *network; /* NULL unless this sale has outages */
    Chooser *chooser; /* NULL unless this sale is being steered */
    atomic_bool stopped;
    _Atomic(char *) failure;
    atomic_int_fast64_t lock_round_trips;
};

/* The first member of each world's own task. */
struct Task {
    World *world;
    bool is_supervisor, is_buyer;
    bool is_polling; /* from an attempt until it is granted */
    bool is_working; /* asleep in world_work_until */
    bool is_holding; /* see world_show_holding */
    int follow_up;   /* see world_show_follow_up */
    int buyer;       /* that it is, or acts for; otherwise 0 */
    int32_t hold;    /* of that buyer, or 0 */
    int lock;        /* see world_use_lock */
    const char *lock_key;
    unsigned held_roles;      /* a bit for each of `sent` that a partition holds */
    Micros deadline;          /* see world_show_deadline */
    const Poll *polls_so_far; /* see world_take_over */
    KeptReply held_reply;
    Folding *folding;
    int64_t lock_round_trips;
    const Command *sent[ROLE_COUNT]; /* NULL if it failed at once */
};

void world_init(World *world, const Driver *driver, const WorldNeeds *needs, Micros key_life);

/* Adds a sentence to world_notes, unless it is there already. For one thread at a time. */
void world_note(World *world, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A driver calls these around each task's main function. */
void task_init(Task *task, World *world, bool is_supervisor, int buyer);
void task_finish(Task *task);

/* Whether the sale's end keeps its commands from being sent. The supervisor's always are sent. */
static inline bool task_is_stopped(const Task *task)
{
    return task->world->stopped && !task->is_supervisor;
}

static inline Micros task_now(const Task *task)
{
    return task->world->driver->now(task);
}

/* As network_is_out, but a sale with no outages pays for no call. */
static inline bool task_is_out(const Task *task, OutageKind kind)
{
    return task->world->network && network_is_out(task, kind);
}

/* As world_stop, for a driver that has no task at hand. */
void world_halt(World *world);

/* The sleep that follows the last attempt. */
static inline Micros poll_draw_sleep(const Poll *poll)
{
    Micros sleep = distribution_draw(poll->retry, poll->random, poll->attempts - 1);
    return MAX(sleep, poll->failed ? SHORTEST_SLEEP_AFTER_FAILURE : 0);
}

/* Sleeps for the next of a poll's delays. */
Io world_retry_literally(Task *task, Poll *poll);
