#include "sale/cart.h"

static void point_at(CartLine *line, int shelf)
{
    line->item->shelf = shelf;
    line->shelf = &line->buyer->sale->shelves[shelf];
    line->lock.shared = &line->shelf->lock;
    line->is_short = false;
    line->hold = 0;
}

void cart_fill_with(Buyer *buyer, int shelf, int units)
{
    buyer->line_count = 1;
    buyer->items->units = units;
    point_at(buyer->lines, shelf);
}

void cart_fill(Buyer *buyer)
{
    const Sale *sale = buyer->sale;
    const Scenario *scenario = sale->scenario;
    if (sale->is_plain) {
        cart_fill_with(buyer, 0, 1);
        return;
    }
    CartItem wanted[MOST_CART_ITEMS];
    buyer->line_count = cart_draw(scenario, sale->popularity, sale->seed, buyer->request, wanted);
    cart_put_in_lock_order(scenario, wanted, buyer->line_count);
    /* Requests are dealt across the segments, so a repeat starts where the first sending did. */
    int segment = (int)((buyer->request - 1) % scenario->segments);
    for (int i = 0; i < buyer->line_count; i++) {
        buyer->items[i].units = wanted[i].units;
        buyer->lines[i].segments_left = (int)scenario->segments - 1;
        buyer->lines[i].units_seen = 0;
        point_at(&buyer->lines[i], shelf_of(scenario, wanted[i].product, segment));
    }
}

bool cart_sees_too_little(CartLine *line)
{
    StockItem *item = line->item;
    line->is_short = store_look(&line->buyer->sale->store, line->lock.task, item->shelf,
                                &item->read) == STORE_DONE &&
                     item->read < item->units;
    return line->is_short;
}

/* A write that found too little does not say how little. */
static int units_left_in_short(const CartLine *line)
{
    const StockItem *item = line->item;
    int64_t left = line->buyer->sale->scenario->update == UPDATE_OWN ? item->left : item->read;
    return left > 0 && left < item->units ? (int)left : 0;
}

/* No later purchase can succeed either if the smallest quantity of the only product is sold out. */
static void give_up_sold_out(Buyer *buyer, const CartLine *line)
{
    const Scenario *scenario = buyer->sale->scenario;
    buyer->is_settled = buyer->met_stock = true;
    if (scenario->segments > 1 && line->units_seen >= line->item->units && !buyer->follow_up)
        line->shelf->units_split += line->item->units;
    buyer->saw_no_stock = scenario->products == 1 && line->item->units == scenario->quantity.least;
}

bool cart_try_other_segments(Buyer *buyer)
{
    int segments = (int)buyer->sale->scenario->segments;
    bool has_moved = false;
    FOR_EACH_LINE(line, buyer) {
        if (segments > 1 && line->is_short)
            line->units_seen += units_left_in_short(line);
        if (line->is_short && line->segments_left == 0) {
            give_up_sold_out(buyer, line);
            return false;
        }
        has_moved |= line->is_short;
    }
    if (!has_moved || !can_go_on(buyer) || buyer->must_stay)
        return false;
    FOR_EACH_LINE(line, buyer) {
        int shelf = line->item->shelf, segment = shelf % segments;
        line->segments_left -= line->is_short;
        point_at(line, shelf - segment + (segment + line->is_short) % segments);
    }
    return true;
}
