#include "world/real/redis/driver.h"

#include "world/real/redis/refusal.h"
#include "world/real/sleep.h"

#define SHORTEST_IDLE_TIMEOUT (SECOND / 2) /* Redis's is 1 s, by a clock that may lag */

void redis_slots_init(RealTask *task)
{
    Nodes *nodes = &real_world(task->task.world)->nodes;
    for (int i = 0; i <= nodes->count; i++) {
        Node *node = &nodes->all[i < nodes->count ? i : 0];
        task->slots[i] =
            (RedisSlot){.connection = node_connection(node), .node = node, .epoch = node->epoch};
    }
}

void redis_slots_clear(RealTask *task)
{
    for (int i = 0; i <= real_world(task->task.world)->nodes.count; i++) {
        connection_clear(&task->slots[i].connection);
        g_clear_pointer(&task->slots[i].before_grant, g_free);
    }
}

static RedisSlot *slot_for(Task *task, int role)
{
    const Nodes *nodes = &real_world(task->world)->nodes;
    int index = role == ROLE_STOCK ? nodes->stock : role == ROLE_SUBSCRIBER ? nodes->count : role;
    g_assert(index <= nodes->count);
    return &real_task(task)->slots[index];
}

static bool was_reset(const RedisSlot *slot)
{
    return slot->epoch != slot->node->epoch;
}

/* Waits out a restart or failover of the node, and gives its epoch. */
static unsigned settled_epoch(Node *node)
{
    unsigned epoch = node->epoch;
    if (epoch % 2 == 0)
        return epoch;
    pthread_mutex_lock(&node->mutex);
    epoch = node->epoch;
    pthread_mutex_unlock(&node->mutex);
    return epoch;
}

/* An idle time-out is looked for before a command is sent, so that none is ever sent twice. */
static bool has_timed_out(const RedisSlot *slot, Micros idle)
{
    return !slot->node->private_server && idle >= SHORTEST_IDLE_TIMEOUT &&
           link_was_dropped(&slot->connection.link);
}

/* A restart closes connections too, and may have lost keys, so it must be the very same server. */
static LinkStatus resume(Task *task, RedisSlot *slot)
{
    Connection *connection = &slot->connection;
    Link *link = &connection->link;
    if (!slot->node->run_id)
        return link_break(link, "closed an idle connection, or restarted. Raise its timeout, or "
                                "allow INFO, so that flashlock can see which it was");
    LinkStatus status = connection_open(connection, !task->is_supervisor);
    if (status == LINK_BROKEN)
        return link_break(link, "closed the connection, and now %s", link->trouble);
    if (status != LINK_OK)
        return status;
    g_autofree char *run_id = node_ask_run_id(connection);
    if (!g_strcmp0(run_id, slot->node->run_id))
        return LINK_OK;
    connection_close(connection);
    if (!run_id && world_stopped(task))
        return LINK_STOPPED;
    return link_break(link, "closed the connection: it has restarted, or another has taken its "
                            "place. " SEE_ITS_LOG);
}

/* Reopens an idle connection that a fault or a time-out dropped, as a pool would. */
static LinkStatus ensure_open(Task *task, RedisSlot *slot)
{
    Micros now = g_get_monotonic_time(), idle = now - slot->last_used;
    slot->last_used = now;
    if (slot->connection.link.is_open && !was_reset(slot))
        return has_timed_out(slot, idle) ? resume(task, slot) : LINK_OK;
    LinkStatus status;
    do {
        Node *node = slot->node;
        slot->epoch = settled_epoch(node);
        slot->connection.link.peer = node->awaits_failover ? &node->proxied : &node->peer;
        status = connection_open(&slot->connection, !task->is_supervisor);
    } while (status != LINK_STOPPED && was_reset(slot));
    return status;
}

/* Trouble that no fault caused leaves the sale without an answer. */
static const Reply *outcome(Task *task, const RedisSlot *slot, LinkStatus status)
{
    if (status == LINK_OK)
        return &slot->connection.reply;
    if (status == LINK_TIMED_OUT)
        return &reply_timed_out;
    if (status == LINK_BROKEN && was_reset(slot))
        return &reply_failed;
    if (status == LINK_BROKEN)
        node_fail(slot->node, task, &slot->connection);
    return &reply_stopped;
}

void real_connect(Task *task, int role)
{
    RedisSlot *slot = slot_for(task, role);
    outcome(task, slot, ensure_open(task, slot));
}

void real_disconnect(Task *task, int role)
{
    connection_close(&slot_for(task, role)->connection);
}

void real_send(Task *task, int role, const Command *command)
{
    RedisSlot *slot = slot_for(task, role);
    if (slot->pending) /* its reply would be taken for this one's */
        connection_close(&slot->connection);
    slot->pending = command;
    real_travel(task, true);
    /* A blocking command relies on earlier writes, so it must fail if a restart has lost them. */
    bool keeps_connection = command->blocks_for && slot->connection.link.is_open;
    slot->status = keeps_connection ? LINK_OK : ensure_open(task, slot);
    if (slot->status == LINK_OK)
        slot->status = connection_send(&slot->connection, command);
}

const Reply *real_receive(Task *task, int role, const Command *command)
{
    RedisSlot *slot = slot_for(task, role);
    g_assert(slot->pending == command);
    slot->pending = NULL;
    if (slot->status == LINK_OK)
        slot->status = connection_receive(&slot->connection, command);
    const Reply *reply = outcome(task, slot, slot->status);
    real_travel(task, false);
    return reply;
}

const Reply *real_await_message(Task *task, Micros deadline)
{
    RedisSlot *slot = slot_for(task, ROLE_SUBSCRIBER);
    if (!slot->connection.link.is_open)
        return &reply_failed;
    LinkStatus status = connection_listen(&slot->connection, real_monotonic(task, deadline));
    if (status == LINK_OK)
        real_delay(task, task->world->needs.rtt / 2);
    return outcome(task, slot, status);
}

char *real_explain(Task *task, int role, const char *error_text)
{
    g_autofree char *cause = refusal_explain(error_text);
    return cause ? g_strdup_printf("%s %s", slot_for(task, role)->node->name, cause)
                 : text_printable(error_text);
}
