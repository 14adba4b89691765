#include "world/virtual/servers.h"

#include "world/virtual/fibers.h"

/* Any date would do; with this one, fencing tokens have the 16 digits that real ones have. */
#define EPOCH (57 * YEAR)

static void on_ready(ModelClient *client, G_GNUC_UNUSED void *context)
{
    Connection *connection = CONTAINER_OF(client, Connection, client);
    Fiber *fiber = connection->fiber;
    if (fiber->state == FIBER_BLOCKED && fiber->blocked_role == connection->role)
        fiber_wake(fiber, IO_OK);
}

static void start(Simulator *sim, Server *server)
{
    server->model = model_new(sim->lua, on_ready, NULL);
    server->activity = model_activity(server->model);
}

void servers_start(Simulator *sim)
{
    sim->lua = model_lua_new();
    start(sim, &sim->stock);
    for (int node = 0; node < sim->world.needs.lock_nodes; node++)
        start(sim, &sim->nodes[node]);
}

static void reset(Server *server)
{
    model_flush(server->model);
    server->clock_ahead = EPOCH;
    server->last_change = 0;
}

void servers_reset(Simulator *sim)
{
    model_lua_reset(sim->lua);
    reset(&sim->stock);
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        reset(&sim->nodes[node]);
        model_keep_journal(sim->nodes[node].model, sim->world.needs.failovers);
    }
}

void servers_stop(Simulator *sim)
{
    model_free(sim->stock.model);
    for (int node = 0; node < sim->world.needs.lock_nodes; node++)
        model_free(sim->nodes[node].model);
    model_lua_free(sim->lua);
}

ModelActivity server_run(Simulator *sim, Connection *connection)
{
    Server *server = server_for(sim, connection->role);
    ModelActivity before = *server->activity;
    connection->before_command = before.changes;
    connection->was_blocking = connection->command->blocks_for > 0;
    connection->reply = model_run(server->model, &connection->client, connection->command,
                                  sim->now + server->clock_ahead);
    connection->fiber->has_sessions |= connection->client.session != NULL;
    if (server->activity->changes != before.changes)
        server->last_change = sim->now;
    return (ModelActivity){.changes = server->activity->changes - before.changes,
                           .clock_reads = server->activity->clock_reads - before.clock_reads};
}

void server_disconnect(Connection *connection)
{
    Simulator *sim = simulator_of(&connection->fiber->task);
    if (connection->client.session)
        model_disconnect(server_for(sim, connection->role)->model, &connection->client);
}

void servers_disconnect_all(Fiber *fiber)
{
    int nodes = fiber->task.world->needs.lock_nodes;
    for (int role = ROLE_STOCK; fiber->has_sessions && role < nodes; role++)
        server_disconnect(connection_for(fiber, role));
    fiber->has_sessions = fiber->was_dropped = false;
}

void server_move_clock(Server *server, Micros by)
{
    /* If a server's clock went further ahead, a token would lose digits as a Lua number. */
    server->clock_ahead = MIN(server->clock_ahead + by, 3 * EPOCH);
}

Micros servers_next_expiry(const Simulator *sim, const char *key, Micros after)
{
    Micros first = FOREVER;
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        const Server *server = &sim->nodes[node];
        Micros clock = after + server->clock_ahead;
        Micros expiry = key ? model_key_expiry(server->model, key, clock)
                            : model_next_expiry(server->model, clock);
        if (expiry < FOREVER)
            first = MIN(first, expiry - server->clock_ahead);
    }
    return first;
}
