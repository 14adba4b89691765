/*
 * on_lost_lock compensate, as the iPhone post advises: a buyer whose release failed queues a
 * message, and a worker cancels that order and puts the item back.
 */
#include "sale/state.h"

enum { NO_MORE = 0 }; /* in place of a hold's number */

static void send(Sale *sale, Task *task, int32_t hold)
{
    Label number = integer_text(hold);
    redis_call(task, ROLE_STOCK,
               TRANSACTION(COMMAND("XADD", sale->stream_key, "*", "hold", number.text),
                           COMMAND("PEXPIRE", sale->stream_key, world_key_life(task))));
}

/* Waits for the message after `last_id`, which becomes its id. */
static int32_t receive(Sale *sale, Task *task, Label *last_id)
{
    const Reply *reply = redis_call(task, ROLE_STOCK,
                                    BLOCKING(FOREVER, "XREAD", "COUNT", "1", "BLOCK", "0",
                                             "STREAMS", sale->stream_key, last_id->text));
    if (reply->type != REPLY_ARRAY)
        return NO_MORE;
    const Reply *messages = &reply->items[0].items[1];
    const Reply *id = &messages->items[0].items[0], *fields = &messages->items[0].items[1];
    g_strlcpy(last_id->text, id->text, sizeof last_id->text);
    return (int32_t)reply_number(&fields->items[1]);
}

static void worker_main(Task *task, void *context)
{
    Sale *sale = context;
    Label last_id = {"0"};
    for (int32_t hold = 0; (hold = receive(sale, task, &last_id)) != NO_MORE;) {
        int64_t stock = 0;
        const StoreType *store = sale->store.type;
        if ((store->remove_order && !store->remove_order(task, hold)) ||
            store->put_back(&sale->store, task, &stock) != STORE_DONE)
            return;
        RECORD_BY(sale, task, .kind = EVENT_CANCELLED, .hold = hold, .stock = (int32_t)stock);
    }
}

void compensation_start(Sale *sale)
{
    sale->stream_key = world_key(sale->supervisor, "cancellations");
    world_spawn(sale->supervisor, worker_main, sale);
}

void compensation_request(Buyer *buyer)
{
    RECORD(buyer, EVENT_COMPENSATING);
    send(buyer->sale, buyer->task, buyer->hold);
}

/* The worker ends when it has drained the stream up to this message. */
void compensation_finish(Sale *sale)
{
    send(sale, sale->supervisor, NO_MORE);
}
