/* One client's conversation with a Redis server, in hiredis's formatter and reader. */
#pragma once

#include "world/real/redis/link.h"
#include "world/redis.h"

/* The scripts that a server has been sent, and so knows by their digests. It only grows. */
typedef _Atomic(struct KnownScript *) KnownScripts;

void known_scripts_clear(KnownScripts *scripts);

/* Starts out as {.link.peer = ..., .scripts = ...}. Any status but OK or TIMED_OUT closes it. */
typedef struct {
    Link link;
    KnownScripts *scripts;
    struct redisReader *reader;
    struct redisReply *raw; /* owns the text of `reply` */
    Reply reply;            /* the latest */
} Connection;

/* Connects and logs in. A stop ends the attempt if it `is_interruptible`. */
LinkStatus connection_open(Connection *connection, bool is_interruptible);

LinkStatus connection_send(Connection *connection, const Command *command);

/* Reads the reply to that command, which may be an error reply. */
LinkStatus connection_receive(Connection *connection, const Command *command);

/* Opens it if need be, sends and receives. An error reply breaks the link, but leaves it open. */
LinkStatus connection_ask(Connection *connection, const Command *command);

/* Reads what a subscriber is sent next, until a moment of the monotonic clock. */
LinkStatus connection_listen(Connection *connection, Micros until);

/* It can be opened again, and its latest reply stays good. */
void connection_close(Connection *connection);
void connection_clear(Connection *connection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Connection, connection_clear)
