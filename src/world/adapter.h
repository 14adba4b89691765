/* An adapter: the user's own program, which works a lock for one buyer. Real worlds only. */
#pragma once

#include "world/world.h"

typedef struct Adapter Adapter;

/* Starts `command` in a shell. If it cannot, the sale has been failed, and this is NULL. */
Adapter *adapter_start(Task *task, const char *command, const char *key, const char *ttl_ms);

/* Kills it, and starts it again for another key. If it cannot, the sale has been failed. */
void adapter_restart(Adapter *adapter, const char *key);

void adapter_send(Adapter *adapter, const char *question);

/*
 * The next line that the adapter prints, trimmed, and borrowed until the next question. NULL if the
 * sale has stopped, as it does when an adapter dies or hangs.
 */
const char *adapter_receive(Adapter *adapter);

/* Whether it was seen to remove the lock's key since the last question. Never on a user's server.
 */
bool adapter_removed_lock(const Adapter *adapter);

/*
 * From now on, another thread calls `renewed` whenever the adapter is seen to extend the lock's
 * key. NULL ends that. Never on a user's server.
 */
void adapter_watch_renewals(Adapter *adapter, void (*renewed)(void *context), void *context);

/* Fails the sale: the adapter did what `format` says. Adds the last of its standard error. */
void adapter_fail(Adapter *adapter, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Stops it and all that it started, or lets them go on. */
void adapter_freeze(Adapter *adapter, bool is_frozen);

/* Kills them. */
void adapter_free(Adapter *adapter);

/* ---- Faults on its traffic. Only on a private server ---- */

/* False for one that keeps its lock on some other server, where no fault can reach. */
bool adapter_uses_proxy(const Adapter *adapter);

/* False until a key whose name ends in the lock's has been seen on the server. */
bool adapter_lock_is_known(const Adapter *adapter);

/*
 * Sends a question. True if the adapter then creates the lock before it answers: the server's reply
 * is held back until adapter_pass_grant, which delivers it, or loses it along with its connection.
 */
bool adapter_send_until_grant(Adapter *adapter, const char *question);
void adapter_pass_grant(Adapter *adapter, bool is_lost);

void adapter_partition(Adapter *adapter, Micros until);
void adapter_disconnect(Adapter *adapter, Micros until);

/* As a disconnect that lasts until this is called again with false. */
void adapter_reject(Adapter *adapter, bool is_rejected);

/* Whether a fault may have made one of its commands fail. */
bool adapter_may_fail(const Adapter *adapter);
