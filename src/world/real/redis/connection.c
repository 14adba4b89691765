#include "world/real/redis/connection.h"

#include "world/real/redis/refusal.h"

#include <hiredis.h>
#include <string.h>

/* ---- Scripts ---- */

typedef struct KnownScript {
    const Script *script;
    char *digest;
    struct KnownScript *next;
} KnownScript;

static const char *known_digest(const Connection *connection, const Script *script)
{
    for (const KnownScript *known = *connection->scripts; known; known = known->next) {
        if (known->script == script)
            return known->digest;
    }
    return NULL;
}

/* Several threads may each add a script, which does no harm. */
static void remember_script(Connection *connection, const Script *script)
{
    KnownScript *known = g_new(KnownScript, 1);
    *known = (KnownScript){script, g_compute_checksum_for_string(G_CHECKSUM_SHA1, script->text, -1),
                           *connection->scripts};
    while (!atomic_compare_exchange_weak(connection->scripts, &known->next, known))
        continue;
}

void known_scripts_clear(KnownScripts *scripts)
{
    for (KnownScript *known = atomic_exchange(scripts, NULL), *next; known; known = next) {
        next = known->next;
        g_free(known->digest);
        g_free(known);
    }
}

/* ---- Commands ---- */

static void append_words(GString *request, const char **words, int count)
{
    char *bytes = NULL;
    long long length = redisFormatCommandArgv(&bytes, count, words, NULL);
    if (length < 0)
        g_error("failed to allocate a command");
    g_string_append_len(request, bytes, length);
    redisFreeCommand(bytes);
}

/* A script goes by its digest if one is given, and else in full. */
static void append_command(GString *request, const Command *command, const char *digest)
{
    if (!command->script) {
        append_words(request, (const char **)command->words, command->word_count);
        return;
    }
    Label key_count = integer_text(command->key_count);
    const char **words = g_newa(const char *, 3 + command->word_count);
    words[0] = digest ? "EVALSHA" : "EVAL";
    words[1] = digest ? digest : command->script->text;
    words[2] = key_count.text;
    memcpy(words + 3, command->words, command->word_count * sizeof *words);
    append_words(request, words, 3 + command->word_count);
}

static LinkStatus close_unless_sound(Connection *connection, LinkStatus status)
{
    if (status == LINK_STOPPED || status == LINK_BROKEN)
        connection_close(connection);
    return status;
}

/* A step's script always goes in full: after NOSCRIPT, the other steps could not be taken back. */
static LinkStatus write_command(Connection *connection, const Command *command, const char *digest)
{
    g_autoptr(GString) request = g_string_sized_new(255);
    if (command->steps) {
        append_command(request, COMMAND("MULTI"), NULL);
        for (int i = 0; i < command->step_count; i++)
            append_command(request, command->steps[i], NULL);
        append_command(request, COMMAND("EXEC"), NULL);
    } else {
        append_command(request, command, digest);
    }
    return close_unless_sound(connection,
                              link_write(&connection->link, request->str, request->len));
}

LinkStatus connection_send(Connection *connection, const Command *command)
{
    connection->link.wait = (Wait){.due = g_get_monotonic_time() + command->blocks_for,
                                   .is_interruptible = command->blocks_for > 0};
    const char *digest = command->script ? known_digest(connection, command->script) : NULL;
    LinkStatus status = write_command(connection, command, digest);
    if (command->script && !digest)
        remember_script(connection, command->script);
    return status;
}

/* ---- Replies ---- */

static Reply convert(const redisReply *raw)
{
    switch (raw->type) {
    case REDIS_REPLY_INTEGER:
        return (Reply){.type = REPLY_INTEGER, .integer = raw->integer};
    case REDIS_REPLY_STRING:
        return (Reply){.type = REPLY_STRING, .text = raw->str, .length = raw->len};
    case REDIS_REPLY_STATUS:
        return (Reply){.type = REPLY_STATUS, .text = raw->str, .length = raw->len};
    case REDIS_REPLY_ERROR:
        return (Reply){.type = REPLY_ERROR, .text = raw->str, .length = raw->len};
    case REDIS_REPLY_ARRAY: {
        Reply *items = g_new(Reply, raw->elements);
        for (size_t i = 0; i < raw->elements; i++)
            items[i] = convert(raw->element[i]);
        return (Reply){.type = REPLY_ARRAY, .items = items, .length = raw->elements};
    }
    default:
        return (Reply){.type = REPLY_NIL};
    }
}

static void free_items(const Reply *reply)
{
    for (size_t i = 0; reply->items && i < reply->length; i++)
        free_items(&reply->items[i]);
    g_free((Reply *)reply->items);
}

static void forget_reply(Connection *connection)
{
    free_items(&connection->reply);
    connection->reply = (Reply){0};
    g_clear_pointer(&connection->raw, freeReplyObject);
}

