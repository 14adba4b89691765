/* The PostgreSQL connections that a sale's buyers share, first come first served. */
#pragma once

#include "world/real/postgres/client.h"

typedef struct ConnectionPool ConnectionPool;

/* The shop's work goes ahead of all who only poll or wait for the lock. */
typedef enum { FOR_WORK, FOR_THE_LOCK, LOAN_KINDS } Loan;

/* Its connections start out closed. */
ConnectionPool *connection_pool_new(PostgresPeer *peer, int size);
void connection_pool_free(ConnectionPool *pool);

/* For opening them, before any is taken. NULL past the last. */
PostgresConnection *connection_pool_member(ConnectionPool *pool, int index);

/* NULL at the deadline, or when the sale stops. */
PostgresConnection *connection_pool_take(ConnectionPool *pool, Task *task, Loan loan,
                                         Micros deadline);
void connection_pool_put(ConnectionPool *pool, PostgresConnection *connection);
