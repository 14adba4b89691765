/* What a steered sale remembers from one step to the next, by which a search knows its states. */
#include "sale/supervisor.h"

#include <string.h>

static int host_of(const Sale *sale, int buyer)
{
    return (int)((buyer - 1) % sale->scenario->hosts);
}

/* Whether the buyer has, or may yet ask for, a mutex of its host. */
static bool needs_host_mutex(const Sale *sale, int number)
{
    const Buyer *buyer = sale->first_buyers[number - 1];
    int64_t come = sale->scenario->buyers - sale->buyers_to_come; /* and gone, so far */
    for (int i = 0; i < DIGEST_BUYERS; i++)
        come += sale->first_buyers[i] != NULL;
    if (number > sale->scenario->buyers || (!buyer && number <= come))
        return false;
    if (lock_is(sale->plan->lock, LOCK_PER_HOST) || sale->scenario->local_lock)
        return true;
    /* Only those who wait for the lock share their host's subscription. */
    bool has_read = buyer && buyer->lines->has_read;
    return sale->plan->lock->redis.subscribes && (!has_read || sale->scenario->purchases > 1);
}

/* All that a buyer's number means to it: whom it shares a mutex with, or whose crash has left one.
 */
static int rivals_on_host(const Sale *sale, int number)
{
    int rivals = sale->hosts_of_dead >> host_of(sale, number) & 1 ? DIGEST_BUYERS : 0;
    for (int other = 1; other <= DIGEST_BUYERS && needs_host_mutex(sale, number); other++)
        rivals += other != number && host_of(sale, other) == host_of(sale, number) &&
                  needs_host_mutex(sale, other);
    return rivals;
}

static void digest_hold(const CartLine *line, Digest *digest)
{
    digest_add(digest, line->hold < line->shelf->last_hold);
    digest_add(digest, line->release_blocked | line->forgets_release << 1 | line->reply_lost << 2);
    digest_add_moment(digest, renewal_next_due(line->renewer));
    digest_add(digest, line->release);
    digest_add(digest, line->lock.nodes_held);
    digest_add_number(digest, line->lock.token);
    digest_add(digest, line->has_read ? line->item->read : 0);
    digest_add(digest, line->item->guard.version);
    /* A pause before the check of ownership is not the same as one after it. */
    if (digest->is_detailed || line->buyer->sale->scenario->on_lost_lock == ON_LOST_ABORT)
        digest_add(digest, line->reached);
    if (!digest->is_detailed)
        return;
    const Sale *sale = line->buyer->sale;
    digest_add(digest, checker_hold(sale->checker, line->hold)->ending);
    digest_add(digest, line->has_read ? line->item->left : 0);
}

static void digest_line(const CartLine *line, Digest *digest)
{
    const Buyer *buyer = line->buyer;
    const Plan *plan = buyer->sale->plan;
    digest_add(digest, line->item->shelf);
    digest_add(digest, line->has_local_lock | line->is_short << 1 | line->segments_left << 2);
    if (plan->scenario.update == UPDATE_STALE_READ)
        digest_add(digest, line->item->read);
    bool is_first = line == buyer->lines;
    /* A poller who gives up is no different from one who is slow, unless it frees a lock. */
    if (line->hold)
        digest_hold(line, digest);
    else if (is_first ? lock_is(plan->lock, LOCK_BLOCKS) : line[-1].is_held)
        digest_add_moment(digest, line->requested + plan->scenario.wait);
}

static void digest_buyer(const Buyer *buyer, Digest *digest)
{
    const char *owner = buyer->lines->lock.owner.text;
    digest_add_buyer(digest, buyer->number);
    digest_add_text(digest, owner, strlen(owner));
    if (digest->is_detailed) {
        digest_add(digest, buyer->follow_up);
        digest_add(digest, buyer->request);
    } else {
        digest_add(digest, rivals_on_host(buyer->sale, buyer->number));
    }
    FOR_EACH_LINE(line, buyer)
        digest_line(line, digest);
    digest_end_item(digest);
}

/* Carts and unpaid orders follow from the seed and the request, so they are not added. */
static void digest_details(Sale *sale, Digest *digest)
{
    const Plan *plan = sale->plan;
    checker_digest(sale->checker, plan->scenario.unpaid > 0, digest);
    follow_ups_digest(&sale->follow_ups, digest);
    for (int i = 0; i < sale->shelf_count; i++) {
        const Shelf *shelf = &sale->shelves[i];
        if (shelf->local_locks)
            host_mutexes_digest(shelf->local_locks, i, digest);
        if (plan->lock->set_up == host_mutexes_set_up)
            host_mutexes_digest(shelf->lock.state, -1 - i, digest);
    }
    if (plan_has_host_mutexes(plan)) /* This decides the host of the next follow-up. */
        digest_add(digest, sale->follow_ups.planned % plan->scenario.hosts);
}

bool plan_has_host_mutexes(const Plan *plan)
{
    return plan->scenario.local_lock || plan->lock->set_up == host_mutexes_set_up;
}

static void show_holding(const Buyer *buyer, G_GNUC_UNUSED Digest *digest)
{
    world_show_holding(buyer->task, buyer->lines->is_held);
}

static void for_each_present(const Sale *sale, void (*call)(const Buyer *, Digest *),
                             Digest *digest)
{
    for (int i = 0; i < DIGEST_BUYERS; i++)
        if (sale->first_buyers[i])
            call(sale->first_buyers[i], digest);
    for (const Buyer *buyer = sale->running_follow_ups; buyer; buyer = buyer->next_follow_up)
        call(buyer, digest);
}

bool sale_digest(Sale *sale, Digest *digest)
{
    g_assert(sale->is_plain || digest->is_detailed);
    if (digest->is_detailed)
        supervisor_feed_checker(sale);
    for_each_present(sale, show_holding, digest);
    ClockUse use = world_digest(sale->supervisor, digest);
    for_each_present(sale, digest_buyer, digest);
    if (digest->is_detailed)
        digest_details(sale, digest);
    digest_add(digest, sale->hosts_of_dead);
    for (int i = 0; i < sale->shelf_count; i++)
        digest_add(digest, sale->shelves[i].hold_kept_for_ever != 0);
    if (sale->store.type->digest)
        sale->store.type->digest(&sale->store, digest);
    digest_end_item(digest);
    return (use.by_lock && lock_is(sale->plan->lock, LOCK_OPAQUE)) ||
           (use.by_stock && sale->scenario->update == UPDATE_OWN);
}
