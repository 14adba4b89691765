#include "sale/buyer.h"

#include "sale/cart.h"
#include "sale/hold.h"
#include "sale/purchase.h"
#include "sale/returns.h"
#include "sale/steering.h"
#include "world/sql.h"

#include <string.h>

/* "buyer-17.1" does what a UUID does, since the key is this sale's alone, and reads better. */
static void name_owner(Buyer *buyer, int64_t purchase_number)
{
    Label *owner = &buyer->lines->lock.owner;
    if (buyer->sale->shares_owner) {
        *owner = (Label){"locked"};
    } else {
        char *end = integer_write(stpcpy(owner->text, OWNER_PREFIX), buyer->number);
        *end++ = '.';
        integer_write(end, purchase_number);
    }
    for (int i = 1; i < buyer->line_count; i++)
        buyer->lines[i].lock.owner = *owner;
}

/* The buyer has room for the lines and items of the largest cart. */
static void begin(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    /* A follow-up's stream comes after those of all the buyers. */
    int64_t stream = buyer->follow_up ? sale->scenario->buyers + buyer->follow_up : buyer->number;
    buyer->retries = retry_stream(sale, stream);
    world_use_lock(buyer->task, 0, sale->lock->key);
    for (int i = 0; i < sale->scenario->cart.most; i++) {
        buyer->items[i] = (StockItem){.units = 1};
        buyer->lines[i] = (CartLine){
            .lock = {.shared = sale->lock,
                     .task = buyer->task,
                     .buyer = buyer->number,
                     .follow_up = buyer->follow_up,
                     .is_nested = i > 0,
                     .nodes_held = 1,
                     .failpoint = hold_failpoint},
            .buyer = buyer,
            .shelf = sale->shelves,
            .item = &buyer->items[i],
            .next_heartbeat = FOREVER,
        };
    }
}

static void connect_all(const Buyer *buyer)
{
    const Plan *plan = buyer->sale->plan;
    for (int node = 0; node < plan->needs.lock_nodes; node++)
        redis_connect(buyer->task, node);
    if (plan->store->on_redis)
        redis_connect(buyer->task, ROLE_STOCK);
    if (plan->needs.postgres_pool)
        sql_connect(buyer->task);
}

static void for_each_lock(Buyer *buyer, void (*call)(Lock *lock))
{
    for (int i = 0; call && i < buyer->sale->scenario->cart.most; i++)
        call(&buyer->lines[i].lock);
}

static void leave(Buyer *buyer, bool has_opened_locks)
{
    note_departure(buyer->sale, buyer->task);
    if (buyer->must_stay)
        holds_stay_until_closing(buyer);
    if (has_opened_locks)
        for_each_lock(buyer, buyer->sale->plan->lock->close);
}

static bool wants_more(const Buyer *buyer)
{
    return can_go_on(buyer) && !buyer->saw_no_stock && !buyer->must_stay;
}

void buyer_main(Task *task, void *context, int number)
{
    Sale *sale = context;
    const Scenario *scenario = sale->scenario;
    Buyer buyer = {sale,
                   task,
                   number,
                   .line_count = 1,
                   .lines = g_newa(CartLine, scenario->cart.most),
                   .items = g_newa(StockItem, scenario->cart.most)};
    begin(&buyer);
    steering_note_buyer(&buyer, true);
    connect_all(&buyer);
    if (sale->plan->lock->move) { /* Moving is slow, so its locks open where they will be needed. */
        buyer.request = request_number(scenario, number, 1);
        cart_fill(&buyer);
    }
    for_each_lock(&buyer, sale->plan->lock->open);
    world_await_start(task);
    for (int64_t n = 1; n <= scenario->purchases && wants_more(&buyer); n++) {
        buyer.request = request_number(scenario, number, n);
        cart_fill(&buyer);
        name_owner(&buyer, n);
        purchase(&buyer, (int)scenario->resends);
    }
    steering_note_buyer(&buyer, false);
    leave(&buyer, true);
}

void buyer_run_follow_up(Task *task, Sale *sale, const FollowUp *follow_up)
{
    const Scenario *scenario = sale->scenario;
    Buyer buyer = {sale,
                   task,
                   follow_up->buyer,
                   follow_up->number,
                   .request = follow_up->request,
                   .lines = g_newa(CartLine, scenario->cart.most),
                   .items = g_newa(StockItem, scenario->cart.most)};
    world_act_as(task, follow_up->buyer);
    begin(&buyer);
    steering_note_buyer(&buyer, true);
    bool needs_locks = !is_cancellation(&buyer) || scenario->restock == RESTOCK_LOCKED;
    if (is_cancellation(&buyer)) {
        cart_fill_with(&buyer, follow_up->shelf, follow_up->units);
    } else {
        cart_fill(&buyer);
        fault_set_add(&buyer.repeated_by, (size_t)follow_up->hazard);
    }
    if (needs_locks)
        for_each_lock(&buyer, sale->plan->lock->open);
    name_owner(&buyer, scenario->purchases + follow_up->number);
    if (is_cancellation(&buyer))
        return_order(&buyer, follow_up);
    else
        purchase(&buyer, follow_up->resends);
    steering_note_buyer(&buyer, false);
    leave(&buyer, needs_locks);
}
