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
} Ensemble;

extern const ZookeeperDriver real_zookeeper_driver;

/* Reads the hosts into a zeroed `ensemble`, and refuses what cannot work. It starts nothing. */
bool ensemble_plan(Ensemble *ensemble, const WorldNeeds *needs, const char *hosts, GError **error);

bool ensemble_start(Ensemble *ensemble, StopSignal *stop, GError **error);
void ensemble_clear(Ensemble *ensemble);

/* Makes the sale's node; and, once every other task has left, removes it. */
void ensemble_open_sale(Task *supervisor);
void ensemble_close_sale(Task *supervisor);

/* Keeps an idle buyer's session alive. The period is FOREVER for one that has none. */
void ensemble_heartbeat(Task *buyer);
Micros ensemble_heartbeat_period(Task *buyer);

/* A task has returned. */
void ensemble_leave(Task *task);
