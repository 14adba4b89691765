#include "world/driver.h"
#include "world/mutex.h"
#include "world/redis_digest.h"

/* Each late command uses up a connection, and a partition lets no new one be opened. */
enum { MOST_LATE_COMMANDS = 4 * MOST_NODES };

typedef struct {
    LateCommand late;
    int role;
    const char *lock_key;
    Command *command;
    LateDelivery *deliver;
} HeldCommand;

/* One buyer's way to the lock's servers. */
typedef struct {
    atomic_int outages[OUTAGE_KIND_COUNT]; /* that have begun and not ended */
    _Atomic Micros ends[OUTAGE_KIND_COUNT];
    GSList *waiting;     /* of the Tasks that wait for the partition to end */
    GSList *held;        /* of HeldCommands, the newest first */
    atomic_bool is_full; /* no more commands can be held */
} Route;

struct Network {
    LateCommandLanded *landed;
    void *context;
    Mutex mutex;    /* guards the rest, and each route's lists */
    GQueue healers; /* of the Tasks that wait to end an outage */
    Micros last_landing;
    int late_commands; /* held, or being delivered */
    bool is_closing;
    Route routes[]; /* by the buyer's number */
};

typedef struct {
    int buyer;
    OutageKind kind;
    Micros until;
} Outage;

static Route *route_of(const Task *task)
{
    return &task->world->network->routes[task->buyer];
}

bool network_is_out(const Task *task, OutageKind kind)
{
    return task->world->network && route_of(task)->outages[kind] > 0;
}

Micros network_outage_end(const Task *task, OutageKind kind)
{
    return network_is_out(task, kind) ? route_of(task)->ends[kind] : 0;
}

Micros network_unreachable_until(const Task *task)
{
    enum { MOST_COMMANDS_IN_ATTEMPT = 2 };
    Micros until = network_outage_end(task, OUTAGE_DISCONNECT);
    if (until || !network_is_out(task, OUTAGE_PARTITION) || !route_of(task)->is_full)
        return until;
    return MAX(network_outage_end(task, OUTAGE_PARTITION) -
                   MOST_COMMANDS_IN_ATTEMPT * task->world->needs.command_timeout,
               0);
}

/* ---- Held traffic ---- */

Io network_await_healing(Task *task)
{
    if (!network_is_out(task, OUTAGE_PARTITION))
        return IO_OK;
    Network *network = task->world->network;
    Route *route = route_of(task);
    Micros give_up_at = world_now(task) + task->world->needs.command_timeout;
    mutex_lock(&network->mutex);
    route->waiting = g_slist_append(route->waiting, task);
    mutex_unlock(&network->mutex);

    Io io = IO_OK;
    while (io == IO_OK && network_is_out(task, OUTAGE_PARTITION))
        io = world_wait(task, give_up_at);

    mutex_lock(&network->mutex);
    route->waiting = g_slist_remove(route->waiting, task);
    mutex_unlock(&network->mutex);
    return io == IO_TIMED_OUT && !network_is_out(task, OUTAGE_PARTITION) ? IO_OK : io;
}

static Command *command_copy(const Command *command)
{
    Command *copy = g_memdup2(command, sizeof *command);
    const char **words = g_new0(const char *, command->word_count + 1);
    for (int i = 0; i < command->word_count; i++)
        words[i] = g_strdup(command->words[i]);
    const Command **steps = g_new(const Command *, command->step_count);
    for (int i = 0; i < command->step_count; i++)
        steps[i] = command_copy(command->steps[i]);
    copy->words = words;
    copy->steps = steps;
    return copy;
}

static void command_free(Command *command)
{
    for (int i = 0; i < command->step_count; i++)
        command_free((Command *)command->steps[i]);
    g_free((void *)command->steps);
    g_strfreev((char **)command->words);
    g_free(command);
}

/* Delivers the commands in the order in which they were sent, and frees them. */
static void deliver_all(Task *task, GSList *newest_first, bool is_dropped)
{
    Network *network = task->world->network;
    g_autoptr(GSList) in_order = g_slist_reverse(newest_first);
    int64_t round_trips = task->lock_round_trips;
    int32_t hold = task->hold;
    int lock = task->lock;
    const char *lock_key = task->lock_key;
    for (const GSList *link = in_order; link; link = link->next) {
        g_autofree HeldCommand *held = link->data;
        task->hold = held->late.hold;
        world_use_lock(task, held->late.lock, held->lock_key);
        if (!is_dropped)
            held->late.effect = held->deliver(task, held->role, held->command, held->lock_key);
        if (!is_dropped && !world_stopped(task))
            network->landed(task, network->context, &held->late);
        command_free(held->command);
        mutex_lock(&network->mutex);
        network->late_commands--;
        mutex_unlock(&network->mutex);
    }
    task->lock_round_trips = round_trips; /* they were counted when they were sent */
    task->hold = hold;
    world_use_lock(task, lock, lock_key);
}

