#include "world/virtual/faults.h"

#include "world/virtual/fibers.h"
#include "world/virtual/polling.h"
#include "world/virtual/servers.h"

/* No failover can go back further than the oldest grant that is still held. */
static void shorten_journal(Simulator *sim, int node)
{
    uint64_t oldest = UINT64_MAX;
    for (guint i = 0; i < sim->fibers.all->len; i++) {
        Fiber *fiber = sim->fibers.all->pdata[i];
        if (fiber->state != FIBER_UNUSED && fiber->task.is_buyer && fiber->task.hold)
            oldest = MIN(oldest, connection_for(fiber, node)->before_grant);
    }
    model_forget_before(sim->nodes[node].model, oldest);
}

void faults_mark_grant(Task *holder, const char *lock_key)
{
    enum { HOLDS_BETWEEN_SHORTENINGS = 1024 };
    Simulator *sim = simulator_of(holder);
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        Connection *connection = connection_for(fiber_of(holder), node);
        /* A buyer who was blocked got the lock by another's command, which wrote its key. */
        connection->before_grant =
            connection->was_blocking ? model_version_before_write(sim->nodes[node].model, lock_key)
                                     : connection->before_command;
        /* A buyer who waits for its cart's next lock shows no hold. */
        bool has_one_lock = sim->world.needs.locks <= 1 && !sim->world.needs.locks_may_meet;
        if (holder->hold % HOLDS_BETWEEN_SHORTENINGS == 0 && has_one_lock)
            shorten_journal(sim, node);
    }
}

/* Only a connection that is in use notices. An idle one connects again unseen. */
static void drop_connection(Connection *connection)
{
    Fiber *fiber = connection->fiber;
    if (connection->command)
        fiber->attempt.met_fault = true;
    connection->command = NULL;
    if (!connection->client.session)
        return;
    server_disconnect(connection);
    fiber->was_dropped |= connection->role == ROLE_SUBSCRIBER;
    if (fiber->state == FIBER_BLOCKED && fiber->blocked_role == connection->role)
        fiber_wake(fiber, IO_OK);
}

static void drop_connections(Simulator *sim, int node)
{
    for (guint i = 0; i < sim->fibers.all->len; i++) {
        Fiber *fiber = sim->fibers.all->pdata[i];
        if (node == ROLE_LOCK)
            drop_connection(connection_for(fiber, ROLE_SUBSCRIBER));
        drop_connection(connection_for(fiber, node));
    }
}

void faults_inject_into_node(Task *holder, int node, const Fault *fault, const char *lock_key)
{
    Simulator *sim = simulator_of(holder);
    Server *server = &sim->nodes[node];
    switch (fault->kind) {
    case FAULT_EVICT:
        model_run(server->model, &(ModelClient){0}, COMMAND("DEL", lock_key),
                  sim->now + server->clock_ahead);
        break;
    case FAULT_RESTART:
        drop_connections(sim, node);
        model_flush(server->model);
        /* Tokens count on a restart taking time. Nothing else can tell, as the server is empty. */
        server_move_clock(server, 10 * SECOND);
        break;
    case FAULT_FAILOVER:
        drop_connections(sim, node);
        model_roll_back(server->model, connection_for(fiber_of(holder), node)->before_grant);
        server_move_clock(server, MILLISECOND); /* tokens count on this taking time too */
        break;
    case FAULT_CLOCK_JUMP:
        server_move_clock(server, fault->length);
        break;
    default:
        g_assert_not_reached();
    }
    server->last_change = sim->now;
    if (fault->kind == FAULT_EVICT)
        polling_key_vanished(holder, lock_key);
    else
        polling_locks_changed(sim);
}
