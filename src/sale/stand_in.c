#include "sale/stand_in.h"

#include "lock/own.h"
#include "sale/record.h"
#include "sale/stuck/livelock.h"

static void comes(void *context, int buyer, Poll *poll)
{
    Sale *sale = context;
    *poll->random = retry_stream(sale, buyer);
    poll_start(poll, sale->scenario, poll->random, poll->since);
    if (sale->can_jam)
        sale->shelves->contenders++;
}

static void is_refused(void *context, Task *task, const Poll *poll)
{
    Sale *sale = context;
    livelock_count_failed_attempt(sale);
    if (lock_is(sale->plan->lock, LOCK_OPAQUE))
        sale->shelves->refusals++;
    if (poll->attempts == 1)
        record_refusal(sale, task, 0, world_buyer(task));
}

static bool sees_stock(void *context, Task *task, const Reply *reply)
{
    Sale *sale = context;
    int64_t stock = reply ? reply_number(reply) : 0;
    if (!reply)
        store_look(&sale->store, task, 0, &stock);
    if (stock <= 0)
        RECORD_BY(sale, task, .kind = EVENT_TURNED_AWAY, .buyer = world_buyer(task));
    return stock > 0;
}

static void leaves(void *context, Task *task)
{
    Sale *sale = context;
    if (sale->can_jam)
        sale->shelves->contenders--;
    if (sale->is_stuck)
        record_refusal(sale, task, 0, world_buyer(task));
    note_departure(sale, task);
}

/* The checker needs no events: it has had the first buyer's, and the same again is no news. */
static void leave_together(void *context, int count)
{
    Sale *sale = context;
    sale->buyers_to_come -= count - 1;
    note_departure(sale, sale->supervisor);
}

/* Whether every buyer goes straight to one lock, polls with one command, and then looks. */
static bool buyers_only_poll(const Sale *sale)
{
    const Scenario *scenario = sale->scenario;
    const LockType *lock = sale->plan->lock;
    return sale->is_plain && !scenario->precheck && scenario->update != UPDATE_STALE_READ &&
           !scenario->local_lock && !lock_is(lock, LOCK_BLOCKS) &&
           (!lock_is(lock, LOCK_OPAQUE) || own_lock_is_proven(scenario)) && !lock->stop_polling;
}

const StandIns *stand_ins_for(Sale *sale)
{
    const StoreType *store = sale->store.type;
    if (!buyers_only_poll(sale) || (store->on_redis && !store->key_of))
        return NULL;
    sale->stand_ins =
        (StandIns){comes, is_refused, sees_stock, leaves, .until = sale->scenario->limit};
    if (store->on_redis) {
        sale->look_words[0] = "GET";
        sale->look_words[1] = store->key_of(&sale->store, 0);
        sale->look = (Command){.words = sale->look_words, .word_count = 2};
        sale->stand_ins.look = &sale->look;
    } else if (!sale->can_jam) { /* The look for a jam counts refusals and contenders. */
        sale->stand_ins.leave_together = leave_together;
    }
    return &sale->stand_ins;
}