void network_send_late(Task *sender, int role, const Command *command, LateDelivery *deliver)
{
    Network *network = sender->world->network;
    Route *route = route_of(sender);
    Micros sent = MAX(world_now(sender) - sender->world->needs.command_timeout, 0);
    mutex_lock(&network->mutex);
    route->is_full = g_slist_length(route->held) == MOST_LATE_COMMANDS;
    if (!route->is_full) {
        HeldCommand *held = g_new(HeldCommand, 1);
        *held = (HeldCommand){{sender->buyer, sender->hold, sender->lock, sent, LATE_OTHER},
                              role,
                              sender->lock_key,
                              command_copy(command),
                              deliver};
        route->held = g_slist_prepend(route->held, held);
        network->late_commands++;
        network->last_landing = MAX(network->last_landing, route->ends[OUTAGE_PARTITION]);
    }
    /* In real time, the partition may have ended since the sender gave up. */
    GSList *missed = route->outages[OUTAGE_PARTITION] ? NULL : g_steal_pointer(&route->held);
    mutex_unlock(&network->mutex);
    deliver_all(sender, missed, false);
}

Micros network_last_landing(const Task *task)
{
    Network *network = task->world->network;
    if (!network)
        return 0;
    mutex_lock(&network->mutex);
    Micros last = network->late_commands ? network->last_landing : 0;
    mutex_unlock(&network->mutex);
    return last;
}

void network_digest(const Task *task, Digest *digest)
{
    const Network *network = task->world->network;
    for (int buyer = 1; network && buyer <= task->world->needs.buyers; buyer++) {
        const Route *route = &network->routes[buyer];
        if (!route->outages[OUTAGE_DISCONNECT] && !route->outages[OUTAGE_PARTITION])
            continue;
        digest_add_buyer(digest, buyer);
        for (OutageKind kind = 0; kind < OUTAGE_KIND_COUNT; kind++)
            digest_add(digest, route->outages[kind]);
        for (const GSList *link = route->held; link; link = link->next) {
            const HeldCommand *held = link->data;
            digest_add(digest, held->role);
            digest_add_command(digest, held->command);
        }
        digest_end_item(digest);
    }
    digest_add(digest, network ? network->late_commands : 0);
    digest_end_item(digest);
}

/* ---- Outages ---- */

static void heal(Task *task, void *context)
{
    g_autofree Outage *outage = context;
    Network *network = task->world->network;
    world_act_for(task, outage->buyer, 0);
    Route *route = route_of(task);
    GList link = {.data = task};

    mutex_lock(&network->mutex);
    g_queue_push_tail_link(&network->healers, &link);
    bool is_closing = network->is_closing;
    mutex_unlock(&network->mutex);
    bool is_due = !is_closing && world_wait(task, outage->until) == IO_TIMED_OUT;

    mutex_lock(&network->mutex);
    g_queue_unlink(&network->healers, &link);
    GSList *held = NULL;
    if (--route->outages[outage->kind] == 0 && outage->kind == OUTAGE_PARTITION) {
        held = g_steal_pointer(&route->held);
        route->is_full = false;
        for (const GSList *waiter = route->waiting; waiter; waiter = waiter->next)
            world_wake(waiter->data);
    }
    mutex_unlock(&network->mutex);
    deliver_all(task, held, !is_due);
}

void network_begin_outage(Task *buyer, OutageKind kind, Micros until)
{
    Route *route = route_of(buyer);
    if (until > route->ends[kind])
        route->ends[kind] = until;
    route->outages[kind]++;
    world_spawn(buyer, heal, g_memdup2(&(Outage){buyer->buyer, kind, until}, sizeof(Outage)));
}

void network_open(Task *supervisor, LateCommandLanded *landed, void *context)
{
    World *world = supervisor->world;
    if (!world->needs.outages)
        return;
    world->network = g_malloc0(sizeof(Network) + (world->needs.buyers + 1) * sizeof(Route));
    world->network->landed = landed;
    world->network->context = context;
    world->network->mutex = MUTEX_UNLOCKED;
}

void network_close(Task *supervisor)
{
    Network *network = supervisor->world->network;
    if (network) {
        mutex_lock(&network->mutex);
        network->is_closing = true;
        for (const GList *healer = network->healers.head; healer; healer = healer->next)
            world_wake(healer->data);
        mutex_unlock(&network->mutex);
    }
    world_join(supervisor);
    g_clear_pointer(&supervisor->world->network, g_free);
}
