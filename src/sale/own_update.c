#include "sale/own_update.h"

#include "lock/own_call.h"

enum { MAY_HAVE_ORDERED = 1, FOUND_TOO_LITTLE = 2 };

void own_update_open(Sale *sale)
{
    if (sale->scenario->update == UPDATE_OWN)
        sale->script_answers = g_new0(atomic_uchar, sale->scenario->buyers + 1);
}

/* A script that never looks at the stock may still refuse a buyer who already has an order. */
void own_update_close(Sale *sale)
{
    for (int64_t i = 1; sale->script_answers && i <= sale->scenario->buyers; i++)
        if (sale->script_answers[i] == FOUND_TOO_LITTLE)
            sale->faults[HAZARD_REFUSAL].was_tested = true;
    g_free(g_steal_pointer(&sale->script_answers));
}

/* The call as it would be for one line of the cart alone. */
typedef struct {
    Label stock, buyer, request, product, quantity, cart;
    const char *get[2];
    Command look; /* for the checker alone, which wants to know what the script did */
    CallWords filled;
} LineCall;

static void fill_for_line(const CartLine *line, LineCall *call)
{
    const Buyer *buyer = line->buyer;
    const Scenario *scenario = buyer->sale->scenario;
    const Store *store = &buyer->sale->store;
    const char *key = store->type->key_of(store, line->item->shelf);
    call->stock = integer_text(scenario->stock);
    call->buyer = integer_text(buyer->number);
    call->request = integer_text(buyer->request);
    call->product = integer_text(line->item->shelf / scenario->segments + 1);
    call->quantity = integer_text(line->item->units);
    call->cart = integer_text(buyer->line_count);
    call->get[0] = "GET";
    call->get[1] = key;
    call->look = (Command){.words = call->get, .word_count = 2};
    call_fill(&scenario->own_update->call,
              (const char *const[]){[BUY_KEY] = key,
                                    [BUY_STOCK] = call->stock.text,
                                    [BUY_BUYER] = call->buyer.text,
                                    [BUY_REQUEST] = call->request.text,
                                    [BUY_PRODUCT] = call->product.text,
                                    [BUY_QUANTITY] = call->quantity.text,
                                    [BUY_CART] = call->cart.text},
              &call->filled);
}

/* One call takes the whole cart. A word that tells of a product comes once for each. */
static const Reply *run_script(Buyer *buyer, const LineCall *lines)
{
    enum { OF_A_PRODUCT = 1 << BUY_KEY | 1 << BUY_PRODUCT | 1 << BUY_QUANTITY };
    const OwnUpdate *own = buyer->sale->scenario->own_update;
    int count = buyer->line_count, most_words = own->call.word_count * count;
    g_autofree const char **words = g_new(const char *, 2 * (size_t)most_words + 1);
    const char **shown = words + most_words;
    Command script = {.words = words,
                      .shown = shown,
                      .script = &own->script,
                      .key_count = own->call.key_count * count};
    for (int word = 0; word < own->call.word_count; word++) {
        for (int i = 0; i < (own->call.word_uses[word] & OF_A_PRODUCT ? count : 1); i++) {
            const char *text = words[script.word_count] = lines[i].filled.words[word];
            shown[script.word_count++] =
                call_word_is_secret(&own->call, word) ? own->call.words[word] : text;
        }
    }
    const Command *steps[1 + MOST_CART_ITEMS] = {&script};
    for (int i = 0; i < count; i++)
        steps[1 + i] = &lines[i].look;
    return redis_call(buyer->task, ROLE_STOCK, &(Command){.steps = steps, .step_count = 1 + count});
}

static Ending read_reply(Buyer *buyer, const Reply *reply)
{
    const OwnUpdate *own = buyer->sale->scenario->own_update;
    if (reply->type != REPLY_ARRAY)
        return ENDING_UNFINISHED;
    bool says_yes = call_says_yes(&own->call, &reply->items[0]), is_short = false;
    for (int i = 0; i < buyer->line_count; i++) {
        StockItem *item = &buyer->items[i];
        item->left = reply_number(&reply->items[1 + i]);
        if (item->left < INT32_MIN / 2 || item->left > INT32_MAX / 2) {
            world_fail(buyer->task,
                       "%s set the stock to %s; check which of its arguments is the quantity",
                       own->script.path, count_text(item->left).text);
            return ENDING_UNFINISHED;
        }
        is_short |= buyer->lines[i].is_short = !says_yes && item->left < item->units;
    }
    if (says_yes)
        return ENDING_ORDERED;
    buyer->sale->faults[HAZARD_REFUSAL].was_injected = true;
    buyer->is_settled = !is_short;
    return is_short ? ENDING_SOLD_OUT : ENDING_DECLINED;
}

Ending own_update_run(Buyer *buyer)
{
    g_autofree LineCall *lines = g_new0(LineCall, buyer->line_count);
    for (int i = 0; i < buyer->line_count; i++)
        fill_for_line(&buyer->lines[i], &lines[i]);
    Ending ending = read_reply(buyer, run_script(buyer, lines));
    if (ending == ENDING_SOLD_OUT)
        buyer->sale->script_answers[buyer->number] |= FOUND_TOO_LITTLE;
    else if (ending != ENDING_DECLINED)
        buyer->sale->script_answers[buyer->number] |= MAY_HAVE_ORDERED;
    for (int i = 0; i < buyer->line_count; i++)
        call_words_clear(&lines[i].filled);
    return ending;
}
