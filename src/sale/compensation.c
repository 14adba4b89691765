#include "sale/compensation.h"

enum { NO_MORE = 0 }; /* in place of a hold's number */

static void send(Sale *sale, Task *task, int32_t hold, const StockItem *item)
{
    Label number = integer_text(hold), shelf = integer_text(item->shelf),
          units = integer_text(item->units);
    redis_call(task, ROLE_STOCK,
               TRANSACTION(COMMAND("XADD", sale->stream_key, "*", "hold", number.text, "shelf",
                                   shelf.text, "units", units.text),
                           COMMAND("PEXPIRE", sale->stream_key, world_key_life(task))));
}

/* Waits for the message after `last_id`, which becomes its id. Returns its hold. */
static int32_t receive(Sale *sale, Task *task, Label *last_id, StockItem *item)
{
    const Reply *reply = redis_call(task, ROLE_STOCK,
                                    BLOCKING(FOREVER, "XREAD", "COUNT", "1", "BLOCK", "0",
                                             "STREAMS", sale->stream_key, last_id->text));
    if (reply->type != REPLY_ARRAY)
        return NO_MORE;
    const Reply *messages = &reply->items[0].items[1];
    const Reply *id = &messages->items[0].items[0], *fields = messages->items[0].items[1].items;
    g_strlcpy(last_id->text, id->text, sizeof last_id->text);
    *item =
        (StockItem){.shelf = (int)reply_number(&fields[3]), .units = (int)reply_number(&fields[5])};
    return (int32_t)reply_number(&fields[1]);
}

static void worker_main(Task *task, void *context)
{
    Sale *sale = context;
    Label last_id = {"0"};
    StockItem item;
    for (int32_t hold = 0; (hold = receive(sale, task, &last_id, &item)) != NO_MORE;) {
        const StoreType *store = sale->store.type;
        if ((store->remove_order && !store->remove_order(task, hold)) ||
            store->put_back(&sale->store, task, &item) != STORE_DONE)
            return;
        RECORD_BY(sale, task, .kind = EVENT_CANCELLED, .hold = hold, .stock = (int32_t)item.left);
    }
}

void compensation_start(Sale *sale)
{
    sale->stream_key = world_key(sale->supervisor, "cancellations");
    world_spawn(sale->supervisor, worker_main, sale);
}

bool compensation_request(Buyer *buyer)
{
    if (!buyer->sale->plan->checker.compensates || buyer->is_dead)
        return false;
    /* A release that freed another's lock looked like a success to the buyer. */
    bool is_seen_to_fail = false;
    FOR_EACH_LINE(line, buyer)
        is_seen_to_fail |= line->release == RELEASE_LOST || line->release == RELEASE_ERROR;
    if (!is_seen_to_fail)
        return false;
    FOR_EACH_LINE(line, buyer) {
        RECORD(line, EVENT_COMPENSATING);
        send(buyer->sale, buyer->task, line->hold, line->item);
    }
    return true;
}

/* The worker ends when it has drained the stream up to this message. */
void compensation_finish(Sale *sale)
{
    send(sale, sale->supervisor, NO_MORE, &(StockItem){0});
}
