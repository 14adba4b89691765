/*
 * Curator's InterProcessMutex. Each buyer draws a ticket, an ephemeral sequential node. The lowest
 * holds the lock, and each of the others watches only the one just ahead of it.
 *
 * The lease is the session, which heartbeats keep alive, so slow work never loses the lock. A pause
 * or a partition that outlasts the session does, and the holder is not told, even by its release.
 */
#include "lock/lock.h"

#include "world/zookeeper.h"

#include <string.h>

enum { SEQUENCE_DIGITS = 10 };

typedef struct {
    Label prefix; /* by which we know our node, even if the reply to its creation is lost */
    Label node;   /* its full name, once we have seen it. Both are empty without a ticket */
    int64_t drawn;
} Ticket;

static void forget(Ticket *ticket)
{
    *ticket = (Ticket){.drawn = ticket->drawn};
}

/* The tickets for all of a sale's locks have one parent, so their names say which they are for. */
static Label line_prefix(const Lock *lock)
{
    return label_printf("%sbuyer-", lock->shared->suffix.text);
}

static ZkStatus draw(Lock *lock, Ticket *ticket)
{
    Label follow_up = lock->follow_up ? label_printf(".%d", lock->follow_up) : (Label){""};
    ticket->prefix = label_printf("%s%d.%s%s-", line_prefix(lock).text, lock->buyer,
                                  integer_text(++ticket->drawn).text, follow_up.text);
    return zookeeper_create(lock->task, ticket->prefix.text);
}

static bool comes_before(const char *one, const char *other)
{
    return strcmp(one + strlen(one) - SEQUENCE_DIGITS, other + strlen(other) - SEQUENCE_DIGITS) < 0;
}

static bool find_own(Ticket *ticket, char **line)
{
    while (*line && !g_str_has_prefix(*line, ticket->prefix.text))
        line++;
    ticket->node = label_printf("%s", *line ? *line : "");
    return *line != NULL;
}

/* Empty if nobody is ahead. */
static Label just_ahead(const Lock *lock, const Ticket *ticket, char **line)
{
    Label prefix = line_prefix(lock);
    const char *ahead = NULL;
    for (; *line; line++)
        if (g_str_has_prefix(*line, prefix.text) && comes_before(*line, ticket->node.text) &&
            (!ahead || comes_before(ahead, *line)))
            ahead = *line;
    return label_printf("%s", ahead ? ahead : "");
}

/* ZK_OK when we are first; ZK_EXPIRED if our ticket has gone. */
static ZkStatus wait_in_line(Lock *lock, Ticket *ticket, Micros deadline)
{
    ZkChildren line;
    ZkStatus status;
    while ((status = zookeeper_list(lock->task, &line)) == ZK_OK) {
        if (!find_own(ticket, line.names))
            return ZK_EXPIRED;
        Label ahead = just_ahead(lock, ticket, line.names);
        if (!*ahead.text) {
            /* Between any two grants a ticket is deleted, so this rises from each to the next. */
            lock->token = line.last_change;
            return ZK_OK;
        }
        if (world_now(lock->task) >= deadline)
            return ZK_TIMED_OUT;
        status = zookeeper_await_change(lock->task, ahead.text, deadline);
        if (status != ZK_OK && status != ZK_NO_NODE)
            break;
    }
    return status == ZK_NO_NODE ? ZK_EXPIRED : status;
}

static Attempt attempt(Lock *lock, Micros deadline)
{
    Ticket *ticket = lock->state;
    for (;;) {
        ZkStatus status = *ticket->prefix.text ? ZK_OK : draw(lock, ticket);
        if (status == ZK_OK)
            status = wait_in_line(lock, ticket, deadline);
        if (status == ZK_OK)
            return ATTEMPT_GRANTED;
        if (status != ZK_EXPIRED)
            return status == ZK_TIMED_OUT ? ATTEMPT_REFUSED : ATTEMPT_FAILED;
        forget(ticket);
    }
}

/* Any request is a heartbeat, so this renews too. */
static Owned owned(Lock *lock)
{
    const Ticket *ticket = lock->state;
    ZkStatus status = zookeeper_exists(lock->task, ticket->node.text);
    if (status == ZK_FAILED || status == ZK_STOPPED)
        return OWNED_UNKNOWN;
    return status == ZK_OK ? OWNED_YES : OWNED_NO;
}

/* As in Curator, a node that has already gone is no error. */
static Release release(Lock *lock)
{
    Ticket *ticket = lock->state;
    ZkStatus status = zookeeper_delete(lock->task, ticket->node.text);
    forget(ticket);
    return status == ZK_FAILED || status == ZK_STOPPED ? RELEASE_ERROR : RELEASE_OK;
}

static void drop_connection(Lock *lock)
{
    forget(lock->state);
    zookeeper_drop_connection(lock->task);
}

/* A ticket that we cannot hand back must expire, or the line would stop at it. */
static void abandon(Lock *lock)
{
    const Ticket *ticket = lock->state;
    if (!*ticket->node.text || release(lock) == RELEASE_ERROR)
        drop_connection(lock);
}

static void set_up(SharedLock *shared, Task *supervisor)
{
    shared->lease = zookeeper_session_timeout(supervisor);
    shared->renew = shared->lease / 3;
}

static void open_session(Lock *lock)
{
    lock->state = g_new0(Ticket, 1);
    zookeeper_connect(lock->task);
}

static void close_session(Lock *lock)
{
    g_free(lock->state);
}

const LockType lock_zookeeper = {
    .name = "zookeeper",
    .summary = "Curator's way: an ephemeral sequential node that watches the one ahead",
    .backend = BACKEND_ZOOKEEPER,
    .flags = LOCK_EXPIRES | LOCK_RENEWS_BY_DEFAULT | LOCK_ALWAYS_RENEWS | LOCK_FENCES | LOCK_BLOCKS,
    .opinion = {.is_fit_for_use = true},
    .set_up = set_up,
    .open = open_session,
    .close = close_session,
    .attempt = attempt,
    .abandon = abandon,
    .drop_connection = drop_connection,
    .renew = owned,
    .owned = owned,
    .release = release,
};
