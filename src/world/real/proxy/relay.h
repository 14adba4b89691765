/* One connection through the proxy. For the proxy's thread only. */
#pragma once

#include "world/real/proxy/proxy.h"

/* The connections of one client, and the faults that they share. */
typedef struct {
    struct event_base *events;
    GQueue relays;
    int relays_started;
    Micros held_until, rejected_until;
} RelayGroup;

/* Owns both sockets, which must not block. It ends by itself once both sides have hung up. */
void relay_start(RelayGroup *group, int client, int server, ProxyWatcher watcher);

/* Ends the parking of replies. They move, or are dropped, at the next flush. */
void relays_unpark(RelayGroup *group, bool drop);

/* Delivers all that is no longer held, oldest connection first. Not for a watcher to call. */
void relays_flush(RelayGroup *group);

void relays_close(RelayGroup *group);
