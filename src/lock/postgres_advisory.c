/*
 * A session's advisory lock: a number that PostgreSQL lets one connection at a time hold.
 *
 * It has no lease to outlive, and a dead holder's is freed as soon as its connection closes. But a
 * paused holder keeps everybody waiting, every waiter ties up a connection, and unlike a row lock
 * it takes back no write: a holder that dies half way leaves its update half done.
 */
#include "lock/sql_steps.h"

/* The numbers are shared by the whole database, so ours comes from the sale's own schema. */
static char *with_key(const char *call, const Lock *lock)
{
    return g_strdup_printf("%s(hashtextextended(current_schema(), %d))", call,
                           lock->shared->number);
}

static Rows unlock(Lock *lock)
{
    g_autofree char *statement = with_key("SELECT 1 WHERE pg_advisory_unlock", lock);
    return lock_sql(lock, SQL(statement));
}

static Attempt attempt(Lock *lock, Micros deadline)
{
    if (!borrow_sql_connection(lock, deadline))
        return ATTEMPT_REFUSED;
    bool waits = world_now(lock->task) < deadline;
    g_autofree char *statement =
        with_key(waits ? "SELECT pg_advisory_lock" : "SELECT 1 WHERE pg_try_advisory_lock", lock);
    Rows row = waits ? sql_await(lock->task, statement, deadline) : lock_sql(lock, SQL(statement));
    /* The time-out may have struck just after the grant, which an error does not undo. */
    if (row.status == SQL_TIMED_OUT)
        unlock(lock);
    Attempt answer = attempt_from_rows(row);
    if ((answer == ATTEMPT_REFUSED || answer == ATTEMPT_ABORTED) && !lock->is_nested)
        sql_give_back(lock->task);
    return answer;
}

static Release release(Lock *lock)
{
    bool has_carts = lock->shared->scenario->cart.most > 1;
    Rows row = has_carts ? lock_sql(lock, SQL("SELECT pg_advisory_unlock_all()")) : unlock(lock);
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
    .abandon = abandon_sql_wait,
    .drop_connection = drop_sql_connection,
    .owned = connection_lives,
    .release = release,
};