static LinkStatus read_reply(Connection *connection)
{
    forget_reply(connection);
    void *raw = NULL;
    while (redisReaderGetReply(connection->reader, &raw) == REDIS_OK) {
        if (raw) {
            connection->raw = raw;
            connection->reply = convert(raw);
            return LINK_OK;
        }
        char bytes[2048];
        size_t length = sizeof bytes;
        LinkStatus status = link_read(&connection->link, bytes, &length);
        if (status != LINK_OK)
            return close_unless_sound(connection, status);
        redisReaderFeed(connection->reader, bytes, length);
    }
    link_break(
        &connection->link,
        "does not answer as Redis does (%s). Check the port; if it speaks TLS, use rediss://",
        connection->reader->errstr);
    return close_unless_sound(connection, LINK_BROKEN);
}

static bool is_error(const Connection *connection, const char *prefix)
{
    return connection->reply.type == REPLY_ERROR &&
           g_str_has_prefix(connection->reply.text, prefix);
}

/* A step that is refused says more than the EXECABORT that follows, so that is the reply. */
static LinkStatus read_transaction(Connection *connection, const Command *command)
{
    for (int i = 0; i < 1 + command->step_count; i++) {
        LinkStatus status = read_reply(connection);
        if (status != LINK_OK || is_error(connection, "")) {
            connection_close(connection);
            return status;
        }
    }
    return read_reply(connection);
}

LinkStatus connection_receive(Connection *connection, const Command *command)
{
    if (command->steps)
        return read_transaction(connection, command);
    LinkStatus status = read_reply(connection);
    if (status != LINK_OK || !command->script || !is_error(connection, "NOSCRIPT"))
        return status;
    status = write_command(connection, command, NULL);
    return status == LINK_OK ? read_reply(connection) : status;
}

LinkStatus connection_listen(Connection *connection, Micros until)
{
    connection->link.wait = (Wait){.due = until, .ends_when_due = true, .is_interruptible = true};
    return read_reply(connection);
}

/* ---- Opening and closing ---- */

static LinkStatus break_on_error(Connection *connection)
{
    if (!is_error(connection, ""))
        return LINK_OK;
    g_autofree char *cause = refusal_explain(connection->reply.text);
    g_autofree char *said = text_printable(connection->reply.text);
    return cause ? link_break(&connection->link, "%s", cause)
                 : link_break(&connection->link, "answered: %s", said);
}

static LinkStatus greet(Connection *connection, const Command *command)
{
    LinkStatus status = write_command(connection, command, NULL);
    return status == LINK_OK ? read_reply(connection) : status;
}

/* The reply is never quoted if it could hold the password, as "unknown command" does. */
static LinkStatus log_in(Connection *connection, const RedisUrl *url)
{
    LinkStatus status = greet(connection, url->user ? COMMAND("AUTH", url->user, url->password)
                                                    : COMMAND("AUTH", url->password));
    if (status != LINK_OK || !is_error(connection, ""))
        return status;
    if (is_error(connection, "ERR max number of clients") || is_error(connection, "DENIED"))
        return break_on_error(connection);
    if (strstr(connection->reply.text, "without any password configured"))
        return link_break(&connection->link, "has no password. Take it out of the URL");
    return link_break(&connection->link,
                      "refused the login: wrong password or user. Check the URL, in which / ? # %% "
                      "are written %%2F %%3F %%23 %%25");
}

/* A server with too many clients accepts the connection, and says so only when it is read. */
static LinkStatus enter_database(Connection *connection, int database)
{
    LinkStatus status = greet(connection, database ? COMMAND("SELECT", integer_text(database).text)
                                                   : COMMAND("PING"));
    if (status != LINK_OK || (!database && is_error(connection, "NOPERM")))
        return status;
    return break_on_error(connection);
}

LinkStatus connection_open(Connection *connection, bool is_interruptible)
{
    const RedisUrl *url = &connection->link.peer->url;
    connection_close(connection);
    connection->reader = redisReaderCreate();
    if (!connection->reader)
        g_error("failed to allocate a reader");
    connection->link.wait =
        (Wait){.due = g_get_monotonic_time(), .is_interruptible = is_interruptible};

    LinkStatus status = link_open(&connection->link);
    if (status == LINK_OK && url->password)
        status = log_in(connection, url);
    if (status == LINK_OK)
        status = enter_database(connection, url->database);
    return close_unless_sound(connection, status);
}

LinkStatus connection_ask(Connection *connection, const Command *command)
{
    forget_reply(connection);
    LinkStatus status = connection->link.is_open ? LINK_OK : connection_open(connection, false);
    if (status == LINK_OK)
        status = connection_send(connection, command);
    if (status == LINK_OK)
        status = connection_receive(connection, command);
    return status == LINK_OK ? break_on_error(connection) : status;
}

void connection_close(Connection *connection)
{
    link_close(&connection->link);
    g_clear_pointer(&connection->reader, redisReaderFree);
}

void connection_clear(Connection *connection)
{
    connection_close(connection);
    forget_reply(connection);
    g_clear_pointer(&connection->link.trouble, g_free);
}
