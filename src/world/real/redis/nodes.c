#include "world/real/redis/nodes.h"

#include "world/driver.h"
#include "world/real/process/process.h"
#include "world/real/redis/keys.h"

#include <stdlib.h>
#include <string.h>

enum {
    OTHER_TASKS = 4, /* beside the buyers: the supervisor, a worker, a fault */
    MOST_REDIRECTIONS = 5,
};

/* ---- Planning ---- */

static void name_after_url(Node *node)
{
    g_autofree char *place = redis_url_place(&node->peer.url);
    g_free(node->name);
    node->name = g_strdup_printf("Redis at %s", place);
}

static bool same_server(const Node *one, const Node *other, GError **error)
{
    return bad_input(error,
                     "--redis: %s and %s are one server, and each of the lock's nodes must be "
                     "independent. Name a different server for each",
                     one->name, other->name);
}

static bool check_url_count(int given, const WorldNeeds *needs, GError **error)
{
    int wanted = MAX(needs->lock_nodes, 1);
    if (needs->server_faults)
        return bad_input(error, "--redis: the faults evict, restart, failover and clock-jump are "
                                "refused on your own server, which they would harm. Leave out "
                                "--redis and FLASHLOCK_REDIS, and flashlock starts a private one");
    if (needs->adapter_faults)
        return bad_input(error, "--redis: a fault on an adapter's traffic needs a private server. "
                                "Leave out --redis and FLASHLOCK_REDIS, and flashlock starts one");
    if (needs->names_stock_key)
        return bad_input(error, "--redis: a script with a stock_key is refused on your own server, "
                                "where that key may be in use. Leave out --redis and "
                                "FLASHLOCK_REDIS, and flashlock starts a private one");
    if (given != wanted)
        return bad_input(error,
                         "--redis: this sale uses %d Redis server%s, and %d %s named. Give one "
                         "--redis for each; only redlock has several, as many as `nodes`",
                         wanted, wanted == 1 ? "" : "s", given, given == 1 ? "is" : "are");
    return true;
}

static bool read_url(Nodes *nodes, int index, const Servers *servers, GError **error)
{
    Node *node = &nodes->all[index];
    if (!redis_url_parse(servers->redis_urls[index], &node->peer.url, error)) {
        g_prefix_error(error, "--redis%s: ",
                       nodes->count > 1 ? label_printf(" number %d", index + 1).text : "");
        return false;
    }
    name_after_url(node);
    for (int i = 0; i < index; i++) {
        if (g_str_equal(nodes->all[i].name, node->name))
            return same_server(&nodes->all[i], node, error);
    }
    if (node->peer.url.tls && !nodes->trust)
        nodes->trust = tls_trust_new(servers->redis_ca, error);
    node->peer.trust = nodes->trust;
    return nodes->trust || !node->peer.url.tls;
}

bool nodes_plan(Nodes *nodes, const WorldNeeds *needs, const Servers *servers, GError **error)
{
    bool stock_apart = needs->stock_redis && (needs->server_faults || !needs->lock_nodes);
    nodes->count = needs->lock_nodes + stock_apart;
    nodes->stock = stock_apart ? needs->lock_nodes : 0;
    for (int i = 0; i < nodes->count; i++)
        pthread_mutex_init(&nodes->all[i].mutex, NULL);
    if (!nodes->count)
        return true;

    int given = servers->redis_urls ? (int)g_strv_length(servers->redis_urls) : 0;
    if (given && !check_url_count(given, needs, error))
        return false;
    for (int i = 0; i < given; i++) {
        if (!read_url(nodes, i, servers, error))
            return false;
    }
    if (servers->redis_ca && !nodes->trust)
        return bad_input(error, "--redis-ca is for TLS, and no server is reached that way. Begin "
                                "the URL of --redis with rediss://");
    nodes->ca_file = servers->redis_ca ? g_canonicalize_filename(servers->redis_ca, NULL) : NULL;
    return true;
}

/* ---- Reaching a server ---- */

Connection node_connection(Node *node)
{
    return (Connection){.link.peer = &node->peer, .scripts = &node->scripts};
}

static char *trouble_of(const Node *node, const Connection *connection)
{
    return server_trouble(node->name, private_redis_folder(node->private_server),
                          connection->link.trouble);
}

void node_fail(const Node *node, Task *task, const Connection *connection)
{
    g_autofree char *trouble = trouble_of(node, connection);
    world_fail(task, "%s", trouble);
}

static bool resolve(Node *node, GError **error)
{
    if (peer_resolve(&node->peer, error))
        return true;
    g_prefix_error(error, "%s ", node->name);
    return false;
}

/* Reads "MOVED 3999 host:port". With no host, the other member is on the same one. */
static bool follow_redirection(Node *node, const Reply *reply)
{
    if (reply->type != REPLY_ERROR || !g_str_has_prefix(reply->text, "MOVED "))
        return false;
    const char *host = strrchr(reply->text, ' ') + 1;
    const char *colon = strrchr(host, ':');
    RedisUrl *url = &node->peer.url;
    if (!colon || (colon == host && !url->host))
        return false;
    if (colon > host) {
        g_clear_pointer(&url->socket_path, g_free);
        g_free(url->host);
        url->host = g_strndup(host, colon - host);
    }
    url->port = (int)strtol(colon + 1, NULL, 10);
    name_after_url(node);
    return true;
}

