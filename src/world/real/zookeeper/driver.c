#include "world/real/zookeeper/driver.h"

#include "world/real/sleep.h"
#include "world/real/state.h"
#include "world/real/unique.h"

#include <string.h>

/* With a shorter session, heartbeats cannot keep up. A longer one overflows the client's
 * arithmetic. */
#define SHORTEST_SESSION (100 * MILLISECOND)
#define LONGEST_SESSION (24 * HOUR)

/* ---- The server ---- */

/* "a,b:2182/app" becomes "a:2181,b:2182/app". NULL if it is no such list. */
static char *complete_hosts(const char *text)
{
    const char *chroot = text + strcspn(text, "/");
    if (!g_regex_match_simple("^(/[-\\w.]+)*/?$", chroot, G_REGEX_RAW, 0))
        return NULL;
    g_autofree char *list = g_strndup(text, chroot - text);
    g_auto(GStrv) hosts = g_strsplit(list, ",", -1);
    g_autoptr(GString) complete = g_string_new(NULL);
    for (char **host = hosts; *host; host++) {
        g_autofree char *authority = g_strconcat("//", g_strstrip(*host), NULL);
        g_autofree char *name = NULL;
        int port = -1;
        if (!g_regex_match_simple("^[-\\w.:\\[\\]]+$", *host, G_REGEX_RAW, 0) ||
            !g_uri_split(authority, 0, NULL, NULL, &name, &port, NULL, NULL, NULL, NULL) ||
            !*name || port == 0)
            return NULL;
        g_string_append_printf(complete, "%s%s:%d", complete->len ? "," : "", name,
                               port < 0 ? 2181 : port);
    }
    if (!complete->len)
        return NULL;
    g_string_append_len(complete, chroot, (gssize)strlen(chroot) - g_str_has_suffix(chroot, "/"));
    return g_strdup(complete->str);
}

static bool read_hosts(ZookeeperServer *server, const char *text, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *at = strrchr(trimmed, '@');
    ZkPeer *peer = &server->peer;
    peer->login = at ? g_strndup(trimmed, at - trimmed) : NULL;
    peer->hosts = complete_hosts(at ? at + 1 : trimmed);
    if (!peer->hosts || (at && (!strchr(peer->login, ':') || strstr(peer->login, "://"))))
        return bad_input(error, "--zookeeper: this is not a list of servers. Write "
                                "[user:password@]host[:port][,host[:port]...][/chroot]");
    server->name = g_strdup_printf("ZooKeeper at %s", peer->hosts);
    return true;
}

bool zookeeper_server_plan(ZookeeperServer *server, const WorldNeeds *needs, const char *hosts,
                           GError **error)
{
    if (!needs->zookeeper_session)
        return true;
    server->peer.timeout = CLAMP(needs->zookeeper_session, SHORTEST_SESSION, LONGEST_SESSION);
    if (!zk_is_built_in(error))
        return false;
    if (hosts)
        return read_hosts(server, hosts, error);
    server->name = g_strdup("the private ZooKeeper server");
    return private_zookeeper_is_installed(error);
}

bool zookeeper_server_start(ZookeeperServer *server, StopSignal *stop, GError **error)
{
    ZkPeer *peer = &server->peer;
    peer->liveness.stop = stop;
    peer->liveness.needs_clean_up = peer->hosts != NULL;
    if (!server->name)
        return true;
    if (!peer->login) {
        Label secret;
        if (!secret_make(&secret, error))
            return false;
        peer->login = g_strconcat("flashlock:", secret.text, NULL);
    }
    if (peer->hosts)
        return true;
    server->private_server = private_zookeeper_new(peer->timeout, error);
    if (server->private_server)
        peer->hosts = g_strdup(private_zookeeper_hosts(server->private_server).text);
    return server->private_server != NULL;
}

void zookeeper_server_clear(ZookeeperServer *server)
{
    g_clear_pointer(&server->private_server, private_zookeeper_free);
    g_free(server->peer.hosts);
    g_free(server->peer.login);
    g_free(server->name);
}

/* ---- Requests ---- */

static ZookeeperServer *server_of(Task *task)
{
    return &real_world(task->world)->zookeeper;
}

static ZkSession *session_of(Task *task)
{
    ZkSession **session = &real_task(task)->zookeeper;
    if (!*session)
        *session = zk_session_new(&server_of(task)->peer, !task->is_supervisor);
    return *session;
}

/* For requests that belong to no session in particular. */
static ZkStatus ask_with_retries(Task *task, ZkRequest request)
{
    enum { MOST_SESSIONS = 20 };
    ZkStatus status = ZK_EXPIRED;
    for (int i = 0; i < MOST_SESSIONS && status == ZK_EXPIRED; i++)
        status = zk_session_ask(session_of(task), request);
    return status;
}

