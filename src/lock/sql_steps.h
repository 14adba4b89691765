/* The steps that the PostgreSQL locks have in common. */
#pragma once

#include "lock/lock.h"
#include "world/sql.h"

static inline Rows lock_sql(Lock *lock, const Command *statement)
{
    return sql_call(lock->task, ROLE_LOCK, statement);
}

/* A row means yes. */
static inline Attempt attempt_from_rows(Rows rows)
{
    if (rows.status == SQL_ABORTED)
        return ATTEMPT_ABORTED;
    if (rows.status != SQL_DONE && rows.status != SQL_TIMED_OUT)
        return ATTEMPT_FAILED;
    return rows.count ? ATTEMPT_GRANTED : ATTEMPT_REFUSED;
}

static inline Owned owned_from_rows(Rows rows)
{
    if (rows.status != SQL_DONE)
        return OWNED_UNKNOWN;
    return rows.count ? OWNED_YES : OWNED_NO;
}

static inline Release release_from_rows(Rows rows)
{
    if (rows.status != SQL_DONE)
        return RELEASE_ERROR;
    return rows.count ? RELEASE_OK : RELEASE_LOST;
}

/* For a lock that lasts as long as its connection does. */
static inline Owned connection_lives(Lock *lock)
{
    return owned_from_rows(lock_sql(lock, SQL("SELECT 1")));
}

static inline void drop_sql_connection(Lock *lock)
{
    sql_drop_connection(lock->task);
}

/* A cart's later locks use the connection of its first. */
static inline bool borrow_sql_connection(Lock *lock, Micros deadline)
{
    return lock->is_nested || sql_borrow(lock->task, deadline);
}

static inline void abandon_sql_wait(Lock *lock)
{
    if (!lock->is_nested)
        sql_drop_connection(lock->task);
}
