#include "world/real/redis/monitor_nodes.h"

#include "world/real/redis/refusal.h"

#include <string.h>

static void free_node(void *item)
{
    Watched *node = item;
    connection_clear(&node->connection);
    peer_clear(&node->peer);
    g_free(node->place);
    g_string_free(node->text, TRUE);
    g_free(node);
}

void watched_nodes_clear(WatchedNodes *nodes)
{
    g_clear_pointer(&nodes->all, g_ptr_array_unref);
    g_clear_pointer(&nodes->trust, tls_trust_free);
}

char *watched_trouble(const Watched *node)
{
    const char *trouble = node->connection.link.trouble;
    return g_strdup_printf("Redis at %s %s", node->place, trouble ? trouble : "gave no answer");
}

static bool fail(const Watched *node, GError **error)
{
    g_autofree char *trouble = watched_trouble(node);
    return no_answer(error, "%s", trouble);
}

/* The new node owns `url`. */
static Watched *add_node(WatchedNodes *nodes, RedisUrl url, GError **error)
{
    Watched *node = g_new0(Watched, 1);
    g_ptr_array_add(nodes->all, node);
    url.database = 0; /* MONITOR shows them all, and an ACL may deny SELECT. */
    node->peer = (Peer){.url = url, .trust = nodes->trust, .liveness.stop = &nodes->stop};
    node->connection.link.peer = &node->peer;
    node->place = redis_url_place(&url);
    node->text = g_string_new(NULL);
    node->least_delay = FOREVER;
    if (!peer_resolve(&node->peer, error)) {
        g_prefix_error(error, "Redis at %s ", node->place);
        return NULL;
    }
    return connection_open(&node->connection, true) == LINK_OK || fail(node, error) ? node : NULL;
}

/* The text of the answer; NULL if there is none, or it is an error. */
static const char *ask(Watched *node, const Command *command)
{
    bool is_answered = connection_ask(&node->connection, command) == LINK_OK;
    return is_answered ? node->connection.reply.text : NULL;
}

/* A line is "ID IP:PORT@PORT[,HOSTNAME] FLAGS PRIMARY PING PONG EPOCH LINK SLOTS". */
bool cluster_read_primary(const char *line, const RedisUrl *like, RedisUrl *url)
{
    enum { ADDRESS = 1, FLAGS = 2, SLOTS = 8 };
    g_auto(GStrv) fields = g_strsplit(line, " ", SLOTS + 1);
    if (g_strv_length(fields) <= SLOTS || !strstr(fields[FLAGS], "master") ||
        strstr(fields[FLAGS], "myself"))
        return false;
    g_auto(GStrv) parts = g_strsplit_set(fields[ADDRESS], "@,", -1);
    char *colon = parts[0] ? strrchr(parts[0], ':') : NULL;
    guint64 port = 0;
    *url = (RedisUrl){0};
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, &port, NULL))
        return true;
    *colon = '\0';
    bool has_name = like->tls && parts[1] && parts[2] && *parts[2] && !strchr(parts[2], '=');
    *url = (RedisUrl){.host = g_strdup(has_name ? parts[2] : parts[0]),
                      .port = (int)port,
                      .tls = like->tls,
                      .user = g_strdup(like->user),
                      .password = g_strdup(like->password)};
    return true;
}

static bool add_primary(WatchedNodes *nodes, const Watched *first, const char *line, GError **error)
{
    RedisUrl url;
    if (!cluster_read_primary(line, &first->peer.url, &url))
        return true;
    return url.host ? add_node(nodes, url, error) != NULL
                    : no_answer(error, "Redis at %s names a node with no address", first->place);
}

/* A replica is shown only the writes that worked, so a late release would never be seen there. */
static bool find_primaries(WatchedNodes *nodes, Watched *first, MonitorResult *result,
                           GError **error)
{
    g_autofree char *info = g_strdup(ask(first, COMMAND("INFO")));
    bool is_replica = info && strstr(info, "\nrole:slave");
    bool is_single = info && !strstr(info, "\ncluster_enabled:1");
    if (is_single && is_replica)
        return no_answer(error,
                         "Redis at %s is a replica, which does not see all that clients "
                         "send. Name its primary instead",
                         first->place);
    const char *table = is_single ? NULL : ask(first, COMMAND("CLUSTER", "NODES"));
    if (!table && !is_single && info)
        return no_answer(error,
                         "Redis at %s is a cluster, and denies CLUSTER NODES. Give this "
                         "user +cluster|nodes",
                         first->place);
    if (!table && !info)
        result->note = g_strdup("The server denies INFO, so flashlock assumes that it is a "
                                "primary, and not in a cluster.");
    g_auto(GStrv) lines = g_strsplit(table ? table : "", "\n", -1);
    is_replica |= table && strstr(table, "myself,slave");
    for (char **line = lines; *line; line++)
        if (!add_primary(nodes, first, *line, error))
            return false;
    result->place =
        table ? g_strdup_printf("the cluster of %s", first->place) : g_strdup(first->place);
    if (is_replica)
        g_ptr_array_remove(nodes->all, first);
    return true;
}

/* hiredis would read past the answer, into the lines, so this reads the socket itself. */
static bool start_monitor(Watched *node, GError **error)
{
    static const char request[] = "*1\r\n$7\r\nMONITOR\r\n";
    Link *link = &node->connection.link;
    link->wait = (Wait){.due = g_get_monotonic_time(), .is_interruptible = true};
    LinkStatus status = link->is_open ? link_write(link, request, strlen(request)) : LINK_BROKEN;
    g_autoptr(GString) answer = g_string_new(NULL);
    for (char byte = 0; status == LINK_OK && byte != '\n' && answer->len < 1000;) {
        status = link_read(link, &byte, &(size_t){1});
        g_string_append_c(answer, byte);
    }
    if (status != LINK_OK)
        return fail(node, error);
    if (g_str_has_prefix(answer->str, "+OK"))
        return true;
    g_autofree char *said = text_printable(g_strchomp(answer->str + 1));
    bool is_denied = g_str_has_prefix(said, "NOPERM");
    g_autofree char *cause =
        is_denied || strstr(said, "unknown command") ? NULL : refusal_explain(said);
    if (cause)
        return no_answer(error, "Redis at %s %s", node->place, cause);
    return no_answer(error, "Redis at %s denies MONITOR (%s). %s", node->place, said,
                     is_denied ? "Allow it with `ACL SETUSER name +monitor +info +cluster|nodes`"
                               : "Ask whoever runs the server to allow it, or for a capture");
}

bool watched_nodes_open(WatchedNodes *nodes, const MonitorRequest *request, MonitorResult *result,
                        GError **error)
{
    nodes->all = g_ptr_array_new_with_free_func(free_node);
    nodes->stop.descriptor = -1;
    g_auto(RedisUrl) url = {0};
    if (!redis_url_parse(request->url, &url, error)) {
        g_prefix_error(error, "--redis: ");
        return false;
    }
    if (request->ca_file && !url.tls)
        return bad_input(error, "--redis-ca is for TLS. Begin the URL of --redis with rediss://");
    if (url.tls && !(nodes->trust = tls_trust_new(request->ca_file, error)))
        return false;
    Watched *first = add_node(nodes, url, error);
    url = (RedisUrl){0};
    if (!first || !find_primaries(nodes, first, result, error))
        return false;
    for (guint i = 0; i < nodes->all->len; i++)
        if (!start_monitor(nodes->all->pdata[i], error))
            return false;
    return true;
}
