/* The ZooKeeper of a real world, private or the user's, and each sale's node on it. */
#pragma once

#include "world/real/real.h"
#include "world/real/zookeeper/client.h"
#include "world/real/zookeeper/private_server.h"

typedef struct {
    char *name; /* for messages: "ZooKeeper at zk:2181". NULL if the sales need none */
    ZkPeer peer;
    PrivateZookeeper *private_server; /* NULL for a user's */
    Micros granted;                   /* the session time-out */

    /* Of the present sale. */
    Label parent;
    bool has_parent;
} ZookeeperServer;

extern const ZookeeperDriver real_zookeeper_driver;

/* Reads the hosts into a zeroed `server`, and refuses what cannot work. It starts nothing. */
bool zookeeper_server_plan(ZookeeperServer *server, const WorldNeeds *needs, const char *hosts,
                           GError **error);

bool zookeeper_server_start(ZookeeperServer *server, StopSignal *stop, GError **error);
void zookeeper_server_clear(ZookeeperServer *server);

/* Makes the sale's node; and, once every other task has left, removes it. */
void zookeeper_open_sale(Task *supervisor);
void zookeeper_close_sale(Task *supervisor);

/* Keeps an idle buyer's session alive. The period is FOREVER for one that has none. */
void zookeeper_heartbeat(Task *buyer);
Micros zookeeper_heartbeat_period(Task *buyer);

/* A task has returned. */
void zookeeper_leave(Task *task);
