/*
 * SELECT FOR UPDATE on the stock's own row; the commit is the release.
 *
 * The lock and the write are one transaction, so a holder that loses one loses both, and nothing
 * can be oversold. There is no lease: a dead holder's lock is freed as soon as its connection
 * closes, but a paused one keeps everybody waiting, and every waiter ties up a connection.
 */
#include "lock/sql_steps.h"

static Attempt attempt(Lock *lock, Micros deadline)
{
    if (!borrow_sql_connection(lock, deadline))
        return ATTEMPT_REFUSED;
    /* With a savepoint, an error leaves the cart's earlier locks for the buyer to release. */
    lock_sql(lock, SQL(lock->is_nested ? "SAVEPOINT line" : "BEGIN"));
    bool waits = world_now(lock->task) < deadline;
    g_autofree char *select =
        g_strdup_printf("SELECT 1 FROM stock WHERE id = %d FOR UPDATE%s", lock->shared->number + 1,
                        waits ? "" : " SKIP LOCKED");
    Rows row = waits ? sql_await(lock->task, select, deadline) : lock_sql(lock, SQL(select));
    if (!row.count && lock->is_nested)
        lock_sql(lock, SQL("ROLLBACK TO line"));
    else if (!row.count && lock_sql(lock, SQL("ROLLBACK")).status == SQL_DONE)
        sql_give_back(lock->task);
    return attempt_from_rows(row);
}

static Release release(Lock *lock)
{
    if (lock_sql(lock, SQL("COMMIT")).status != SQL_DONE)
        return RELEASE_ERROR;
    sql_give_back(lock->task);
    return RELEASE_OK;
}

const LockType lock_postgres_row = {
    .name = "postgres-row",
    .summary = "SELECT FOR UPDATE on the stock's row; the order counts once committed",
    .backend = BACKEND_POSTGRES,
    .flags = LOCK_BLOCKS | LOCK_HELD_BY_CONNECTION | LOCK_IS_TRANSACTION,
    .opinion = {.is_fit_for_use = true},
    .attempt = attempt,
    .abandon = abandon_sql_wait,
    .drop_connection = drop_sql_connection,
    .owned = connection_lives,
    .release = release,
};
