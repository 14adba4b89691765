/* The PostgreSQL server of a real world, private or the user's, and each sale's schema on it. */
#pragma once

#include "world/driver.h"
#include "world/real/postgres/pool.h"
#include "world/real/postgres/private_server.h"
#include "world/real/real.h"

#include <semaphore.h>

typedef struct {
    char *name; /* for messages: "PostgreSQL at db:5432". NULL if the sales need none */
    PostgresPeer peer;
    PrivatePostgres *private_server; /* NULL for a user's */
    sem_t poll_turns;                /* on a private one */

    /* Of the present sale. */
    Label schema;
    bool has_schema;
    bool is_open; /* statements are known to reach that schema, and no other */
    ConnectionPool *pool;
} PostgresServer;

extern const SqlDriver real_sql_driver;

/* Reads the URL into a zeroed `server`, and refuses what cannot work. It starts nothing. */
bool postgres_server_plan(PostgresServer *server, const WorldNeeds *needs, const char *url,
                          GError **error);

bool postgres_server_start(PostgresServer *server, const World *world, StopSignal *stop,
                           GError **error);
void postgres_server_clear(PostgresServer *server);

/* Makes the sale's schema and pool; and, once every other task has left, removes them. */
void postgres_open_sale(Task *supervisor);
void postgres_close_sale(Task *supervisor);

/* A task has returned. */
void postgres_leave(Task *task);
