#include "sale/fault.h"

#include "world/network.h"

static bool is_due(const Sale *sale, int32_t hold, size_t index)
{
    const Fault *fault = &sale->scenario->faults[index];
    if (fault->hold)
        return fault->hold == hold;
    Random random =
        random_stream((uint64_t)sale->seed, RANDOM_FAULT, (uint64_t)hold * MOST_FAULTS + index);
    return random_fraction(&random) < fault->chance;
}

/* A bit for each server hit: those that granted first, lowest first. */
static unsigned nodes_hit(const Lock *lock, int count)
{
    unsigned hit = 0;
    for (int granted = 1; granted >= 0; granted--) {
        for (int node = 0; node < lock->shared->nodes && count > 0; node++) {
            if ((int)(lock->nodes_held >> node & 1) == granted) {
                hit |= 1U << node;
                count--;
            }
        }
    }
    return hit;
}

static void inject_into_servers(const Lock *lock, const Fault *fault, unsigned hit)
{
    for (int node = 0; node < lock->shared->nodes; node++)
        if (hit >> node & 1)
            world_inject(lock->task, node, fault, lock->shared->key);
}

static void freeze(Buyer *buyer, bool is_frozen)
{
    const LockType *type = buyer->sale->plan->lock;
    FOR_EACH_LINE(line, buyer) {
        renewal_freeze(line->renewer, is_frozen);
        if (type->freeze)
            type->freeze(&line->lock, is_frozen);
    }
}

static void pause_until(Buyer *buyer, Micros until)
{
    freeze(buyer, true);
    if (world_sleep_until(buyer->task, until) != IO_STOPPED)
        freeze(buyer, false);
}

/* The buyer cannot tell a reply that is too late from one that is lost. */
static void delay_reply(CartLine *line, Micros by)
{
    Buyer *buyer = line->buyer;
    Micros timeout = buyer->sale->scenario->command_timeout;
    world_sleep_until(buyer->task, world_now(buyer->task) + MIN(by, timeout));
    line->reply_lost |= by > timeout;
}

static void repeat_request(Buyer *buyer, int hazard, Micros due)
{
    fault_set_add(&buyer->repeated_by, (size_t)hazard);
    follow_up_plan(
        buyer->sale, buyer->task,
        (FollowUp){
            .buyer = buyer->number, .request = buyer->request, .hazard = hazard, .due = due});
}

/* Each line of a cart has an adapter of its own, and an outage cuts them all off. */
static void inject_into_adapters(CartLine *line, const Fault *fault)
{
    FOR_EACH_LINE(each, line->buyer)
        if (each == line || fault->kind == FAULT_PARTITION || fault->kind == FAULT_DISCONNECT)
            each->lock.shared->type->inject(&each->lock, fault);
}

static void inject(CartLine *line, const Fault *fault, FaultState *state)
{
    Buyer *buyer = line->buyer;
    Lock *lock = &line->lock;
    unsigned hit = fault_hits_server(fault->kind) ? nodes_hit(lock, fault->nodes) : 0;
    if (lock->shared->nodes > 1)
        lock->nodes_held &= ~hit;
    bool takes_lock =
        hit && __builtin_popcount(lock->nodes_held & ~hit) < lock_quorum(lock->shared);
    RECORD(line, EVENT_INJECTED, .fault = fault->kind, .failpoint = fault->at,
           .length = fault->length, .nodes = lock->shared->nodes > 1 ? fault->nodes : 0,
           .takes_lock = takes_lock);
    state->was_injected = true;

    if (lock->shared->type->inject && fault_hits_traffic(fault->kind)) {
        inject_into_adapters(line, fault);
        return;
    }
    Micros until = world_now(buyer->task) + fault->length;
    switch (fault->kind) {
    case FAULT_PAUSE:
        pause_until(buyer, until);
        break;
    case FAULT_CRASH:
        buyer->is_dead = true;
        break;
    case FAULT_SLOWDOWN:
        state->slow_until = until;
        break;
    case FAULT_RELEASE_ERROR:
        line->release_blocked = true;
        break;
    case FAULT_RENEW_ERROR:
        renewal_stop(g_steal_pointer(&line->renewer));
        line->next_heartbeat = FOREVER;
        break;
    case FAULT_FORGOTTEN_RELEASE:
        line->forgets_release = true;
        break;
    case FAULT_REPEAT:
        repeat_request(buyer, (int)(state - buyer->sale->faults), until);
        break;
    case FAULT_LOST_REPLY:
        line->reply_lost = true;
        break;
    case FAULT_LATE_REPLY:
        delay_reply(line, fault->length);
        break;
    case FAULT_PARTITION:
        network_begin_outage(buyer->task, OUTAGE_PARTITION, until);
        break;
    case FAULT_DISCONNECT:
        network_begin_outage(buyer->task, OUTAGE_DISCONNECT, until);
        break;
    default:
        inject_into_servers(lock, fault, hit);
    }
}

