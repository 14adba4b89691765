/*
 * A session's advisory lock: a number that PostgreSQL lets one connection at a time hold.
 *
 * It has no lease to outlive, and a dead holder's is freed as soon as its connection closes. But a
 * paused holder keeps everybody waiting, every waiter ties up a connection, and unlike a row lock
 * it takes back no write: a holder that dies half way leaves its update half done.
 */
#include "lock/sql_steps.h"

/* The numbers are shared by the whole database, so ours comes from the sale's own schema. */
#define KEY "hashtextextended(current_schema(), 0)"

static Attempt attempt(Lock *lock, Micros deadline)
{
    if (!sql_borrow(lock->task, deadline))
        return ATTEMPT_REFUSED;
    Rows row = world_now(lock->task) < deadline
                   ? sql_await(lock->task, "SELECT pg_advisory_lock(" KEY ")", deadline)
                   : lock_sql(lock, SQL("SELECT 1 WHERE pg_try_advisory_lock(" KEY ")"));
    /* The time-out may have struck just after the grant, which an error does not undo. */
    if (row.status == SQL_TIMED_OUT)
        lock_sql(lock, SQL("SELECT pg_advisory_unlock_all()"));
    Attempt answer = attempt_from_rows(row);
    if (answer == ATTEMPT_REFUSED)
        sql_give_back(lock->task);
    return answer;
}

static Release release(Lock *lock)
{
    Rows row = lock_sql(lock, SQL("SELECT 1 WHERE pg_advisory_unlock(" KEY ")"));
    if (row.status == SQL_DONE)
        sql_give_back(lock->task);
    return release_from_rows(row);
}

const LockType lock_postgres_advisory = {
    .name = "postgres-advisory",
    .summary = "pg_advisory_lock, held for as long as the connection lives",
    .backend = BACKEND_POSTGRES,
    .flags = LOCK_BLOCKS | LOCK_HELD_BY_CONNECTION,
    .opinion = {.is_fit_for_use = true},
    .attempt = attempt,
    .abandon = drop_sql_connection,
    .drop_connection = drop_sql_connection,
    .owned = connection_lives,
    .release = release,
};
