#include "sale/own_update.h"

#include "lock/own_call.h"

enum { MAY_HAVE_ORDERED = 1, FOUND_TOO_LITTLE = 2, WAS_DECLINED = 4 };

void own_update_open(Sale *sale)
{
    if (sale->scenario->update != UPDATE_OWN)
        return;
    sale->script_answers = g_new0(atomic_uchar, sale->scenario->buyers + 1);
    sale->sendings = scenario_has_repeats(sale->scenario) ? sendings_new() : NULL;
}

/* A script that never looks at the stock may still refuse a buyer who already has an order. */
void own_update_close(Sale *sale)
{
    for (int64_t i = 1; sale->script_answers && i <= sale->scenario->buyers; i++) {
        int answers = sale->script_answers[i];
        if ((answers & ~WAS_DECLINED) == FOUND_TOO_LITTLE)
            sale->faults[HAZARD_REFUSAL].was_tested = true;
        if (answers == WAS_DECLINED)
            sale->faults[HAZARD_EARLY_REFUSAL].was_injected = true;
    }
    g_free(g_steal_pointer(&sale->script_answers));
    g_clear_pointer(&sale->sendings, sendings_free);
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

/* The stock is read before the script only where a yes may be the answer to a repeat. */
static int looks_before(const Buyer *buyer)
{
    return buyer->sale->sendings ? buyer->line_count : 0;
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
    const Command *steps[1 + 2 * MOST_CART_ITEMS];
    int step_count = 0;
    for (int i = 0; i < looks_before(buyer); i++)
        steps[step_count++] = &lines[i].look;
    steps[step_count++] = &script;
    for (int i = 0; i < count; i++)
        steps[step_count++] = &lines[i].look;
    return redis_call(buyer->task, ROLE_STOCK,
                      &(Command){.steps = steps, .step_count = step_count});
}

/* An idempotent script answers a repeat as it answered the order, and takes no stock. */
static bool confirms_earlier_order(Buyer *buyer, const Reply *stocks_before)
{
    for (int i = 0; i < looks_before(buyer); i++)
        if (reply_number(&stocks_before[i]) != buyer->items[i].left)
            return false;
    return buyer->sale->sendings && sendings_remove(buyer->sale->sendings, buyer->request);
}

static Ending take_refusal(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    bool is_short = false;
    FOR_EACH_LINE(line, buyer) {
        is_short |= line->is_short = line->item->left < line->item->units;
        if (line->is_short && line->item->left > 0)
            sale->faults[HAZARD_PART_REFUSAL].was_injected = true;
    }
    if (sale->sendings)
        sendings_remove(sale->sendings, buyer->request);
    return is_short ? ENDING_SOLD_OUT : ENDING_DECLINED;
}

static Ending read_reply(Buyer *buyer, const Reply *reply)
{
    const OwnUpdate *own = buyer->sale->scenario->own_update;
    if (reply->type != REPLY_ARRAY)
        return ENDING_UNFINISHED;
    const Reply *answer = &reply->items[looks_before(buyer)];
    for (int i = 0; i < buyer->line_count; i++) {
        StockItem *item = &buyer->items[i];
        item->left = reply_number(&answer[1 + i]);
        if (item->left < INT32_MIN / 2 || item->left > INT32_MAX / 2) {
            world_fail(buyer->task,
                       "%s set the stock to %s; check which of its arguments is the quantity",
                       own->script.path, count_text(item->left).text);
            return ENDING_UNFINISHED;
        }
    }
    bool says_yes = call_says_yes(&own->call, answer);
    if (says_yes && !confirms_earlier_order(buyer, reply->items))
        return ENDING_ORDERED;
    Ending ending = says_yes ? ENDING_REPEAT : take_refusal(buyer);
    buyer->sale->faults[HAZARD_REFUSAL].was_injected = true;
    buyer->is_settled = ending != ENDING_SOLD_OUT;
    return ending;
}

Ending own_update_run(Buyer *buyer)
{
    g_autofree LineCall *lines = g_new0(LineCall, buyer->line_count);
    for (int i = 0; i < buyer->line_count; i++)
        fill_for_line(&buyer->lines[i], &lines[i]);
    if (buyer->sale->sendings)
        sendings_add(buyer->sale->sendings, buyer->request);
    Ending ending = read_reply(buyer, run_script(buyer, lines));
    buyer->sale->script_answers[buyer->number] |= ending == ENDING_SOLD_OUT   ? FOUND_TOO_LITTLE
                                                  : ending == ENDING_DECLINED ? WAS_DECLINED
                                                                              : MAY_HAVE_ORDERED;
    for (int i = 0; i < buyer->line_count; i++)
        call_words_clear(&lines[i].filled);
    return ending;
}
