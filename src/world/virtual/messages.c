#include "world/virtual/messages.h"

#include "world/virtual/fibers.h"
#include "world/virtual/polling.h"
#include "world/virtual/servers.h"

/* With this jitter, Redlock's votes split about as often as they do on real servers. */
enum { JITTER = MILLISECOND / 5 };

void messages_init(Messages *messages, const WorldNeeds *needs)
{
    messages->jitter = MIN(JITTER, needs->rtt);
    messages->shortest_poll = needs->rtt - (needs->lock_nodes > 1 ? messages->jitter : 0);
}

/*
 * A buyer's slowest link takes exactly a round trip, so its polls keep a period that can be skipped
 * by arithmetic. The draws depend only on who sends and when, so a skipped poll changes no other.
 */
static Micros link_delay(const Simulator *sim, const Connection *connection, Micros sent)
{
    const Fiber *fiber = connection->fiber;
    const WorldNeeds *needs = &sim->world.needs;
    bool is_background = !fiber->task.is_buyer && !fiber->task.is_supervisor;
    if (connection->role < ROLE_LOCK || (needs->lock_nodes == 1 && !is_background))
        return needs->rtt;

    Random random = random_stream(sim->seed + (uint64_t)sent, RANDOM_LINKS, fiber->task.buyer);
    int64_t slowest = random_below(&random, needs->lock_nodes);
    random_skip(&random, connection->role);
    Micros lead = random_below(&random, sim->messages.jitter);
    if (needs->lock_nodes == 1) /* a renewal may overtake a release, or be overtaken */
        return needs->rtt + sim->messages.jitter / 2 - lead;
    return needs->rtt - (connection->role == slowest ? 0 : lead);
}

static void insert_after(Messages *messages, Connection *earlier, Connection *message)
{
    Connection **link = earlier ? &earlier->later : &messages->first;
    message->earlier = earlier;
    message->later = *link;
    *(*link ? &(*link)->earlier : &messages->last) = message;
    *link = message;
}

static Connection **landmark_for(Messages *messages, const Connection *message)
{
    return &messages->landmarks[(uint64_t)message->lands_at / 4 % LANDMARKS];
}

/* Of the messages in flight, the last that lands no later than this one; or NULL. */
static Connection *find_earlier(Messages *messages, Connection *message)
{
    Connection *earlier = messages->last;
    if (!earlier || earlier->lands_at <= message->lands_at)
        return earlier;
    /* A crowd that polls several nodes has hundreds in flight, too many to walk past. */
    Connection **landmark = landmark_for(messages, message);
    earlier = *landmark ? *landmark : earlier;
    *landmark = message;
    while (earlier->later && earlier->later->lands_at <= message->lands_at)
        earlier = earlier->later;
    while (earlier && earlier->lands_at > message->lands_at)
        earlier = earlier->earlier;
    return earlier;
}

void message_send(Simulator *sim, Connection *connection, const Command *command)
{
    Messages *messages = &sim->messages;
    Fiber *fiber = connection->fiber;
    Micros sent = sim->now - (fiber->is_backdated ? messages->shortest_poll : 0);
    connection->command = command;
    connection->lands_at = sent + link_delay(sim, connection, sent);
    fiber->messages++;
    if (sim->world.needs.lock_nodes > 1 && connection->role >= ROLE_LOCK)
        polling_expect_command(connection);

    bool is_first = fiber->is_backdated && connection->lands_at == sim->now;
    insert_after(messages, is_first ? NULL : find_earlier(messages, connection), connection);
}

void message_take(Messages *messages, Connection *message)
{
    Connection **landmark = landmark_for(messages, message);
    if (*landmark == message)
        *landmark = NULL;
    *(message->earlier ? &message->earlier->later : &messages->first) = message->later;
    *(message->later ? &message->later->earlier : &messages->last) = message->earlier;
}

static void run_on_lock(Simulator *sim, Connection *message)
{
    Fiber *fiber = message->fiber;
    /* A script that ran into its limit would do so again for each buyer who had sent it. */
    if (sim->world.failure && fiber->task.buyer) {
        message->reply = &reply_stopped;
        return;
    }
    message->reply = polling_known_refusal(sim, fiber);
    polling_before_command(sim, fiber);
    if (message->reply)
        return;
    polling_after_command(sim, fiber, server_run(sim, message));
    /* This server may run other commands before the fiber has heard from the rest. */
    if (sim->world.needs.lock_nodes > 1 && message->reply)
        message->reply = reply_keep(&message->kept, message->reply);
}

void message_land(Simulator *sim, Connection *message)
{
    if (!message->command)
        message->reply = &reply_failed;
    else if (message->role == ROLE_STOCK)
        server_run(sim, message);
    else
        run_on_lock(sim, message);
    message->command = NULL;
    if (--message->fiber->messages == 0)
        fibers_prepend_ready(&sim->fibers, message->fiber);
}
