/*
 * A row with an owner and an expiry, by the database's clock: SET NX PX, said in SQL.
 *
 * It needs a connection only for each statement, so it suits a small pool. In return it has all the
 * faults of a lease: waiters poll, a dead holder costs a TTL, and a slow one is overtaken.
 */
#include "lock/sql_steps.h"

#define NEW_EXPIRY "clock_timestamp() + $3 * interval '1 ms'"
#define STILL_OURS "id = $1 AND owner = $2 AND expires > clock_timestamp()"
#define ID_AND_OWNER(lock) integer_text((lock)->shared->number + 1).text, (lock)->owner.text

/* ON CONFLICT decides. NOT EXISTS only keeps futile polls from locking the holder's row. */
static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    Rows token = lock_sql(
        lock, SQL("INSERT INTO lease SELECT $1::integer, $2, " NEW_EXPIRY " WHERE NOT EXISTS "
                  "(SELECT FROM lease WHERE id = $1 AND expires > clock_timestamp()) "
                  "ON CONFLICT (id) DO UPDATE SET owner = $2, expires = " NEW_EXPIRY " "
                  "WHERE lease.expires <= clock_timestamp() "
                  "RETURNING nextval('tokens')",
                  ID_AND_OWNER(lock), lock->shared->ttl_ms.text));
    lock->token = token.first[0];
    return attempt_from_rows(token);
}

static Owned renew(Lock *lock)
{
    return owned_from_rows(
        lock_sql(lock, SQL("UPDATE lease SET expires = " NEW_EXPIRY " WHERE " STILL_OURS,
                           ID_AND_OWNER(lock), lock->shared->ttl_ms.text)));
}

static Owned owned(Lock *lock)
{
    return owned_from_rows(
        lock_sql(lock, SQL("SELECT 1 FROM lease WHERE " STILL_OURS, ID_AND_OWNER(lock))));
}

static Release release(Lock *lock)
{
    return release_from_rows(
        lock_sql(lock, SQL("DELETE FROM lease WHERE " STILL_OURS, ID_AND_OWNER(lock))));
}

static void set_up(SharedLock *shared, Task *supervisor)
{
    if (shared->number > 0) /* All the locks of a sale are rows of one table. */
        return;
    sql_call(supervisor, ROLE_LOCK,
             SQL("CREATE TABLE lease (id integer PRIMARY KEY, owner text, expires timestamptz)"));
    sql_call(supervisor, ROLE_LOCK, SQL("CREATE SEQUENCE tokens"));
}

const LockType lock_postgres_lease = {
    .name = "postgres-lease",
    .summary = "a row with an owner and an expiry",
    .backend = BACKEND_POSTGRES,
    .flags = LOCK_EXPIRES | LOCK_CHECKS_OWNER | LOCK_FENCES,
    .opinion = {.is_fit_for_use = true},
    .set_up = set_up,
    .attempt = attempt,
    .renew = renew,
    .owned = owned,
    .release = release,
};
