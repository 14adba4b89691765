/* The network between the fibers and the modelled servers, and the faults that strike those. */
#include "world/virtual/scheduler.h"

/* Any date would do; with this one, fencing tokens have the 16 digits that real ones have. */
#define EPOCH (57 * YEAR)

static Server *server_for(Simulator *sim, int role)
{
    return role == ROLE_STOCK ? &sim->stock : &sim->nodes[MAX(role, ROLE_LOCK)];
}

static ModelClient *client_for(Fiber *fiber, int role)
{
    return &fiber->connections[role - ROLE_STOCK].client;
}

static void on_ready(ModelClient *client, G_GNUC_UNUSED void *context)
{
    Fiber *fiber = CONTAINER_OF(client, Connection, client)->fiber;
    if (fiber->state == FIBER_BLOCKED && client == client_for(fiber, fiber->role))
        fiber_wake(fiber, IO_OK);
}

void servers_start(Simulator *sim)
{
    sim->lua = model_lua_new();
    for (int role = ROLE_STOCK; role < sim->world.needs.lock_nodes; role++) {
        if (role == ROLE_SUBSCRIBER)
            continue;
        Server *server = server_for(sim, role);
        server->model = model_new(sim->lua, on_ready, NULL);
        server->activity = model_activity(server->model);
    }
}

void servers_reset(Simulator *sim)
{
    model_lua_reset(sim->lua);
    model_flush(sim->stock.model);
    sim->stock.clock_ahead = EPOCH;
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        model_flush(sim->nodes[node].model);
        sim->nodes[node].clock_ahead = EPOCH;
    }
}

void servers_stop(Simulator *sim)
{
    model_free(sim->stock.model);
    for (int node = 0; node < sim->world.needs.lock_nodes; node++)
        model_free(sim->nodes[node].model);
    model_lua_free(sim->lua);
}

Micros servers_next_expiry(const Simulator *sim, Micros after)
{
    Micros first = FOREVER;
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        const Server *server = &sim->nodes[node];
        Micros expiry = model_next_expiry(server->model, after + server->clock_ahead);
        if (expiry < FOREVER)
            first = MIN(first, expiry - server->clock_ahead);
    }
    return first;
}

void servers_connect(G_GNUC_UNUSED Task *task, G_GNUC_UNUSED int role)
{
}

void servers_disconnect(Task *task, int role)
{
    Fiber *fiber = fiber_of(task);
    if (client_for(fiber, role)->session)
        model_disconnect(server_for(simulator_of(task), role)->model, client_for(fiber, role));
    if (role == ROLE_SUBSCRIBER)
        fiber->was_dropped = false;
}

void servers_hang_up(Fiber *fiber)
{
    for (int role = ROLE_STOCK; fiber->has_sessions && role < fiber->task.world->needs.lock_nodes;
         role++)
        servers_disconnect(&fiber->task, role);
    fiber->has_sessions = false;
}

void servers_send(Task *task, G_GNUC_UNUSED int role, G_GNUC_UNUSED const Command *command)
{
    fiber_of(task)->has_landed = fiber_of(task)->is_backdated;
}

void servers_run_command(Simulator *sim, Fiber *fiber)
{
    Server *server = server_for(sim, fiber->role);
    ModelClient *client = client_for(fiber, fiber->role);
    /* Or a script that ran into its limit would do so again for each buyer who had sent it. */
    if (sim->world.failure && fiber->task.buyer && fiber->role != ROLE_STOCK) {
        fiber->reply = &reply_stopped;
        fiber->command = NULL;
        return;
    }
    ModelActivity before = *server->activity;
    if (fiber->role != ROLE_STOCK)
        polling_before_command(sim, fiber);
    fiber->reply = model_run(server->model, client, fiber->command, sim->now + server->clock_ahead);
    fiber->command = NULL;
    fiber->has_sessions |= client->session != NULL;
    if (fiber->role != ROLE_STOCK)
        polling_after_command(sim, fiber,
                              (ModelActivity){server->activity->changes - before.changes,
                                              server->activity->clock_reads - before.clock_reads});
}

