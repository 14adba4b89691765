/* The real world's own World and Task, which the files of this folder share. */
#pragma once

#include "world/driver.h"
#include "world/real/postgres/driver.h"
#include "world/real/proxy/proxy.h"
#include "world/real/redis/keys.h"
#include "world/real/redis/nodes.h"
#include "world/real/zookeeper/driver.h"

/* One of a task's connections to Redis, and the command that is under way on it. */
typedef struct {
    Connection connection;
    Node *node;
    unsigned epoch;         /* the node's, when it was opened */
    Micros last_used;       /* on the monotonic clock */
    const Command *pending; /* sent, and its reply not yet read */
    char *before_grant;     /* the node's checkpoint from just before this task's latest grant */
    LinkStatus status;      /* of sending that */
} RedisSlot;

/* It lasts until the sale ends, so that a task that has returned can still be woken. */
typedef struct {
    Task task;
    TaskMain *main; /* NULL for a buyer */
    void *context;
    Micros arrival;
    pthread_t thread;

    pthread_mutex_t mutex;
    pthread_cond_t wake_up;
    bool woken;

    PostgresConnection *postgres; /* a buyer's is borrowed from the pool */
    ZkSession *zookeeper;
    bool on_round_trip; /* half of the scenario's rtt has been spent, and half is to come */
    RedisSlot slots[];  /* one for each node, and then the subscriber's */
} RealTask;

typedef struct {
    World world;
    Nodes nodes;
    PostgresServer postgres;
    ZookeeperServer zookeeper;
    StopSignal stop;

    /* Of the present sale. */
    Keys keys;
    Crowd crowd;
    _Atomic Micros origin; /* the monotonic clock's reading when the barrier opened; 0 before */
    guint joined;          /* how many of `tasks` need no more waiting for */
    pthread_mutex_t mutex; /* guards the rest */
    GPtrArray *tasks;      /* the supervisor, and then those with threads of their own */
    Proxy *proxy;          /* or NULL */
    GPtrArray *taps;       /* into the proxy */
    int at_barrier;
    pthread_cond_t barrier_reached, barrier_opened;
} RealWorld;

static inline RealTask *real_task(Task *task)
{
    return (RealTask *)task;
}

static inline RealWorld *real_world(World *world)
{
    return (RealWorld *)world;
}
