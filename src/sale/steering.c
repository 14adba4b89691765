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
    bool has_read = buyer && (buyer->stock_read > 0 || buyer->saw_no_stock);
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
    if (buyer->lock.buyer > DIGEST_BUYERS || !world_chooser(buyer->task))
        return;
    sale->first_buyers[buyer->lock.buyer - 1] = is_present ? buyer : NULL;
    /* Such a lock is on no server, so nothing else shows that a crash has left it taken. */
    if (buyer->is_dead && lock_is(sale->plan->lock, LOCK_PER_HOST))
        sale->hosts_of_dead |= 1U << host_of(sale, buyer->lock.buyer);
}

const Move *sale_moves(Sale *sale, int *count)
{
    return world_moves(sale->supervisor, count);
}

static void digest_hold(const Buyer *buyer, Digest *digest)
{
    digest_add(digest, buyer->hold < buyer->sale->holds);
    digest_add(digest,
               buyer->release_blocked | buyer->forgets_release << 1 | buyer->reply_lost << 2);
    digest_add_moment(digest, renewal_next_due(buyer->renewer));
    digest_add(digest, buyer->release);
    digest_add(digest, buyer->lock.nodes_held);
    digest_add_number(digest, buyer->lock.token);
    digest_add(digest, buyer->stock_read);
    digest_add(digest, buyer->guard.version);
}

static void digest_buyer(const Buyer *buyer, Digest *digest)
{
    const Plan *plan = buyer->sale->plan;
    digest_add_buyer(digest, buyer->lock.buyer);
    digest_add_text(digest, buyer->lock.owner.text, strlen(buyer->lock.owner.text));
    digest_add(digest, rivals_on_host(buyer->sale, buyer->lock.buyer));
    digest_add(digest, buyer->has_local_lock);
    digest_add(digest, buyer->saw_no_stock);
    /* A poller who gives up is no different from one who is slow to try again. */
    if (buyer->hold)
        digest_hold(buyer, digest);
    else if (lock_is(plan->lock, LOCK_BLOCKS))
        digest_add_moment(digest, buyer->requested + plan->scenario.wait);
    digest_end_item(digest);
}

bool sale_digest(Sale *sale, Digest *digest)
{
    bool holds_clock_reading = world_digest(sale->supervisor, digest);
    for (int i = 0; i < DIGEST_BUYERS; i++)
        if (sale->first_buyers[i])
            digest_buyer(sale->first_buyers[i], digest);
    digest_add(digest, sale->hosts_of_dead);
    digest_add(digest, sale->hold_kept_for_ever != 0);
    if (sale->store.type->digest)
        sale->store.type->digest(&sale->store, digest);
    digest_end_item(digest);
    return holds_clock_reading;
}
