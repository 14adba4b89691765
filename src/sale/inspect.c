#include "sale/inspect.h"

#include "sale/supervisor.h"

BuyerView sale_buyer_view(const Sale *sale, int number)
{
    const Buyer *buyer = sale->first_buyers[number - 1];
    if (!buyer || !buyer->lines->hold)
        return (BuyerView){.is_present = buyer != NULL, .stock_read = NO_FIGURE};
    const CartLine *line = buyer->lines;
    return (BuyerView){
        .is_present = true,
        .believes = line->release == RELEASE_NONE,
        .token = line->lock.token,
        .stock_read = line->has_read ? line->item->read : NO_FIGURE,
    };
}

int64_t sale_catch_up(Sale *sale)
{
    supervisor_feed_checker(sale);
    return checker_standing_orders(sale->checker);
}
