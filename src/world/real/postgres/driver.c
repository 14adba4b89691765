#include "world/real/postgres/driver.h"

#include "base/interrupt.h"
#include "world/real/sleep.h"
#include "world/real/state.h"
#include "world/real/unique.h"

enum {
    OTHER_CONNECTIONS = 2, /* beside the pool: the supervisor's, and the compensation worker's */
    MOST_PRIVATE_CONNECTIONS = 2000,
    POLLS_FOR_EACH_CORE = 4,
    TRIES_WHEN_FULL = 4,
};

/* ---- The server ---- */

bool postgres_server_plan(PostgresServer *server, const WorldNeeds *needs, const char *url,
                          GError **error)
{
    if (!needs->postgres_pool)
        return true;
    if (!postgres_is_built_in(error))
        return false;
    if (url) {
        if (!postgres_peer_read(&server->peer, url, error)) {
            g_prefix_error(error, "--postgres: ");
            return false;
        }
        server->name = g_strdup_printf("PostgreSQL at %s", server->peer.place);
        return true;
    }
    if (needs->postgres_pool > MOST_PRIVATE_CONNECTIONS)
        return bad_input(error,
                         "pool: each connection is a process, so a private PostgreSQL takes at "
                         "most %s. Let the buyers share them, as with --pool 100",
                         count_text(MOST_PRIVATE_CONNECTIONS).text);
    server->name = g_strdup("the private PostgreSQL server");
    return private_postgres_is_installed(error);
}

bool postgres_server_start(PostgresServer *server, const World *world, StopSignal *stop,
                           GError **error)
{
    server->peer.liveness.stop = stop;
    server->peer.liveness.needs_clean_up = server->peer.address != NULL;
    if (!server->name || server->peer.address)
        return true;
    /* Twice the connections, for those that are opened again before the old one is missed. */
    server->private_server = private_postgres_new(
        2 * (world->needs.postgres_pool + OTHER_CONNECTIONS) + 10, world->needs.locks > 1, error);
    if (!server->private_server)
        return false;
    sem_init(&server->poll_turns, 0, POLLS_FOR_EACH_CORE * g_get_num_processors());
    g_autofree char *address = private_postgres_address(server->private_server);
    return postgres_peer_read(&server->peer, address, error);
}

void postgres_server_clear(PostgresServer *server)
{
    if (server->private_server)
        sem_destroy(&server->poll_turns);
    g_clear_pointer(&server->private_server, private_postgres_free);
    postgres_peer_clear(&server->peer);
    g_free(server->name);
}

/* ---- Statements ---- */

static PostgresServer *server_of(Task *task)
{
    return &real_world(task->world)->postgres;
}

static void fail_with(Task *task, const char *trouble)
{
    const PostgresServer *server = server_of(task);
    g_autofree char *text =
        server_trouble(server->name, private_postgres_folder(server->private_server), trouble);
    world_fail(task, "%s", text);
}

static void fail(Task *task, const PostgresConnection *connection)
{
    const char *name = server_of(task)->name;
    int pool = task->world->needs.postgres_pool;
    if (connection->server_is_full)
        world_fail(task,
                   "%s %s. This sale needs up to %d: raise its max_connections, or let the buyers "
                   "share fewer with --pool N",
                   name, connection->trouble, pool + OTHER_CONNECTIONS);
    else
        fail_with(task, connection->trouble);
}

static LinkStatus ensure_open(Task *task, PostgresConnection *connection)
{
    if (connection->handle)
        return LINK_OK;
    /* A connection that we have just closed counts against the server's limit for a moment. */
    for (int tries = 1;; tries++) {
        connection->wait =
            (Wait){.due = g_get_monotonic_time(), .is_interruptible = !task->is_supervisor};
        LinkStatus status = postgres_open(connection, server_of(task)->schema.text);
        if (status != LINK_BROKEN || !connection->server_is_full || tries == TRIES_WHEN_FULL)
            return status;
        real_delay(task, 200 * MILLISECOND);
    }
}