/* Each shares the state of the scenario's first fault of its kind. */
static void inject_chosen(CartLine *line, Chooser *chooser, Failpoint at)
{
    Buyer *buyer = line->buyer;
    Sale *sale = buyer->sale;
    while (!buyer->is_dead && !world_stopped(buyer->task)) {
        Target target = {buyer->number, buyer->follow_up, line->hold, at};
        const Fault *fault = chooser->inject(chooser, &target, world_now(buyer->task));
        if (!fault)
            return;
        size_t index = 0;
        while (sale->scenario->faults[index].kind != fault->kind)
            index++;
        inject(line, fault, &sale->faults[index]);
    }
}

void faults_inject(CartLine *line, Failpoint at)
{
    Buyer *buyer = line->buyer;
    Chooser *chooser = world_chooser(buyer->task);
    if (chooser && chooser->inject) {
        inject_chosen(line, chooser, at);
        return;
    }
    const Scenario *scenario = buyer->sale->scenario;
    for (size_t i = 0; i < scenario->fault_count && !buyer->is_dead; i++) {
        const Fault *fault = &scenario->faults[i];
        if (fault->at != at || (fault->kind == FAULT_REPEAT && buyer->follow_up))
            continue; /* A repeat is not itself repeated. */
        if (is_due(buyer->sale, line->hold, i) && !world_stopped(buyer->task))
            inject(line, fault, &buyer->sale->faults[i]);
    }
}

static void repeat_return(Buyer *buyer, FollowUp follow_up, const Fault *fault)
{
    RECORD_BY(buyer->sale, buyer->task, .kind = EVENT_INJECTED, .hold = (int32_t)-follow_up.request,
              .fault = fault->kind, .failpoint = fault->at, .length = fault->length);
    follow_up.due = world_now(buyer->task) + fault->length;
    follow_up.is_repeat = true;
    follow_up_plan(buyer->sale, buyer->task, follow_up);
}

void faults_repeat_return(Buyer *buyer, const FollowUp *follow_up)
{
    Sale *sale = buyer->sale;
    Target target = {buyer->number, buyer->follow_up, (int32_t)-follow_up->request, AT_RETURN};
    Chooser *chooser = world_chooser(buyer->task);
    if (follow_up->is_repeat)
        return;
    if (chooser && chooser->inject) {
        for (const Fault *fault;
             (fault = chooser->inject(chooser, &target, world_now(buyer->task)));)
            repeat_return(buyer, *follow_up, fault);
        return;
    }
    for (size_t i = 0; i < sale->scenario->fault_count; i++) {
        if (sale->scenario->faults[i].at != AT_RETURN || !is_due(sale, target.hold, i))
            continue;
        sale->faults[i].was_injected = true;
        repeat_return(buyer, *follow_up, &sale->scenario->faults[i]);
    }
}

/* Where slowdowns overlap, the worst applies. */
Micros faults_slow_down(const Sale *sale, Micros now, Micros work)
{
    double times = 0;
    for (size_t i = 0; i < sale->scenario->fault_count; i++)
        if (now < sale->faults[i].slow_until)
            times = MAX(times, sale->scenario->faults[i].times);
    return times > 0 ? (Micros)MIN((double)work * times, (double)LONGEST_DURATION) : work;
}
