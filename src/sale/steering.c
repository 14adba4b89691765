#include "sale/steering.h"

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
    sale->running_follow_ups = NULL;
    sale->hosts_of_dead = 0;
    world_steer(sale->supervisor, chooser);
}

static void note_follow_up(Buyer *buyer, bool is_present)
{
    Buyer **link = &buyer->sale->running_follow_ups;
    while (*link && *link != buyer)
        link = &(*link)->next_follow_up;
    *link = is_present ? buyer : buyer->next_follow_up;
}

void steering_note_buyer(Buyer *buyer, bool is_present)
{
    Sale *sale = buyer->sale;
    if (buyer->number > DIGEST_BUYERS || !world_chooser(buyer->task))
        return;
    if (buyer->follow_up) {
        note_follow_up(buyer, is_present);
        return;
    }
    sale->first_buyers[buyer->number - 1] = is_present ? buyer : NULL;
    /* Such a lock is on no server, so nothing else shows that a crash has left it taken. */
    if (buyer->is_dead && lock_is(sale->plan->lock, LOCK_PER_HOST))
        sale->hosts_of_dead |= 1U << lock_host(&buyer->lines->lock);
}

const Move *sale_moves(Sale *sale, int *count)
{
    return world_moves(sale->supervisor, count);
}
