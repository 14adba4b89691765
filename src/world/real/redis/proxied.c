#include "world/real/redis/proxied.h"

#include <sys/eventfd.h>
#include <unistd.h>

void proxied_checkpoint(Node *node)
{
    /* Nobody asks for a checkpoint once the sale has stopped. */
    if (node->checkpoints && !world_stopped(node->first_user) &&
        checkpoints_take(node->checkpoints) == LINK_BROKEN)
        node_fail(node, node->first_user, &node->control);
}

static bool on_sent(void *context, G_GNUC_UNUSED int connection)
{
    Tap *tap = context;
    Node *node = tap->node;
    tap->was_used = true;
    if (!tap->lock_key && !node->awaits_failover)
        return false;
    pthread_mutex_lock(&node->mutex);
    proxied_checkpoint(node);
    KeyChange change =
        tap->lock_key ? checkpoints_last_change(node->checkpoints, tap->lock_key) : KEY_ABSENT;
    if (change == KEY_EXTENDED && tap->renewed)
        tap->renewed(tap->context);
    pthread_mutex_unlock(&node->mutex);
    if (change != KEY_ABSENT)
        tap->has_seen_lock = true;
    if (change == KEY_REMOVED)
        tap->has_removed_lock = true;
    bool parks = change == KEY_CREATED && atomic_exchange(&tap->parks_grant, false);
    if (parks)
        eventfd_write(tap->has_parked, 1);
    return parks;
}

static void tap_free(void *context)
{
    Tap *tap = context;
    close(tap->has_parked);
    g_free(tap->socket_path);
    g_free(tap);
}

/* The sale's first tap starts the proxy. */
static Tap *tap_new(RealWorld *world, Node *node, GError **error)
{
    Tap *tap = NULL;
    pthread_mutex_lock(&world->mutex);
    if (!world->proxy && (world->proxy = proxy_new(error)))
        world->taps = g_ptr_array_new_with_free_func(tap_free);
    if (world->proxy) {
        const char *folder = private_redis_folder(node->private_server)->short_path;
        tap = g_new(Tap, 1);
        *tap = (Tap){.node = node,
                     .socket_path = g_strdup_printf("%s/proxy%u.sock", folder, world->taps->len),
                     .has_parked = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
        g_ptr_array_add(world->taps, tap);
    }
    pthread_mutex_unlock(&world->mutex);
    return tap;
}

Tap *proxied_add_tap(Task *task, Node *node, const char *lock_key, GError **error)
{
    RealWorld *world = real_world(task->world);
    Tap *tap = tap_new(world, node, error);
    if (!tap)
        return NULL;
    pthread_mutex_lock(&node->mutex);
    if (!node->checkpoints) {
        node->first_user = task;
        node->control = node_connection(node);
        node->checkpoints = checkpoints_new(&node->control, "*");
    }
    pthread_mutex_unlock(&node->mutex);
    tap->lock_key = lock_key;
    tap->client = proxy_add_client(world->proxy);
    return proxy_listen_at(tap->client, tap->socket_path,
                           private_redis_socket(node->private_server), (ProxyWatcher){on_sent, tap},
                           error)
               ? tap
               : NULL;
}

static bool reroute_tasks(Task *supervisor, Node *node, GError **error)
{
    const Tap *tap = proxied_add_tap(supervisor, node, NULL, error);
    if (!tap)
        return false;
    node->proxied.url.socket_path = g_strdup(tap->socket_path);
    node->proxied.liveness.stop = node->peer.liveness.stop;
    node->awaits_failover = peer_resolve(&node->proxied, error);
    return node->awaits_failover;
}

void proxied_open_sale(Task *supervisor)
{
    const WorldNeeds *needs = &supervisor->world->needs;
    if (!needs->failovers || needs->lock_nodes != 1)
        return;
    g_autoptr(GError) error = NULL;
    RedisSlot *slot = &real_task(supervisor)->slots[ROLE_LOCK];
    if (!reroute_tasks(supervisor, slot->node, &error))
        world_fail(supervisor, "%s", error->message);
    connection_close(&slot->connection); /* to be opened again through the proxy */
}

void proxied_close_sale(RealWorld *world)
{
    g_clear_pointer(&world->proxy, proxy_free);
    g_clear_pointer(&world->taps, g_ptr_array_unref);
    for (Node *node = world->nodes.all; node < world->nodes.all + world->nodes.count; node++) {
        g_clear_pointer(&node->checkpoints, checkpoints_free);
        connection_clear(&node->control);
        peer_clear(&node->proxied);
        node->awaits_failover = false;
    }
}
