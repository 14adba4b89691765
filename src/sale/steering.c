/* A sale that a chooser steers: who the chooser is, and what it may know of the sale's state. */
#include "sale/state.h"

#include <string.h>

void sale_steer(Sale *sale, Chooser *chooser)
{
    sale->chooser = chooser;
}

void steering_begin(Sale *sale)
{
    Chooser *chooser = sale->chooser;
    if (!chooser && sale->scenario->schedule) {
        sale->schedule = schedule_reader(sale->supervisor, sale->scenario->schedule);
        chooser = &sale->schedule.chooser;
    }
    memset(sale->first_buyers, 0, sizeof sale->first_buyers);
    sale->hosts_of_dead = 0;
    world_steer(sale->supervisor, chooser);
}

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

void steering_note_buyer(Buyer *buyer, bool is_present)
{
    Sale *sale = buyer->sale;
    if (buyer->number > DIGEST_BUYERS || !world_chooser(buyer->task))
        return;
    sale->first_buyers[buyer->number - 1] = is_present ? buyer : NULL;
    /* Such a lock is on no server, so nothing else shows that a crash has left it taken. */
    if (buyer->is_dead && lock_is(sale->plan->lock, LOCK_PER_HOST))
        sale->hosts_of_dead |= 1U << host_of(sale, buyer->number);
}

const Move *sale_moves(Sale *sale, int *count)
{
    return world_moves(sale->supervisor, count);
}

static void digest_hold(const Buyer *buyer, Digest *digest)
{
    const CartLine *line = buyer->lines;
    digest_add(digest, line->hold < buyer->sale->holds);
    digest_add(digest, line->release_blocked | line->forgets_release << 1 | line->reply_lost << 2);
    digest_add_moment(digest, renewal_next_due(line->renewer));
    digest_add(digest, line->release);
    digest_add(digest, line->lock.nodes_held);
    digest_add_number(digest, line->lock.token);
    digest_add(digest, line->has_read ? line->item->read : 0);
    digest_add(digest, buyer->items->guard.version);
}

static void digest_buyer(const Buyer *buyer, Digest *digest)
{
    const Plan *plan = buyer->sale->plan;
    const CartLine *line = buyer->lines;
    digest_add_buyer(digest, buyer->number);
    digest_add_text(digest, line->lock.owner.text, strlen(line->lock.owner.text));
    digest_add(digest, rivals_on_host(buyer->sale, buyer->number));
    digest_add(digest, line->has_local_lock);
    digest_add(digest, line->is_short);
    if (plan->scenario.update == UPDATE_STALE_READ)
        digest_add(digest, line->item->read);
    /* A poller who gives up is no different from one who is slow to try again. */
    if (line->hold)
        digest_hold(buyer, digest);
    else if (lock_is(plan->lock, LOCK_BLOCKS))
        digest_add_moment(digest, line->requested + plan->scenario.wait);
    digest_end_item(digest);
}

bool sale_digest(Sale *sale, Digest *digest)
{
    bool holds_clock_reading = world_digest(sale->supervisor, digest);
    for (int i = 0; i < DIGEST_BUYERS; i++)
        if (sale->first_buyers[i])
            digest_buyer(sale->first_buyers[i], digest);
    digest_add(digest, sale->hosts_of_dead);
    digest_add(digest, sale->shelves->hold_kept_for_ever != 0);
    if (sale->store.type->digest)
        sale->store.type->digest(&sale->store, digest);
    digest_end_item(digest);
    return holds_clock_reading || !sale->is_plain;
}
