/* A real world's life, and that of each sale in it. */
#include "world/real/real.h"

#include "base/interrupt.h"
#include "world/real/redis/driver.h"
#include "world/real/redis/inject.h"
#include "world/real/redis/proxied.h"
#include "world/real/sleep.h"
#include "world/real/tasks.h"
#include "world/real/thread.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define KEY_LIFE (24 * HOUR)
#define LONGEST_SALE (23 * HOUR)

/* Stops the sale on Ctrl-C, or before its keys expire under it. Any stop ends the watch. */
static void *watch(void *context)
{
    Task *supervisor = context;
    struct pollfd watched[] = {{interrupt_descriptor(), POLLIN, 0},
                               {real_world(supervisor->world)->stop.descriptor, POLLIN, 0}};
    int ready;
    do
        ready = poll(watched, G_N_ELEMENTS(watched), LONGEST_SALE / MILLISECOND);
    while (ready < 0 && errno == EINTR);
    if (ready == 0)
        world_fail(supervisor, "a real sale may last %d hours. Use --engine virtual for longer",
                   (int)(LONGEST_SALE / HOUR));
    world_stop(supervisor);
    return NULL;
}

/* The supervisor connects first, so that it can clean up even if buyers fill the server. */
static void claim_servers(RealWorld *world, RealTask *supervisor)
{
    for (int i = 0; i < world->nodes.count && !world->world.stopped; i++) {
        RedisSlot *slot = &supervisor->slots[i];
        g_autoptr(GError) error = NULL;
        g_clear_pointer(&slot->node->run_id, g_free);
        slot->node->clock_ahead = 0;
        if (slot->node->private_server)
            private_redis_set_clock(slot->node->private_server, 0);
        if (!node_claim(slot->node, &slot->connection, world->keys.prefix, &error))
            world_fail(&supervisor->task, "%s", error->message);
        else if (!slot->node->private_server)
            slot->node->run_id = node_ask_run_id(&slot->connection);
    }
}

static bool remove_keys_by(RealWorld *world, RedisSlot *slot)
{
    const Keys *keys = &world->keys;
    Connection *connection = &slot->connection;
    if (slot->pending)
        connection_close(connection);
    /* The next sale must not find the buyers that the script has noted. */
    if (world->world.needs.stock_script && slot->node->private_server)
        connection_ask(connection, COMMAND("FLUSHALL"));
    /* The server may have dropped the connection, or its cluster may have moved the keys. */
    bool deleted =
        keys_delete(keys, connection) ||
        (!connection->link.peer->liveness.given_up &&
         node_claim(slot->node, connection, keys->prefix, NULL) && keys_delete(keys, connection));
    return deleted && (!world->world.needs.derives_keys || keys_sweep(keys, connection));
}

static void remove_keys(RealWorld *world, RealTask *supervisor)
{
    for (int i = 0; i < world->nodes.count; i++) {
        RedisSlot *slot = &supervisor->slots[i];
        if (!remove_keys_by(world, slot) && !slot->node->private_server)
            world_note(&world->world,
                       "Keys may be left on %s. They expire within a day, except a lock with no "
                       "expiry. To remove them now, list them with redis-cli --scan --pattern "
                       "'*%s*', and DEL each.",
                       slot->node->name, world->keys.prefix);
    }
}

static void real_run(World *any_world, G_GNUC_UNUSED int64_t seed, TaskMain *supervise,
                     void *context)
{
    RealWorld *world = real_world(any_world);
    keys_init(&world->keys);
    RealTask *supervisor = tasks_begin(world);
    pthread_t watcher;
    g_autoptr(GError) error = NULL;
    bool watched = thread_start(&watcher, watch, supervisor, &error);
    if (!watched)
        world_fail(&supervisor->task, "%s", error->message);
    claim_servers(world, supervisor);
    proxied_open_sale(&supervisor->task);
    postgres_open_sale(&supervisor->task);
    zookeeper_open_sale(&supervisor->task);

    supervise(&supervisor->task, context);
    task_finish(&supervisor->task);

    world_halt(any_world);
    real_join(&supervisor->task);
    if (watched)
        pthread_join(watcher, NULL);
    remove_keys(world, supervisor);
    proxied_close_sale(world);
    postgres_close_sale(&supervisor->task);
    zookeeper_close_sale(&supervisor->task);
    tasks_end(world);
    keys_clear(&world->keys);
}

static const char *real_key(World *world, const char *name)
{
    return keys_name(&real_world(world)->keys, name);
}

static void clear_servers(RealWorld *world)
{
    nodes_clear(&world->nodes);
    postgres_server_clear(&world->postgres);
    zookeeper_server_clear(&world->zookeeper);
}

static void real_free(World *any_world)
{
    RealWorld *world = real_world(any_world);
    clear_servers(world);
    if (world->stop.descriptor >= 0)
        close(world->stop.descriptor);
    pthread_cond_destroy(&world->barrier_reached);
    pthread_cond_destroy(&world->barrier_opened);
    pthread_mutex_destroy(&world->mutex);
    g_free(world);
}

static const Driver real_driver = {
    .free = real_free,
    .run = real_run,
    .key = real_key,
    .spawn = real_spawn,
    .admit = real_admit,
    .join = real_join,
    .await_start = real_await_start,
    .now = real_now,
    .sleep_until = real_sleep_until,
    .wait = real_wait,
    .wake = real_wake,
    .stop = real_stop,
    .connect = real_connect,
    .disconnect = real_disconnect,
    .send = real_send,
    .receive = real_receive,
    .await_message = real_await_message,
    .mark_grant = real_mark_grant,
    .inject = real_inject,
    .explain = real_explain,
    .sql = &real_sql_driver,
    .zookeeper = &real_zookeeper_driver,
};

static bool plan_servers(RealWorld *world, const WorldNeeds *needs, const Servers *servers,
                         GError **error)
{
    return nodes_plan(&world->nodes, needs, servers, error) &&
           postgres_server_plan(&world->postgres, needs, servers->postgres_url, error) &&
           zookeeper_server_plan(&world->zookeeper, needs, servers->zookeeper_hosts, error);
}

bool real_world_check(const WorldNeeds *needs, const Servers *servers, GError **error)
{
    RealWorld world = {0};
    bool sound = plan_servers(&world, needs, servers, error);
    clear_servers(&world);
    return sound;
}

World *real_world_new(const WorldNeeds *needs, const Servers *servers, GError **error)
{
    RealWorld *world = g_new0(RealWorld, 1);
    g_autoptr(World) made = &world->world;
    world_init(made, &real_driver, needs, KEY_LIFE);
    pthread_mutex_init(&world->mutex, NULL);
    pthread_cond_init(&world->barrier_reached, NULL);
    pthread_cond_init(&world->barrier_opened, NULL);
    world->stop.descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (world->stop.descriptor < 0) {
        error_set(error, EXIT_NO_ANSWER, "too many open files. Raise the limit (ulimit -n)");
        return NULL;
    }
    if (!plan_servers(world, needs, servers, error) ||
        !nodes_start(&world->nodes, made, &world->stop, error) ||
        !postgres_server_start(&world->postgres, made, &world->stop, error) ||
        !zookeeper_server_start(&world->zookeeper, &world->stop, error))
        return NULL;
    return g_steal_pointer(&made);
}