/* Only the server can take a waiter out of a lock's queue, so it is told the deadline. */
static LinkStatus ask_until(Task *task, PostgresConnection *connection, const Command *statement,
                            Micros deadline, Rows *rows)
{
    connection->wait = (Wait){.due = real_monotonic(task, deadline), .is_interruptible = true};
    int64_t ms = MAX((deadline - world_now(task) + MILLISECOND - 1) / MILLISECOND, 1);
    if (ms > INT32_MAX)
        return postgres_ask(connection, statement, rows);
    g_autofree char *batch =
        g_strdup_printf("SET LOCAL statement_timeout = %d; %s; SET LOCAL statement_timeout = 0",
                        (int)ms, statement->words[0]);
    return postgres_ask(connection, SQL(batch), rows);
}

static LinkStatus ask(Task *task, PostgresConnection *connection, const Command *statement,
                      Micros deadline, Rows *rows)
{
    LinkStatus status = ensure_open(task, connection);
    if (status != LINK_OK)
        return status;
    if (deadline)
        return ask_until(task, connection, statement, deadline, rows);
    connection->wait = (Wait){.due = g_get_monotonic_time()};
    return postgres_ask(connection, statement, rows);
}

/*
 * A private server shares our cores. A thousand polls at once would starve the holder of them and
 * lapse its lease, which says nothing about the lock. So only a few run at a time.
 */
static LinkStatus ask_in_turn(Task *task, PostgresConnection *connection, const Command *statement,
                              Rows *rows)
{
    sem_t *turns = &server_of(task)->poll_turns;
    while (sem_wait(turns) < 0)
        continue;
    LinkStatus status =
        world_stopped(task) ? LINK_STOPPED : ask(task, connection, statement, 0, rows);
    sem_post(turns);
    return status;
}

static Rows run_on(Task *task, PostgresConnection *connection, const Command *statement,
                   Micros deadline)
{
    Rows rows;
    real_travel(task, true);
    LinkStatus status = task->is_polling && server_of(task)->private_server
                            ? ask_in_turn(task, connection, statement, &rows)
                            : ask(task, connection, statement, deadline, &rows);
    real_travel(task, false);
    if (status == LINK_OK)
        return rows;
    if (status == LINK_TIMED_OUT && deadline)
        return (Rows){.status = SQL_TIMED_OUT};
    if (status == LINK_TIMED_OUT)
        fail_with(task, "cancelled a statement. " SEE_ITS_LOG);
    else if (status == LINK_BROKEN)
        fail(task, connection);
    return (Rows){.status = SQL_STOPPED};
}

/* Tasks other than buyers stay out of the pool, where waiters could starve them. */
static PostgresConnection *own_connection(Task *task)
{
    PostgresConnection **own = &real_task(task)->postgres;
    if (!*own && !task->buyer) {
        *own = g_new0(PostgresConnection, 1);
        (*own)->peer = &server_of(task)->peer;
    }
    return *own;
}

static Rows run(Task *task, const Command *statement, Micros deadline)
{
    PostgresServer *server = server_of(task);
    if (!server->is_open)
        return (Rows){.status = SQL_STOPPED};
    if (own_connection(task))
        return run_on(task, own_connection(task), statement, deadline);

    PostgresConnection *any = connection_pool_take(
        server->pool, task, task->is_polling ? FOR_THE_LOCK : FOR_WORK, FOREVER);
    if (!any)
        return (Rows){.status = SQL_STOPPED};
    Rows rows = run_on(task, any, statement, deadline);
    connection_pool_put(server->pool, any);
    return rows;
}

static void connect_share(Task *buyer)
{
    PostgresConnection *share = connection_pool_member(server_of(buyer)->pool, buyer->buyer - 1);
    if (share && ensure_open(buyer, share) == LINK_BROKEN)
        fail(buyer, share);
}

static bool borrow(Task *buyer, Micros deadline)
{
    real_task(buyer)->postgres =
        connection_pool_take(server_of(buyer)->pool, buyer, FOR_THE_LOCK, deadline);
    return real_task(buyer)->postgres != NULL;
}

