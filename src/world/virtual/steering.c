#include "world/virtual/steering.h"

#include "world/redis_digest.h"
#include "world/virtual/arrivals.h"
#include "world/virtual/servers.h"

/* A bit for each role on which the fiber has a command in flight. */
static unsigned roles_in_flight(const Simulator *sim, const Fiber *fiber)
{
    unsigned roles = 0;
    for (const Connection *message = sim->messages.first; message && fiber->messages;
         message = message->later)
        roles |= (unsigned)(message->fiber == fiber) << (message->role - ROLE_STOCK);
    return roles;
}

static bool takes_part(const Fiber *fiber)
{
    return fiber->state != FIBER_UNUSED && !fiber->task.is_supervisor;
}

/* ---- Moves ---- */

static MoveKind kind_of_timer(const Fiber *fiber)
{
    if (fiber->task.is_working)
        return MOVE_END_WORK;
    bool is_between_polls = fiber->task.is_polling && !fiber->attempt.is_going_on;
    return is_between_polls && fiber->state == FIBER_SLEEPING ? MOVE_RETRY : MOVE_WAKE;
}

static void add_moves_of(Simulator *sim, Fiber *fiber, int number)
{
    const Task *task = &fiber->task;
    Move move = {MOVE_LAND,  task->buyer, fiber->main != NULL, task->follow_up,
                 task->lock, number,      ROLE_STOCK,          .since = fiber->since};
    for (unsigned roles = roles_in_flight(sim, fiber); roles; roles >>= 1, move.role++) {
        move.due = connection_for(fiber, move.role)->lands_at;
        if (roles & 1)
            g_array_append_val(sim->moves, move);
    }
    if (task->deadline > sim->now && task->deadline < LONGEST_SALE)
        g_array_append_val(sim->moves, ((Move){MOVE_EXPIRE, move.buyer, .follow_up = move.follow_up,
                                               .due = task->deadline}));
    if (!fiber->timer.place)
        return;
    move.kind = kind_of_timer(fiber);
    move.role = ROLE_LOCK;
    move.due = sim->timers.heap[fiber->timer.place].due;
    g_array_append_val(sim->moves, move);
}

const Move *steering_moves(World *world, int *count)
{
    Simulator *sim = (Simulator *)world;
    g_array_set_size(sim->moves, 0);
    for (guint i = 0; i < sim->fibers.all->len; i++)
        if (takes_part(sim->fibers.all->pdata[i]))
            add_moves_of(sim, sim->fibers.all->pdata[i], (int)i + 1);
    Move arrival = {MOVE_ARRIVE, sim->arrivals.count + 1, .due = arrivals_next_due(&sim->arrivals)};
    if (arrival.due < FOREVER)
        g_array_append_val(sim->moves, arrival);
    Move expiry = {MOVE_EXPIRE, .due = servers_next_expiry(sim, NULL, sim->now)};
    if (expiry.due < LONGEST_SALE)
        g_array_append_val(sim->moves, expiry);
    *count = (int)sim->moves->len;
    return (const Move *)(void *)sim->moves->data;
}

void steering_let_go(Simulator *sim)
{
    sim->world.chooser = NULL;
    for (guint i = 0; i < sim->fibers.all->len; i++) {
        Fiber *fiber = sim->fibers.all->pdata[i];
        if (fiber->timer.place && sim->timers.heap[fiber->timer.place].due <= sim->now)
            timers_set(&sim->timers, &fiber->timer, sim->now);
    }
    sim->arrivals.next_due = MAX(sim->arrivals.next_due, sim->now);
    world_wake(&sim->supervisor->task);
}

/* ---- The state ---- */

/*
 * A fiber's stack is left out. Our locks and buyers keep nothing there that the sale's own digest,
 * the commands that they wait for and the votes that they have counted do not show.
 */
static void digest_fiber(Simulator *sim, Fiber *fiber, Digest *digest)
{
    const Task *task = &fiber->task;
    unsigned in_flight = roles_in_flight(sim, fiber);
    digest_add_buyer(digest, task->buyer);
    digest_add(digest, task->follow_up);
    digest_add(digest, (int64_t)(intptr_t)fiber->main);
    digest_add(digest, fiber->state | fiber->has_wake_up << 8 | fiber->was_dropped << 9 |
                           (task->hold != 0) << 10);
    digest_add(digest, (int64_t)in_flight << 32 | task->held_roles);
    for (int role = ROLE_STOCK; role < sim->world.needs.lock_nodes; role++) {
        const Connection *connection = connection_for(fiber, role);
        unsigned bit = 1U << (role - ROLE_STOCK);
        bool has_voted = role >= ROLE_LOCK && sim->world.needs.lock_nodes > 1 &&
                         in_flight >> (ROLE_LOCK - ROLE_STOCK) && !(in_flight & bit);
        if (in_flight & bit && connection->command)
            digest_add_command(digest, connection->command);
        else if (task->held_roles & bit)
            digest_add_command(digest, task->sent[role - ROLE_STOCK]);
        else if (has_voted && connection->reply)
            digest_add_reply(digest, connection->reply);
        model_digest_client(&connection->client, digest);
    }
    digest_end_item(digest);
}

/* A helper with nothing to do, such as a frozen renewal. The sale's own digest covers it. */
static bool is_idle_helper(const Fiber *fiber)
{
    return fiber->main && !fiber->task.follow_up && !fiber->timer.place &&
           !fiber->task.held_roles &&
           (fiber->state == FIBER_WAITING || fiber->state == FIBER_RUNNABLE);
}

/* What a failover would bring back, for each hold that one can still strike. */
static void digest_grants(Simulator *sim, Fiber *fiber, Digest *digest)
{
    for (int node = 0; node < sim->world.needs.lock_nodes; node++) {
        digest_add_buyer(digest, fiber->task.buyer);
        digest_add(digest, fiber->task.follow_up);
        digest_add(digest, node);
        model_digest_changes(sim->nodes[node].model, connection_for(fiber, node)->before_grant,
                             sim->now + sim->nodes[node].clock_ahead, digest);
        digest_end_item(digest);
    }
}

ClockUse steering_digest(World *world, Digest *digest)
{
    Simulator *sim = (Simulator *)world;
    digest->clock = sim->now + (world->needs.lock_nodes ? sim->nodes[0] : sim->stock).clock_ahead;
    for (int node = 0; node < world->needs.lock_nodes; node++)
        model_digest(sim->nodes[node].model, node, sim->now + sim->nodes[node].clock_ahead, digest);
    Micros stock_clock = sim->now + sim->stock.clock_ahead;
    ClockUse use = {
        .by_lock = digest->reading_count > 0 ||
                   (world->needs.lock_nodes > 0 && sim->nodes[0].activity->free_inputs > 0),
        .by_stock = digest->is_detailed &&
                    (sim->stock.activity->free_inputs > 0 ||
                     model_next_expiry(sim->stock.model, stock_clock) < stock_clock + LONGEST_SALE),
    };
    model_digest(sim->stock.model, ROLE_STOCK, stock_clock, digest);
    digest_add_number(digest, digest->clock + 1);
    digest_add(digest, sim->arrivals.crowd.count - sim->arrivals.count);
    digest_end_item(digest);

    for (guint i = 0; i < sim->fibers.all->len; i++) {
        Fiber *fiber = sim->fibers.all->pdata[i];
        if (!takes_part(fiber) || is_idle_helper(fiber))
            continue;
        digest_fiber(sim, fiber, digest);
        if (digest->expects_faults && world->needs.failovers && fiber->task.is_holding)
            digest_grants(sim, fiber, digest);
    }
    return use;
}