bool node_claim(Node *node, Connection *connection, const char *key, GError **error)
{
    for (int redirections = 0;; redirections++) {
        LinkStatus status = connection_ask(connection, COMMAND("DEL", key));
        if (status == LINK_OK)
            return true;
        if (status == LINK_STOPPED)
            return no_answer(error, "interrupted");
        if (redirections == MOST_REDIRECTIONS || !follow_redirection(node, &connection->reply)) {
            g_autofree char *trouble = trouble_of(node, connection);
            return no_answer(error, "%s", trouble);
        }
        connection_close(connection);
        if (!resolve(node, error))
            return false;
    }
}

/* ---- Starting ---- */

static bool launch_private(Nodes *nodes, int index, int clients, bool has_faults, GError **error)
{
    Node *node = &nodes->all[index];
    node->private_server = private_redis_new(clients, has_faults, error);
    if (!node->private_server)
        return false;
    node->peer.url.socket_path = g_strdup(private_redis_socket(node->private_server));
    node->name = nodes->count == 1 ? g_strdup("the private Redis server")
                                   : g_strdup_printf("private Redis server %d", index + 1);
    return true;
}

/* A line of INFO's reply, as a new string; NULL if there is none, as when an ACL denies INFO. */
static char *info_field(const Reply *info, const char *name)
{
    Label start = label_printf("\n%s:", name);
    const char *found = info->type == REPLY_STRING ? strstr(info->text, start.text) : NULL;
    if (!found)
        return NULL;
    found += strlen(start.text);
    g_autofree char *value = g_strndup(found, strcspn(found, "\r\n"));
    return text_printable(value);
}

char *node_ask_run_id(Connection *connection)
{
    connection_ask(connection, COMMAND("INFO", "server"));
    return info_field(&connection->reply, "run_id");
}

static void note_version(const Node *node, const Reply *info, World *world)
{
    g_autofree char *valkey = info_field(info, "valkey_version");
    g_autofree char *redis = info_field(info, "redis_version");
    if (!valkey && !redis)
        return;
    world_note(world, "The sale ran on %s %s, %s.", valkey ? "Valkey" : "Redis",
               valkey ? valkey : redis, node->private_server ? "started for it" : "your own");
}

/* Only their run ids tell that two names, or two members of a cluster, lead to one server. */
static bool try_each(Nodes *nodes, World *world, GError **error)
{
    g_autofree char *key = keys_new_prefix();
    g_autoptr(GHashTable) by_run_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Node *node = nodes->all; node < nodes->all + nodes->count; node++) {
        g_auto(Connection) connection = node_connection(node);
        if (node->private_server && !private_redis_await(node->private_server, error))
            return false;
        if (!resolve(node, error) || !node_claim(node, &connection, key, error))
            return false;
        g_autofree char *run_id = node_ask_run_id(&connection);
        note_version(node, &connection.reply, world);

        const Node *twin = run_id ? g_hash_table_lookup(by_run_id, run_id) : NULL;
        if (twin)
            return same_server(twin, node, error);
        if (run_id)
            g_hash_table_insert(by_run_id, g_steal_pointer(&run_id), node);
    }
    return true;
}

bool nodes_start(Nodes *nodes, World *world, StopSignal *stop, GError **error)
{
    const WorldNeeds *needs = &world->needs;
    int tasks = needs->buyers + OTHER_TASKS;
    int each = nodes->count + needs->subscribes + (needs->zookeeper_session > 0);
    if (needs->failovers) /* the proxy has two sockets for each connection */
        each += 2 * (1 + needs->subscribes);
    if (!open_files_reserve(tasks * each + needs->postgres_pool, error))
        return false;
    for (int i = 0; i < nodes->count; i++) {
        nodes->all[i].peer.liveness.stop = stop;
        nodes->all[i].peer.liveness.needs_clean_up = nodes->all[i].name != NULL;
        /* Twice the connections, for those that are opened again before the old one is missed. */
        int clients = 2 * tasks * (1 + needs->subscribes) + SPARE_CONNECTIONS;
        if (!nodes->all[i].name && !launch_private(nodes, i, clients, needs->server_faults, error))
            return false;
    }
    return try_each(nodes, world, error);
}

void nodes_clear(Nodes *nodes)
{
    for (Node *node = nodes->all; node < nodes->all + nodes->count; node++) {
        g_clear_pointer(&node->private_server, private_redis_free);
        pthread_mutex_destroy(&node->mutex);
        known_scripts_clear(&node->scripts);
        peer_clear(&node->peer);
        g_free(node->run_id);
        g_free(node->name);
    }
    g_clear_pointer(&nodes->trust, tls_trust_free);
    g_clear_pointer(&nodes->ca_file, g_free);
}
