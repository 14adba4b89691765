#include "world/real/postgres/client.h"

#include "world/real/process/folder.h"

void postgres_peer_clear(PostgresPeer *peer)
{
    g_free(peer->address);
    g_free(peer->place);
    g_free(peer->options);
}

void postgres_clear(PostgresConnection *connection)
{
    postgres_close(connection);
    g_clear_pointer(&connection->trouble, g_free);
}

#ifdef HAVE_LIBPQ

#include <libpq-fe.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

enum { OLDEST_VERSION = 13 }; /* the first to time each statement of a batch by itself */

bool postgres_is_built_in(G_GNUC_UNUSED GError **error)
{
    return true;
}

/* ---- The address ---- */

static const char *setting_or(const PQconninfoOption *settings, const char *keyword,
                              const char *fallback)
{
    while (!g_str_equal(settings->keyword, keyword))
        settings++;
    return settings->val ? settings->val : fallback;
}

static const char *setting(const PQconninfoOption *settings, const char *keyword)
{
    return setting_or(settings, keyword, "");
}

/* A bare @ or / in a URL's password spills the rest of it into names that messages show. */
static bool has_spilled(const PQconninfoOption *settings)
{
    const char *host = setting(settings, "host"), *port = setting(settings, "port");
    return (*host != '/' && strchr(host, '@')) || strchr(setting(settings, "dbname"), '@') ||
           port[strspn(port, "0123456789,")];
}

bool postgres_peer_read(PostgresPeer *peer, const char *address, GError **error)
{
    peer->address = g_strstrip(g_strdup(address));
    PQconninfoOption *settings = PQconninfoParse(peer->address, NULL);
    bool sound = settings && !has_spilled(settings);
    if (sound) {
        const char *host = setting(settings, "host"), *port = setting(settings, "port");
        g_autofree char *place =
            g_strconcat(*host ? host : "its default host", *port ? ":" : "", port, NULL);
        peer->place = text_printable(place);
        /* libpq ignores the variable once it is given options of ours. */
        const char *variable = g_getenv("PGOPTIONS");
        peer->options = g_strdup(setting_or(settings, "options", variable ? variable : ""));
    }
    PQconninfoFree(settings);
    return sound ||
           bad_input(error, "this is not a PostgreSQL URL. Write postgresql://[user[:password]@]"
                            "host[:port][/database][?sslmode=...]. In a password, write "
                            "@ / %% as %%40 %%2F %%25");
}

/* ---- Trouble ---- */

