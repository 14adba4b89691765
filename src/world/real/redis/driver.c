#include "world/real/redis/driver.h"

#include "world/real/redis/refusal.h"
#include "world/real/tasks.h"

#define SHORTEST_IDLE_TIMEOUT (SECOND / 2) /* a second, by a clock that the server reads seldom */

void lines_init(RealTask *task)
{
    Nodes *nodes = &real_world(task->task.world)->nodes;
    for (int i = 0; i <= nodes->count; i++) {
        Node *node = &nodes->all[i < nodes->count ? i : 0];
        task->lines[i] = (TaskConnection){
            .connection = node_connection(node), .node = node, .epoch = node->epoch};
    }
}

void lines_clear(RealTask *task)
{
    for (int i = 0; i <= real_world(task->task.world)->nodes.count; i++)
        connection_clear(&task->lines[i].connection);
}

static TaskConnection *line_for(Task *task, int role)
{
    const Nodes *nodes = &real_world(task->world)->nodes;
    int index = role == ROLE_STOCK ? nodes->stock : role == ROLE_SUBSCRIBER ? nodes->count : role;
    g_assert(index <= nodes->count);
    return &real_task(task)->lines[index];
}

static bool was_struck(const TaskConnection *line)
{
    return line->epoch != line->node->epoch;
}

/* The node's era, once no strike is dropping its connections. */
static unsigned calm_era(Node *node)
{
    unsigned epoch = node->epoch;
    if (epoch % 2 == 0)
        return epoch;
    pthread_mutex_lock(&node->injecting);
    epoch = node->epoch;
    pthread_mutex_unlock(&node->injecting);
    return epoch;
}

/* Asked before a command is sent, so that none is ever sent twice. */
static bool has_timed_out(const TaskConnection *line, Micros idle)
{
    return !line->node->private_server && idle >= SHORTEST_IDLE_TIMEOUT &&
           link_was_dropped(&line->connection.link);
}

/* A restart closes connections too, and may have lost keys, so it must be the very same server. */
static LinkStatus resume(Task *task, TaskConnection *line)
{
    Connection *connection = &line->connection;
    Link *link = &connection->link;
    if (!line->node->run_id)
        return link_break(link, "closed an idle connection, or restarted. Raise its timeout, or "
                                "allow INFO, by which flashlock tells which");
    LinkStatus status = connection_open(connection, !task->is_supervisor);
    if (status == LINK_BROKEN)
        return link_break(link, "closed the connection, and now %s", link->trouble);
    if (status != LINK_OK)
        return status;
    g_autofree char *run_id = node_ask_run_id(connection);
    if (!g_strcmp0(run_id, line->node->run_id))
        return LINK_OK;
    connection_close(connection);
    if (!run_id && world_stopped(task))
        return LINK_STOPPED;
    return link_break(link, "closed the connection: it has restarted, or another has taken its "
                            "place. See its log, and run the sale again");
}

/* A connection that a strike or a time-out dropped as it lay idle is opened again, as a pool would.
 */
static LinkStatus ensure_open(Task *task, TaskConnection *line)
{
    Micros now = g_get_monotonic_time(), idle = now - line->last_used;
    line->last_used = now;
    if (line->connection.link.is_open && !was_struck(line))
        return has_timed_out(line, idle) ? resume(task, line) : LINK_OK;
    LinkStatus status;
    do {
        line->epoch = calm_era(line->node);
        status = connection_open(&line->connection, !task->is_supervisor);
    } while (status != LINK_STOPPED && was_struck(line));
    return status;
}

/* Trouble that no strike caused leaves the sale without an answer. */
static const Reply *outcome(Task *task, const TaskConnection *line, LinkStatus status)
{
    if (status == LINK_OK)
        return &line->connection.reply;
    if (status == LINK_TIMED_OUT)
        return &reply_timed_out;
    if (status == LINK_BROKEN && was_struck(line))
        return &reply_failed;
    if (status == LINK_BROKEN)
        world_fail(task, "%s %s", line->node->name, line->connection.link.trouble);
    return &reply_stopped;
}

void real_connect(Task *task, int role)
{
    TaskConnection *line = line_for(task, role);
    outcome(task, line, ensure_open(task, line));
}

void real_disconnect(Task *task, int role)
{
    connection_close(&line_for(task, role)->connection);
}

void real_travel(Task *task, bool outward)
{
    Micros rtt = task->world->needs.rtt;
    if (real_task(task)->on_round_trip != outward)
        tasks_delay(task, outward ? rtt / 2 : rtt - rtt / 2);
    real_task(task)->on_round_trip = outward;
}

void real_send(Task *task, int role, const Command *command)
{
    TaskConnection *line = line_for(task, role);
    if (line->owed) /* its reply would be taken for this one's */
        connection_close(&line->connection);
    line->owed = command;
    real_travel(task, true);
    /* Who blocks relies on what the server knew a moment ago, so must hear if it has forgotten. */
    bool keeps_connection = command->blocks_for && line->connection.link.is_open;
    line->status = keeps_connection ? LINK_OK : ensure_open(task, line);
    if (line->status == LINK_OK)
        line->status = connection_send(&line->connection, command);
}

const Reply *real_receive(Task *task, int role, const Command *command)
{
    TaskConnection *line = line_for(task, role);
    g_assert(line->owed == command);
    line->owed = NULL;
    if (line->status == LINK_OK)
        line->status = connection_receive(&line->connection, command);
    const Reply *reply = outcome(task, line, line->status);
    real_travel(task, false);
    return reply;
}

const Reply *real_await_message(Task *task, Micros deadline)
{
    TaskConnection *line = line_for(task, ROLE_SUBSCRIBER);
    if (!line->connection.link.is_open)
        return &reply_failed;
    LinkStatus status = connection_listen(&line->connection, tasks_monotonic(task, deadline));
    if (status == LINK_OK)
        tasks_delay(task, task->world->needs.rtt / 2);
    return outcome(task, line, status);
}

char *real_explain(Task *task, int role, const char *error_text)
{
    g_autofree char *cause = refusal_explain(error_text);
    return cause ? g_strdup_printf("%s %s", line_for(task, role)->node->name, cause)
                 : text_printable(error_text);
}