static const Reply *await_unblocking(Fiber *fiber)
{
    Server *server = server_for(simulator_of(&fiber->task), fiber->role);
    ModelClient *client = client_for(fiber, fiber->role);
    Micros deadline = model_deadline(client);
    Io woken = world_stopped(&fiber->task)
                   ? IO_STOPPED
                   : fiber_suspend(fiber, FIBER_BLOCKED,
                                   deadline < FOREVER ? deadline - server->clock_ahead : FOREVER);
    if (woken == IO_STOPPED || !client->session) {
        servers_disconnect(&fiber->task, fiber->role);
        return woken == IO_STOPPED ? &reply_stopped : &reply_failed;
    }
    const Reply *reply = model_take(server->model, client);
    return reply ? reply : model_time_out(server->model, client);
}

/* A command sent to several nodes reaches each a little after the last, so others can overtake. */
static void lag_behind_last_node(Simulator *sim, Fiber *fiber)
{
    enum { LONGEST_LAG = MILLISECOND / 20 };
    fiber_suspend(fiber, FIBER_SLEEPING, sim->now + random_below(&sim->ties, LONGEST_LAG));
}

const Reply *servers_receive(Task *task, int role, const Command *command)
{
    Simulator *sim = simulator_of(task);
    Fiber *fiber = fiber_of(task);
    if (role > ROLE_LOCK && sim->world.needs.split_votes) {
        lag_behind_last_node(sim, fiber);
        if (!task->sent[role - ROLE_STOCK])
            return &reply_failed;
    }
    fiber->role = role;
    fiber->command = command;
    if (fiber->has_landed) {
        queue_prepend(&sim->ready, fiber);
    } else {
        fiber->lands_at = sim->now + sim->world.needs.rtt;
        queue_append(&sim->in_flight, fiber);
    }
    fiber_yield(fiber);
    fiber->has_landed = true;
    fiber->is_backdated = false;
    return fiber->reply ? fiber->reply : await_unblocking(fiber);
}

const Reply *servers_await_message(Task *task, Micros deadline)
{
    Fiber *fiber = fiber_of(task);
    Model *model = server_for(simulator_of(task), ROLE_SUBSCRIBER)->model;
    ModelClient *client = client_for(fiber, ROLE_SUBSCRIBER);
    for (Io woken = IO_OK; !fiber->was_dropped;) {
        const Reply *message = model_take(model, client);
        if (message)
            return message;
        if (woken != IO_OK)
            return woken == IO_STOPPED ? &reply_stopped : &reply_timed_out;
        fiber->role = ROLE_SUBSCRIBER;
        woken = fiber_suspend(fiber, FIBER_BLOCKED, deadline);
    }
    return &reply_failed;
}

static void fail_command_in_flight(Fiber *fiber, int role)
{
    fiber->task.sent[role - ROLE_STOCK] = NULL; /* if it has yet to ask for the reply */
    if (fiber->command && fiber->role == role) {
        fiber->command = NULL;
        fiber->reply = &reply_failed;
    }
}

/* Only a connection that is in use notices; the idle ones connect again unseen. */
static void drop_connections(Simulator *sim, int node)
{
    Model *model = sim->nodes[node].model;
    for (guint i = 0; i < sim->fibers->len; i++) {
        Fiber *fiber = sim->fibers->pdata[i];
        for (int role = node == ROLE_LOCK ? ROLE_SUBSCRIBER : node; role <= node; role++) {
            fail_command_in_flight(fiber, role);
            if (!client_for(fiber, role)->session)
                continue;
            model_disconnect(model, client_for(fiber, role));
            fiber->was_dropped |= role == ROLE_SUBSCRIBER;
            if (fiber->state == FIBER_BLOCKED && fiber->role == role)
                fiber_wake(fiber, IO_OK);
        }
    }
}

/* Not so far that a token would lose digits as a Lua number. */
static void move_clock(Server *server, Micros by)
{
    server->clock_ahead = MIN(server->clock_ahead + by, 3 * EPOCH);
}

void servers_inject(Task *task, int node, const Fault *fault, const char *lock_key)
{
    Simulator *sim = simulator_of(task);
    Server *server = &sim->nodes[node];
    if (fault->kind == FAULT_RESTART || fault->kind == FAULT_FAILOVER)
        drop_connections(sim, node);

    if (fault->kind == FAULT_RESTART) {
        model_flush(server->model);
        /* Tokens count on a restart taking time. Nothing else can tell, as the server is empty. */
        move_clock(server, 10 * SECOND);
    } else if (fault->kind == FAULT_CLOCK_JUMP) {
        move_clock(server, fault->length);
    } else {
        model_run(server->model, &(ModelClient){0}, COMMAND("DEL", lock_key),
                  sim->now + server->clock_ahead);
    }
    polling_lock_changed(sim);
}
