/* A Redis server of our own: no TCP port, nothing saved, and a socket that only we can reach. */
#pragma once

#include "base/duration.h"
#include "world/real/process/folder.h"

typedef struct PrivateRedis PrivateRedis;

/* Starts one and does not wait for it, so that several can start side by side. */
PrivateRedis *private_redis_new(int most_clients, bool clock_can_move, GError **error);

/* Waits until it listens. */
bool private_redis_await(PrivateRedis *server, GError **error);

/* Kills it as a power cut would, and waits until an empty one listens in its place. */
bool private_redis_restart(PrivateRedis *server, GError **error);

/* Puts its clock so far ahead of the machine's. Check by TIME: a static program cannot follow. */
void private_redis_set_clock(PrivateRedis *server, Micros ahead);

const char *private_redis_socket(const PrivateRedis *server);

/* NULL if `server` is. */
const Folder *private_redis_folder(const PrivateRedis *server);

void private_redis_free(PrivateRedis *server);
