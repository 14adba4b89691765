/* The lock's private servers behind the proxy, which is there only in a sale that needs it. */
#pragma once

#include "world/real/state.h"

/* A socket of the proxy that leads to a node. A checkpoint follows all that is sent through it. */
typedef struct {
    Node *node;
    ProxyClient *client;
    char *socket_path;
    _Atomic(const char *) lock_key; /* NULL if nobody asks what this client does to the lock */
    atomic_bool was_used, has_seen_lock, has_removed_lock;
    atomic_bool parks_grant; /* the reply to the next command that creates the key is parked */
    int has_parked;          /* an eventfd, which says that that has happened */

    /* Told of each command that extends the key's life, if set. Guarded by the node's mutex. */
    void (*renewed)(void *context);
    void *context;
} Tap;

/*
 * In a sale with a failover, tasks then reach the lock's server through the proxy. Redlock's do
 * not: the proxy would hand its votes to every node in the same order, and they would never split.
 */
void proxied_open_sale(Task *supervisor);
void proxied_close_sale(RealWorld *world);

/* The node must be a private one. It lasts until the sale ends. */
Tap *proxied_add_tap(Task *task, Node *node, const char *lock_key, GError **error);

/* Brings the node's checkpoints up to date, if it has any. The caller holds its mutex. */
void proxied_checkpoint(Node *node);
