/*
 * Commands on their way to the servers. A message is one event: it lands about a round trip after
 * it is sent, and its reply takes no time. The servers see the same order as they would with half a
 * trip each way, and the history's order is exactly theirs.
 */
#pragma once

#include "world/virtual/simulator.h"

void messages_init(Messages *messages, const WorldNeeds *needs);

void message_send(Simulator *sim, Connection *connection, const Command *command);

/* Takes a message out of those in flight, so that it can land. */
void message_take(Messages *messages, Connection *message);

/* Runs its command. After the last of a fiber's messages, that fiber is the next to run. */
void message_land(Simulator *sim, Connection *message);

static inline Micros messages_next_due(const Messages *messages)
{
    return messages->first ? messages->first->lands_at : FOREVER;
}