/* Before the login there is no SQLSTATE to go by. */
static const char *fix_for(const char *message)
{
    static const char *const fixes[][2] = {
        {"password", "Check the user and the password in the URL"},
        {"pg_hba.conf", "Let this user in, in the server's pg_hba.conf"},
        {"permission denied", "Grant this user CREATE on the database, or name another"},
        {"read-only", "Name a primary that takes writes"},
        {"FATAL:  database", "Check the database in the URL"},
        {"FATAL:  role", "Check the user in the URL"},
        {"startup parameter", "Name the server itself, and not a pooler in front of it"},
        {"does not exist", "Do not change the sale's schema while it runs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fixes); i++)
        if (strstr(message, fixes[i][0]))
            return fixes[i][1];
    return "Check that the server is running there. " SEE_ITS_LOG;
}

static LinkStatus give_up(PostgresConnection *connection, char *trouble)
{
    g_free(connection->trouble);
    connection->trouble = trouble;
    postgres_drop_connection(connection);
    return LINK_BROKEN;
}

static LinkStatus broken(PostgresConnection *connection, const char *what, const char *message)
{
    g_autofree char *first_line = g_strndup(message, strcspn(message, "\n"));
    g_autofree char *cause = text_printable(first_line);
    connection->server_is_full = strstr(message, "too many clients") ||
                                 strstr(message, "too many connections") ||
                                 strstr(message, "connection slots");
    if (connection->server_is_full)
        return give_up(connection, g_strdup_printf("has too few connections (%s)", cause));
    return give_up(connection, g_strdup_printf("%s (%s). %s", what, cause, fix_for(message)));
}

static LinkStatus lost(PostgresConnection *connection)
{
    return broken(connection, "closed the connection", PQerrorMessage(connection->handle));
}

static LinkStatus await(PostgresConnection *connection, short events)
{
    WaitEnd end = await_descriptor(PQsocket(connection->handle), events, &connection->wait,
                                   &connection->peer->liveness);
    if (end == WAIT_READY)
        return LINK_OK;
    if (end == WAIT_HUNG)
        return give_up(connection, g_strdup_printf("has hung or is out of reach: no answer in %d "
                                                   "s. Check the server and the network",
                                                   (int)(HUNG_AFTER / SECOND)));
    postgres_drop_connection(connection);
    return LINK_STOPPED;
}

/* ---- Opening and closing ---- */

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *notice)
{
}

static LinkStatus log_in(PostgresConnection *connection)
{
    PGconn *handle = connection->handle;
    PostgresPollingStatusType next =
        PQstatus(handle) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    for (; next != PGRES_POLLING_OK; next = PQconnectPoll(handle)) {
        if (next == PGRES_POLLING_FAILED)
            return broken(connection, "cannot be reached, or refused the login",
                          PQerrorMessage(handle));
        LinkStatus status = await(connection, next == PGRES_POLLING_READING ? POLLIN : POLLOUT);
        if (status != LINK_OK)
            return status;
    }
    liveness_mark(&connection->peer->liveness);
    if (PQserverVersion(handle) / 10000 < OLDEST_VERSION)
        return give_up(connection,
                       g_strdup_printf("is too old. Use version %d or later", OLDEST_VERSION));
    return LINK_OK;
}

/* These settings follow the login, because an old server refuses a login that names them. */
static LinkStatus lift_newer_time_outs(PostgresConnection *connection)
{
    int version = PQserverVersion(connection->handle) / 10000;
    if (version < 14)
        return LINK_OK;
    const char *statement = version < 17
                                ? "SET idle_session_timeout = 0"
                                : "SET idle_session_timeout = 0; SET transaction_timeout = 0";
    return postgres_ask(connection, SQL(statement), &(Rows){0});
}

LinkStatus postgres_open(PostgresConnection *connection, const char *schema)
{
    const PostgresPeer *peer = connection->peer;
    g_autofree char *options =
        g_strdup_printf("%s -c search_path=%s -c default_transaction_isolation=read\\ committed "
                        "-c statement_timeout=0 -c lock_timeout=0 "
                        "-c idle_in_transaction_session_timeout=0",
                        peer->options, schema);
    const char *keywords[] = {"dbname", "options", "fallback_application_name", NULL};
    const char *values[] = {peer->address, options, "flashlock", NULL};
    connection->handle = PQconnectStartParams(keywords, values, true);
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    LinkStatus status = log_in(connection);
    return status == LINK_OK ? lift_newer_time_outs(connection) : status;
}

void postgres_close(PostgresConnection *connection)
{
    g_clear_pointer(&connection->handle, PQfinish);
}

void postgres_drop_connection(PostgresConnection *connection)
{
    if (connection->handle)
        shutdown(PQsocket(connection->handle), SHUT_RDWR);
    postgres_close(connection);
}

/* ---- Statements ---- */

static LinkStatus take_result(PostgresConnection *connection, PGresult *result, Rows *rows)
{
    ExecStatusType kind = PQresultStatus(result);
    if (kind != PGRES_TUPLES_OK && kind != PGRES_COMMAND_OK) {
        const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
        if (!g_strcmp0(state, "57014")) /* query_canceled */
            return LINK_TIMED_OUT;
        if (!g_strcmp0(state, "40P01")) { /* deadlock_detected */
            *rows = (Rows){.status = SQL_ABORTED};
            return LINK_OK;
        }
        bool is_fatal =
            g_strcmp0(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR");
        return broken(connection, is_fatal ? "closed the connection" : "refused a statement",
                      PQresultErrorMessage(result));
    }
    if (*PQcmdTuples(result))
        rows->count = g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
    int columns = PQntuples(result) ? MIN(PQnfields(result), (int)G_N_ELEMENTS(rows->first)) : 0;
    for (int i = 0; i < columns && *PQgetvalue(result, 0, i); i++, rows->columns = i)
        rows->first[i] = g_ascii_strtoll(PQgetvalue(result, 0, i), NULL, 10);
    return LINK_OK;
}

static LinkStatus await_result(PostgresConnection *connection)
{
    while (PQisBusy(connection->handle)) {
        LinkStatus status = await(connection, POLLIN);
        if (status != LINK_OK)
            return status;
        if (!PQconsumeInput(connection->handle))
            return lost(connection);
        liveness_mark(&connection->peer->liveness);
    }
    return LINK_OK;
}

/* Sending does not block: a statement is far smaller than an idle socket's buffer. */
LinkStatus postgres_ask(PostgresConnection *connection, const Command *statement, Rows *rows)
{
    const char *const *words = statement->words;
    int parameters = statement->word_count - 1;
    *rows = (Rows){0};
    if (!(parameters ? PQsendQueryParams(connection->handle, words[0], parameters, NULL, words + 1,
                                         NULL, NULL, 0)
                     : PQsendQuery(connection->handle, words[0])))
        return lost(connection);

    LinkStatus outcome = LINK_OK;
    while (connection->handle) {
        LinkStatus status = await_result(connection);
        if (status != LINK_OK)
            return status;
        PGresult *result = PQgetResult(connection->handle);
        if (!result)
            break;
        outcome = take_result(connection, result, rows);
        PQclear(result);
    }
    return outcome;
}

#else

bool postgres_is_built_in(GError **error)
{
    return no_answer(error, "this flashlock was built without PostgreSQL. Install the packages "
                            "libpq-dev and postgresql, and build it again, as scripts/run does");
}

bool postgres_peer_read(G_GNUC_UNUSED PostgresPeer *peer, G_GNUC_UNUSED const char *address,
                        GError **error)
{
    return postgres_is_built_in(error);
}

/* Without libpq, a PostgreSQL sale is refused before it can call these. */

LinkStatus postgres_open(G_GNUC_UNUSED PostgresConnection *connection,
                         G_GNUC_UNUSED const char *schema)
{
    g_assert_not_reached();
}

LinkStatus postgres_ask(G_GNUC_UNUSED PostgresConnection *connection,
                        G_GNUC_UNUSED const Command *statement, G_GNUC_UNUSED Rows *rows)
{
    g_assert_not_reached();
}

void postgres_close(G_GNUC_UNUSED PostgresConnection *connection)
{
}

void postgres_drop_connection(G_GNUC_UNUSED PostgresConnection *connection)
{
}

#endif
