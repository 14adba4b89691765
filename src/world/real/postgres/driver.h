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
} Database;

extern const SqlDriver real_sql_driver;

/* Reads the URL into a zeroed `database`, and refuses what cannot work. It starts nothing. */
bool database_plan(Database *database, const WorldNeeds *needs, const char *url, GError **error);

bool database_start(Database *database, const World *world, StopSignal *stop, GError **error);
void database_clear(Database *database);

/* Makes the sale's schema and pool; and, once every other task has left, removes them. */
void database_open_sale(Task *supervisor);
void database_close_sale(Task *supervisor);

/* A task has returned. */
void database_leave(Task *task);
