/* The Redis servers of a real world, private or the user's: the lock's, and then the stock's. */
#pragma once

#include "world/real/real.h"
#include "world/real/redis/checkpoints.h"
#include "world/real/redis/private_server.h"

#include <pthread.h>

typedef struct {
    char *name; /* for messages: "Redis at db:6379" */
    Peer peer;
    KnownScripts scripts;
    char *run_id;                 /* of a user's, as the sale began; NULL if it would not say */
    PrivateRedis *private_server; /* NULL for a user's */
    pthread_mutex_t mutex; /* held while a fault is injected; it guards the checkpoints too */
    atomic_uint epoch;     /* odd while a fault drops the connections; even otherwise */
    Micros clock_ahead;    /* by the clock jumps of this sale */

    /* While it is behind the proxy. */
    atomic_bool awaits_failover; /* a grant to come may need a checkpoint from before it */
    Peer proxied;                /* where tasks connect until then */
    Checkpoints *checkpoints;
    Connection control; /* the checkpoints' own, straight to the server */
    Task *first_user;   /* fails the sale on behalf of the proxy, which has no task */
} Node;

typedef struct {
    Node all[MOST_NODES + 1];
    int count;
    int stock; /* the index of the node that keeps the stock */
    TlsTrust *trust;
    char *ca_file; /* the full path of what `trust` was read from; NULL for the system's */
} Nodes;

/* Reads the URLs into zeroed `nodes`, and refuses what cannot work. It starts nothing. */
bool nodes_plan(Nodes *nodes, const WorldNeeds *needs, const Servers *servers, GError **error);

/* Starts the private ones, tries them all, and notes what they are. */
bool nodes_start(Nodes *nodes, World *world, StopSignal *stop, GError **error);

void nodes_clear(Nodes *nodes);

/* A connection straight to it, not yet open. */
Connection node_connection(Node *node);

/* Fails the sale, for the trouble that broke `connection`. */
void node_fail(const Node *node, Task *task, const Connection *connection);

/* What the server calls itself until it restarts, as a new string. NULL if it does not say. */
char *node_ask_run_id(Connection *connection);

/*
 * Opens `connection`, and makes sure that the server will let us write and remove `key`. In a
 * cluster, `node` becomes the member that serves that key.
 */
bool node_claim(Node *node, Connection *connection, const char *key, GError **error);
