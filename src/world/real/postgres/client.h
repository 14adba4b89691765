/* A connection to PostgreSQL, through libpq. No call here waits for ever. */
#pragma once

#include "world/real/io_timeout.h"
#include "world/sql.h"

/* The far end of connections. */
typedef struct {
    char *address; /* a URL or keywords, as libpq reads them. It may hold a password */
    char *place;   /* for messages: "db:5432" */
    char *options; /* the user's own settings for the session */
    Liveness liveness;
} PostgresPeer;

/* False, with the package to install, if flashlock was built without libpq. */
bool postgres_is_built_in(GError **error);

/* Reads `address` into a zeroed peer. No message repeats any of it. */
bool postgres_peer_read(PostgresPeer *peer, const char *address, GError **error);
void postgres_peer_clear(PostgresPeer *peer);

/* Starts out as {.peer = ...}. */
typedef struct {
    PostgresPeer *peer;
    struct pg_conn *handle; /* NULL while it is closed */
    Wait wait;              /* the caller sets it before each exchange */
    char *trouble;          /* after LINK_BROKEN: what happened, and the fix */
    bool server_is_full;    /* and that was the trouble */
} PostgresConnection;

/* Its search path is `schema` alone, and the server's time-outs do not apply to it. */
LinkStatus postgres_open(PostgresConnection *connection, const char *schema);

/*
 * A statement with no parameters may be several, and `rows` is then of the last that can have any.
 * LINK_TIMED_OUT if the server cancelled it. After anything worse, the connection is closed.
 */
LinkStatus postgres_ask(PostgresConnection *connection, const Command *statement, Rows *rows);

/* Both do nothing to a closed one. */
void postgres_close(PostgresConnection *connection);
void postgres_drop_connection(PostgresConnection *connection); /* with no goodbye */

void postgres_clear(PostgresConnection *connection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresConnection, postgres_clear)
