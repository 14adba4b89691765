/*
 * Copies of a private server's keys, taken between one command and the next. A failover goes back
 * to one of them, as a replica that had heard no more would. For one thread at a time.
 */
#pragma once

#include "world/real/redis/connection.h"

typedef struct Checkpoints Checkpoints;

/* Of the keys that match `glob`, starting with none. The connection is borrowed. */
Checkpoints *checkpoints_new(Connection *connection, const char *glob);
void checkpoints_free(Checkpoints *checkpoints);

/* Waits until the server has run all that was sent to it, by any client, and copies the keys. */
LinkStatus checkpoints_take(Checkpoints *checkpoints);

/* Below, `name` is the end of a key's name, since a library may put a prefix before it. */

/* What became of the key between the last two copies. An expiry is no removal. */
typedef enum { KEY_ABSENT, KEY_KEPT, KEY_EXTENDED, KEY_CREATED, KEY_REMOVED } KeyChange;
KeyChange checkpoints_last_change(const Checkpoints *checkpoints, const char *name);

/* The last copy from before the key got its value, or the latest if it has none. A new string. */
char *checkpoints_before_value(const Checkpoints *checkpoints, const char *name);

/*
 * In one step: drops all other connections, puts the keys that match `glob` back as in `copy`, and
 * forgets scripts. A copy of NULL has no keys.
 */
LinkStatus checkpoints_fail_over(Connection *connection, const char *glob, const char *copy);
