/*
 * PostgreSQL, as an application sees it through its pool. Each sale has a schema of its own, which
 * is the only one on the search path. Only a real world has this.
 */
#pragma once

#include "world/world.h"

/* A statement, and then the values of its $1, $2, ... */
#define SQL(...) COMMAND(__VA_ARGS__)

typedef enum {
    SQL_DONE,
    SQL_TIMED_OUT, /* of sql_await alone */
    SQL_ABORTED,   /* by the server, to break a deadlock */
    SQL_FAILED,    /* a fault of the scenario cut the buyer off */
    SQL_STOPPED,   /* the sale is ending; any error from the server ends it */
} SqlStatus;

typedef struct {
    SqlStatus status;
    int64_t count;    /* of the rows that it returned or changed; 0 unless it is done */
    int64_t first[2]; /* the numbers in the first row */
    int columns;      /* how many of those there are */
} Rows;

/* Opens this buyer's share of the pool ahead of time. */
void sql_connect(Task *buyer);

/* Runs on the connection that the task has borrowed, or else on any. ROLE_LOCK or ROLE_STOCK. */
Rows sql_call(Task *task, Role role, const Command *statement);

/* For a statement that waits in a lock's queue, on a borrowed connection. */
Rows sql_await(Task *buyer, const char *statement, Micros deadline);

/*
 * Keeps one connection for all the buyer's statements, so that a holder never needs a second. False
 * if none came free in time. One that the buyer still has is severed first.
 */
bool sql_borrow(Task *buyer, Micros deadline);
void sql_give_back(Task *buyer);

/* Closes the borrowed connection, if there is one, with no goodbye. The pool will open another. */
void sql_drop_connection(Task *buyer);
