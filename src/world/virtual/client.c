#include "world/virtual/client.h"

#include "world/virtual/messages.h"
#include "world/virtual/scheduler.h"
#include "world/virtual/servers.h"

void client_connect(G_GNUC_UNUSED Task *task, G_GNUC_UNUSED int role)
{
}

void client_disconnect(Task *task, int role)
{
    server_disconnect(connection_for(fiber_of(task), role));
    if (role == ROLE_SUBSCRIBER)
        fiber_of(task)->was_dropped = false;
}

void client_send(Task *task, int role, const Command *command)
{
    message_send(simulator_of(task), connection_for(fiber_of(task), role), command);
}

static Io block(Connection *connection, Micros deadline)
{
    connection->fiber->blocked_role = connection->role;
    return fiber_suspend(connection->fiber, FIBER_BLOCKED, deadline);
}

static const Reply *await_unblocking(Connection *connection)
{
    Task *task = &connection->fiber->task;
    Server *server = server_for(simulator_of(task), connection->role);
    ModelClient *client = &connection->client;
    Micros deadline = model_deadline(client);
    if (deadline < FOREVER)
        deadline -= server->clock_ahead;
    Io woken = world_stopped(task) ? IO_STOPPED : block(connection, deadline);
    if (woken == IO_STOPPED || !client->session) {
        server_disconnect(connection);
        return woken == IO_STOPPED ? &reply_stopped : &reply_failed;
    }
    const Reply *reply = model_take(server->model, client);
    return reply ? reply : model_time_out(server->model, client);
}

/* The first of several receives waits for all the replies. */
const Reply *client_receive(Task *task, int role, G_GNUC_UNUSED const Command *command)
{
    Fiber *fiber = fiber_of(task);
    Connection *connection = connection_for(fiber, role);
    fiber->is_backdated = false;
    if (fiber->messages)
        fiber_suspend(fiber, FIBER_CALLING, FOREVER);
    return connection->reply ? connection->reply : await_unblocking(connection);
}

const Reply *client_await_message(Task *task, Micros deadline)
{
    Fiber *fiber = fiber_of(task);
    Model *model = server_for(simulator_of(task), ROLE_SUBSCRIBER)->model;
    Connection *connection = connection_for(fiber, ROLE_SUBSCRIBER);
    for (Io woken = IO_OK; !fiber->was_dropped; woken = block(connection, deadline)) {
        const Reply *message = model_take(model, &connection->client);
        if (message)
            return message;
        if (woken != IO_OK)
            return woken == IO_STOPPED ? &reply_stopped : &reply_timed_out;
    }
    return &reply_failed;
}
