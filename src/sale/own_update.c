#include "sale/own_update.h"

#include "lock/own_call.h"

Ending own_update_run(CartLine *line)
{
    Buyer *buyer = line->buyer;
    const Scenario *scenario = buyer->sale->scenario;
    const OwnUpdate *own = scenario->own_update;
    const Store *store = &buyer->sale->store;
    StockItem *item = line->item;
    const char *key = store->type->key_of(store, item->shelf);
    g_auto(CallWords) words = {0};
    Label stock = integer_text(scenario->stock), number = integer_text(buyer->number);
    Label request = integer_text(buyer->request), units = integer_text(item->units);
    Label product = integer_text(item->shelf / scenario->segments + 1);
    call_fill(&own->call,
              (const char *const[]){[BUY_KEY] = key,
                                    [BUY_STOCK] = stock.text,
                                    [BUY_BUYER] = number.text,
                                    [BUY_REQUEST] = request.text,
                                    [BUY_PRODUCT] = product.text,
                                    [BUY_QUANTITY] = units.text},
              &words);

    /* The GET is for the checker alone, which wants to know what the script did. */
    Command script = {words.words, own->call.word_count, &own->script,
                      .key_count = own->call.key_count};
    const Reply *reply =
        redis_call(buyer->task, ROLE_STOCK, TRANSACTION(&script, COMMAND("GET", key)));
    if (reply->type != REPLY_ARRAY)
        return ENDING_UNFINISHED;
    item->left = reply_number(&reply->items[1]);
    if (item->left < INT32_MIN / 2 || item->left > INT32_MAX / 2) {
        world_fail(buyer->task,
                   "%s set the stock to %s; check which of its arguments is the quantity",
                   own->script.path, count_text(item->left).text);
        return ENDING_UNFINISHED;
    }
    if (call_says_yes(&own->call, &reply->items[0]))
        return ENDING_ORDERED;
    line->is_short = item->left < item->units;
    buyer->is_settled = !line->is_short;
    return line->is_short ? ENDING_SOLD_OUT : ENDING_DECLINED;
}
