/*
 * ZooKeeper, as a lock recipe sees it: a session for each buyer, and one parent node for each sale,
 * whose children are named here without their path. Only a real world has this.
 *
 * The server hears from a session only during these calls, and while its buyer awaits the start.
 */
#pragma once

#include "world/world.h"

typedef enum {
    ZK_OK,
    ZK_NO_NODE,
    ZK_TIMED_OUT, /* of zookeeper_await_change alone */
    ZK_EXPIRED,   /* the session, and its nodes with it. The next call opens a new one */
    ZK_FAILED,    /* a fault of the scenario cut the buyer off */
    ZK_STOPPED,   /* the sale is ending */
} ZkStatus;

/* Borrowed until the task's next call. */
typedef struct {
    char **names;        /* in no order, ending in NULL */
    int64_t last_change; /* the zxid of the transaction that last added or removed one */
} ZkChildren;

/* What the server granted, which may not be what the scenario asked for. */
Micros zookeeper_session_timeout(Task *task);

/* Opens the session ahead of time; a call does so when it must. It is closed as its task ends. */
void zookeeper_connect(Task *buyer);

/* Drops the session with no goodbye, so that its nodes stay until it expires. */
void zookeeper_drop_connection(Task *buyer);

/*
 * An ephemeral child, named `prefix` and ten digits that count up. If the connection drops
 * meanwhile it is still ZK_OK, and only the list of children tells whether the node was made.
 */
ZkStatus zookeeper_create(Task *buyer, const char *prefix);

ZkStatus zookeeper_list(Task *buyer, ZkChildren *children);
ZkStatus zookeeper_exists(Task *buyer, const char *name);
ZkStatus zookeeper_delete(Task *buyer, const char *name);

/* Sets a watch on the node, and waits until it fires. */
ZkStatus zookeeper_await_change(Task *buyer, const char *name, Micros deadline);