static void give_back(Task *buyer)
{
    connection_pool_put(server_of(buyer)->pool, g_steal_pointer(&real_task(buyer)->postgres));
}

static void drop_connection(Task *buyer)
{
    if (real_task(buyer)->postgres) {
        postgres_drop_connection(real_task(buyer)->postgres);
        give_back(buyer);
    }
}

const SqlDriver real_sql_driver = {connect_share, run, borrow, give_back, drop_connection};

/* ---- A sale ---- */

void postgres_leave(Task *task)
{
    PostgresConnection **own = &real_task(task)->postgres;
    if (task->buyer) {
        drop_connection(task);
    } else if (*own) {
        postgres_clear(*own);
        g_clear_pointer(own, g_free);
    }
}

/* Asks first, rather than fill the server and shut its other users out. */
static bool has_room(Task *supervisor)
{
    Rows room = run_on(supervisor, own_connection(supervisor),
                       SQL("SELECT current_setting('max_connections')::integer - "
                           "current_setting('superuser_reserved_connections')::integer"),
                       0);
    int needed = supervisor->world->needs.postgres_pool + 1;
    if (room.count && room.first[0] < needed)
        world_fail(supervisor,
                   "%s has too few connections: it allows %d, and this sale needs %d. Raise its "
                   "max_connections, or let the buyers share fewer, as with --pool %d",
                   server_of(supervisor)->name, (int)room.first[0], needed,
                   (int)MAX(room.first[0] / 2, 1));
    return room.first[0] >= needed;
}

void postgres_open_sale(Task *supervisor)
{
    PostgresServer *server = server_of(supervisor);
    if (!server->name)
        return;
    server->schema = unique_name();
    server->pool = connection_pool_new(&server->peer, supervisor->world->needs.postgres_pool);
    PostgresConnection *own = own_connection(supervisor);
    g_autofree char *create = g_strdup_printf("CREATE SCHEMA %s", server->schema.text);
    if (!has_room(supervisor))
        return;
    bool is_made = run_on(supervisor, own, SQL(create), 0).status == SQL_DONE;
    server->has_schema = is_made || server->peer.liveness.given_up; /* It may yet be made. */
    if (!is_made)
        return;

    /* A pooler may drop the search path, and our statements would then reach the user's tables. */
    Rows version = run_on(supervisor, own,
                          SQL("SELECT v / 10000, v % 10000 FROM CAST(current_setting("
                              "'server_version_num') AS integer) v WHERE current_schema() = $1",
                              server->schema.text),
                          0);
    server->is_open = version.count;
    if (version.count)
        world_note(supervisor->world, "The sale ran on PostgreSQL %d.%d, %s.",
                   (int)version.first[0], (int)version.first[1],
                   server->private_server ? "started for it" : "your own");
    else if (version.status == SQL_DONE)
        world_fail(supervisor,
                   "%s ignores a connection's search_path. Name the server itself, and not a "
                   "pooler in front of it",
                   server->name);
}

/* The server may have dropped an idle connection, so a second try opens a new one. */
static void drop_schema(Task *supervisor, PostgresServer *server)
{
    PostgresConnection *own = own_connection(supervisor);
    g_autofree char *drop =
        g_strdup_printf("DROP SCHEMA IF EXISTS %s CASCADE", server->schema.text);
    for (int tries = 0; tries < 2; tries++)
        if (ask(supervisor, own, SQL(drop), 0, &(Rows){0}) == LINK_OK)
            return;
    if (!server->private_server)
        world_note(supervisor->world, "The schema %s may be left on %s. Remove it with: %s;",
                   server->schema.text, server->name, drop);
}

void postgres_close_sale(Task *supervisor)
{
    PostgresServer *server = server_of(supervisor);
    if (!server->name)
        return;
    g_clear_pointer(&server->pool, connection_pool_free);
    if (server->has_schema && (!server->private_server || !interrupt_requested()))
        drop_schema(supervisor, server);
    server->has_schema = server->is_open = false;
    postgres_leave(supervisor);
}
