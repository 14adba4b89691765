#include "world/real/redis/inject.h"

#include "world/real/redis/proxied.h"

/* A library may put a prefix of its own before the lock's name. */
static const Script delete_lock = {
    .path = "evict",
    .text = "for _, key in ipairs(redis.call('KEYS', '*' .. ARGV[1])) do\n"
            "  redis.call('DEL', key)\n"
            "end\n",
};

static void order(Task *task, Node *node, const Command *command)
{
    g_auto(Connection) connection = node_connection(node);
    if (connection_ask(&connection, command) == LINK_BROKEN)
        node_fail(node, task, &connection);
}

void real_mark_grant(Task *holder, const char *lock_key)
{
    RedisSlot *slot = &real_task(holder)->slots[ROLE_LOCK];
    pthread_mutex_lock(&slot->node->mutex);
    if (slot->node->checkpoints) {
        g_free(slot->before_grant);
        slot->before_grant = checkpoints_before_value(slot->node->checkpoints, lock_key);
    }
    if (holder->hold && holder->hold == holder->world->needs.last_failover)
        slot->node->awaits_failover = false;
    pthread_mutex_unlock(&slot->node->mutex);
}

/*
 * What clients see when a replica that never got the grant takes over. A node of Redlock needs no
 * checkpoint: it keeps only the lock's key, so it was empty before it gave its vote.
 */
static void fail_over(Task *holder, const RedisSlot *slot)
{
    g_auto(Connection) connection = node_connection(slot->node);
    connection_close(&slot->node->control);
    if (checkpoints_fail_over(&connection, "*", slot->before_grant) == LINK_BROKEN)
        node_fail(slot->node, holder, &connection);
}

/* Valkey may read the time of day only now and then, so it is asked more than once. */
static LinkStatus await_clock(Connection *connection, Micros least_ahead)
{
    enum { MOST_TRIES = 100 };
    for (int tries = 0; tries < MOST_TRIES; tries++, g_usleep(MILLISECOND)) {
        Micros earliest = g_get_real_time() + least_ahead;
        LinkStatus status = connection_ask(connection, COMMAND("TIME"));
        const Reply *time = connection->reply.items;
        if (status != LINK_OK || reply_number(time) * SECOND + reply_number(time + 1) >= earliest)
            return status;
    }
    return LINK_TIMED_OUT;
}

static void jump_clock(Task *task, Node *node, Micros length)
{
    node->clock_ahead = MIN(node->clock_ahead + length, FOREVER);
    private_redis_set_clock(node->private_server, node->clock_ahead);
    g_auto(Connection) connection = node_connection(node);
    LinkStatus status = await_clock(&connection, node->clock_ahead - length / 2);
    if (status == LINK_BROKEN)
        node_fail(node, task, &connection);
    else if (status == LINK_TIMED_OUT)
        world_fail(task,
                   "fault clock-jump: the clock of %s did not move, since that program ignores "
                   "LD_PRELOAD. Use your system's redis-server, or --engine virtual",
                   node->name);
}

static void restart(Task *task, Node *node)
{
    g_autoptr(GError) error = NULL;
    connection_close(&node->control);
    if (!private_redis_restart(node->private_server, &error))
        world_fail(task, "%s", error->message);
}

void real_inject(Task *task, int index, const Fault *fault, const char *lock_key)
{
    Node *node = &real_world(task->world)->nodes.all[index];
    g_assert(node->private_server);
    pthread_mutex_lock(&node->mutex);
    if (world_stopped(task)) {
        /* The sale stopped while this fault waited for the node. */
    } else if (fault->kind == FAULT_EVICT) {
        order(task, node, EVAL(&delete_lock, 0, lock_key));
    } else if (fault->kind == FAULT_CLOCK_JUMP) {
        jump_clock(task, node, fault->length);
    } else {
        node->epoch++;
        if (fault->kind == FAULT_RESTART)
            restart(task, node);
        else
            fail_over(task, &real_task(task)->slots[index]);
        node->epoch++;
    }
    proxied_checkpoint(node);
    pthread_mutex_unlock(&node->mutex);
}