/* Trouble that no fault caused leaves the sale without an answer. */
static ZkStatus outcome(Task *task, ZkStatus status)
{
    ZookeeperServer *server = server_of(task);
    if (status != ZK_FAILED)
        return status;
    g_autofree char *trouble =
        server_trouble(server->name, private_zookeeper_folder(server->private_server),
                       zk_session_trouble(session_of(task)));
    world_fail(task, "%s", trouble);
    return ZK_STOPPED;
}

/* A container: the server itself removes it once it is empty, so even kill -9 leaves nothing. */
static ZkStatus create_parent(Task *task)
{
    const ZookeeperServer *server = server_of(task);
    ZkStatus status =
        ask_with_retries(task, (ZkRequest){.verb = ZK_CREATE_PARENT, .node = server->parent.text});
    if (status == ZK_NO_NODE)
        world_fail(task, "%s has no such chroot. Create that node, or leave it out", server->name);
    else if (status == ZK_EXPIRED)
        world_fail(task, "%s expires each session before it is used. Raise --ttl", server->name);
    return outcome(task, status) == ZK_OK ? ZK_OK : ZK_STOPPED;
}

static ZkStatus ask(Task *buyer, ZkRequest request)
{
    const char *parent = server_of(buyer)->parent.text;
    g_autofree char *path = g_strjoin("/", parent, request.node, NULL);
    request.node = path;
    request.deadline = real_monotonic(buyer, request.deadline);
    real_travel(buyer, true);
    ZkStatus status = zk_session_ask(session_of(buyer), request);
    while (status == ZK_NO_NODE && request.verb == ZK_CREATE &&
           (status = create_parent(buyer)) == ZK_OK)
        status = zk_session_ask(session_of(buyer), request);
    real_travel(buyer, false);
    return outcome(buyer, status);
}

void zookeeper_heartbeat(Task *buyer)
{
    outcome(buyer, ask_with_retries(buyer, (ZkRequest){.verb = ZK_EXISTS,
                                                       .node = server_of(buyer)->parent.text}));
}

static void end_session(Task *task, bool says_goodbye)
{
    ZkSession *session = g_steal_pointer(&real_task(task)->zookeeper);
    if (session)
        zk_session_free(session, says_goodbye);
}

static void drop_connection(Task *buyer)
{
    end_session(buyer, false);
}

static Micros session_timeout(Task *task)
{
    return server_of(task)->granted;
}

const ZookeeperDriver real_zookeeper_driver = {session_timeout, zookeeper_heartbeat, ask,
                                               drop_connection};

Micros zookeeper_heartbeat_period(Task *buyer)
{
    return real_task(buyer)->zookeeper ? session_timeout(buyer) / 3 : FOREVER;
}

void zookeeper_leave(Task *task)
{
    end_session(task, true);
}

/* ---- A sale ---- */

void zookeeper_open_sale(Task *supervisor)
{
    ZookeeperServer *server = server_of(supervisor);
    if (!server->name || world_stopped(supervisor))
        return;
    server->parent = label_printf("/%s", unique_name().text);
    if (server->private_server &&
        outcome(supervisor, ask_with_retries(supervisor, (ZkRequest){.verb = ZK_CLOSE_TO_OTHERS,
                                                                     .node = "/"})) == ZK_STOPPED)
        return;
    server->has_parent = create_parent(supervisor) == ZK_OK;
    if (!server->has_parent)
        return;
    Micros asked = supervisor->world->needs.zookeeper_session;
    server->granted = zk_session_timeout(session_of(supervisor));
    g_autofree char *unlike = g_strdup_printf(", not the ttl of %s", duration_words(asked).text);
    world_note(supervisor->world, "ZooKeeper, %s, granted a session time-out of %s%s.",
               server->private_server ? "started for the sale" : "your own",
               duration_words(server->granted).text, server->granted == asked ? "" : unlike);
    zookeeper_leave(supervisor);
}

/* The tickets of crashed buyers would keep it until their sessions had expired. */
static bool remove_parent(Task *supervisor, const char *parent)
{
    ZkChildren left = {0};
    ZkStatus status = ask_with_retries(
        supervisor, (ZkRequest){.verb = ZK_LIST, .node = parent, .children = &left});
    for (char **name = left.names; name && *name && status <= ZK_NO_NODE; name++) {
        g_autofree char *path = g_strjoin("/", parent, *name, NULL);
        status = ask_with_retries(supervisor, (ZkRequest){.verb = ZK_DELETE, .node = path});
    }
    return status <= ZK_NO_NODE &&
           ask_with_retries(supervisor, (ZkRequest){.verb = ZK_DELETE, .node = parent}) <=
               ZK_NO_NODE;
}

void zookeeper_close_sale(Task *supervisor)
{
    ZookeeperServer *server = server_of(supervisor);
    if (server->has_parent && !server->private_server &&
        !remove_parent(supervisor, server->parent.text))
        world_note(supervisor->world,
                   "The node %s is left on %s, which removes it once the sale's sessions expire.",
                   server->parent.text, server->name);
    server->has_parent = false;
    zookeeper_leave(supervisor);
}
