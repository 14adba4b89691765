/* The modelled servers of a sale: one for the stock, and the lock's nodes. */
#pragma once

#include "world/virtual/simulator.h"

void servers_start(Simulator *sim);
void servers_reset(Simulator *sim);
void servers_stop(Simulator *sim);

/* Runs the connection's command, sets its reply, and says what the server did for it. */
ModelActivity server_run(Simulator *sim, Connection *connection);

/* Ends the block or the subscription that the server keeps for this connection, if any. */
void server_disconnect(Connection *connection);
void servers_disconnect_all(Fiber *fiber);

void server_move_clock(Server *server, Micros by);

/* The first moment after `after` at which this key, or any if NULL, leaves a lock's node; or
 * FOREVER. */
Micros servers_next_expiry(const Simulator *sim, const char *key, Micros after);
