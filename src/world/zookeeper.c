/* A ZooKeeper request's way to the driver. */
#include "world/driver.h"

static void trace(Task *buyer, const ZkRequest *request, ZkStatus status)
{
    static const char *const verbs[] = {"create -e -s", "ls", "stat", "delete", "get -w"};
    static const char *const replies[] = {"ok", "no node", "(timed out)", "session expired",
                                          "(no answer: the connection is cut)"};
    g_autofree char *words = g_strjoin(" ", verbs[request->verb], request->node, NULL);
    Label reply = request->children && status == ZK_OK
                      ? label_printf("%u in line", g_strv_length(request->children->names))
                      : label_printf("%s", replies[status]);
    trace_statement(buyer, false, words, reply.text);
}

static ZkStatus ask(Task *buyer, ZkRequest request)
{
    if (task_is_stopped(buyer))
        return ZK_STOPPED;
    ZkStatus status = ZK_FAILED;
    if (!task_is_out(buyer, OUTAGE_DISCONNECT)) {
        buyer->lock_round_trips++;
        /* A request that times out never lands: its session has left that connection. */
        Io io = network_await_healing(buyer);
        if (io == IO_OK)
            status = buyer->world->driver->zookeeper->ask(buyer, request);
        else if (io == IO_STOPPED)
            status = ZK_STOPPED;
    }
    if (buyer->world->trace && status != ZK_STOPPED)
        trace(buyer, &request, status);
    return status;
}

Micros zookeeper_session_timeout(Task *task)
{
    return task->world->driver->zookeeper->session_timeout(task);
}

void zookeeper_connect(Task *buyer)
{
    if (!task_is_stopped(buyer))
        buyer->world->driver->zookeeper->connect(buyer);
}

void zookeeper_drop_connection(Task *buyer)
{
    buyer->world->driver->zookeeper->drop_connection(buyer);
}

ZkStatus zookeeper_create(Task *buyer, const char *prefix)
{
    return ask(buyer, (ZkRequest){.verb = ZK_CREATE, .node = prefix});
}

ZkStatus zookeeper_list(Task *buyer, ZkChildren *children)
{
    return ask(buyer, (ZkRequest){.verb = ZK_LIST, .children = children});
}

ZkStatus zookeeper_exists(Task *buyer, const char *name)
{
    return ask(buyer, (ZkRequest){.verb = ZK_EXISTS, .node = name});
}

ZkStatus zookeeper_delete(Task *buyer, const char *name)
{
    return ask(buyer, (ZkRequest){.verb = ZK_DELETE, .node = name});
}

ZkStatus zookeeper_await_change(Task *buyer, const char *name, Micros deadline)
{
    return ask(buyer, (ZkRequest){.verb = ZK_WATCH, .node = name, .deadline = deadline});
}
