/* Finds the servers to watch, and starts MONITOR on each. */
#pragma once

#include "world/real/redis/connection.h"
#include "world/real/redis/monitor.h"

typedef struct {
    Peer peer;
    Connection connection;
    char *place;
    GString *text; /* what has come, of which the first `taken` bytes are done with */
    size_t taken;
    Micros latest; /* the time of its last whole line */
    Micros
        least_delay; /* from a line's time to our reading it, which includes the clocks' offset */
} Watched;

typedef struct {
    GPtrArray *all; /* of Watched */
    TlsTrust *trust;
    StopSignal stop;
} WatchedNodes;

/* Sets the result's place, and perhaps its note. */
bool watched_nodes_open(WatchedNodes *nodes, const MonitorRequest *request, MonitorResult *result,
                        GError **error);
void watched_nodes_clear(WatchedNodes *nodes);

/* "Redis at HOST:PORT", and what the link's trouble is. */
char *watched_trouble(const Watched *node);

/*
 * Whether this line of CLUSTER NODES is of another primary. If so, `url` is `like` with its
 * address, or is all zeros if it has none.
 */
bool cluster_read_primary(const char *line, const RedisUrl *like, RedisUrl *url);
