/* What is on sale, and what each request asks for. */
#pragma once

#include "scenario/scenario.h"

/*
 * A shelf is one stock with its lock: a product, or one of its segments. Products, segments and
 * shelves all count from 0 here. People are shown products and segments from 1.
 */
static inline int shelf_count(const Scenario *scenario)
{
    return (int)(scenario->products * scenario->segments);
}

static inline int shelf_of(const Scenario *scenario, int product, int segment)
{
    return product * (int)scenario->segments + segment;
}

int64_t shelf_first_stock(const Scenario *scenario, int shelf);

/* For the names of its keys: ":3" or ":3.2"; nothing if it is the only one. */
Label shelf_suffix(const Scenario *scenario, int shelf);

/* "product 3", "segment 2" or "product 3, segment 2" */
Label shelf_name(const Scenario *scenario, int shelf);

/* Whether any request may be sent twice, or any cancellation. */
bool scenario_has_repeats(const Scenario *scenario);

/* Whether each purchase is one request for one unit of the only product, and stays sold. */
bool scenario_is_plain(const Scenario *scenario);

/* Requests count from 1, and a repeat keeps the number. */
static inline int64_t request_number(const Scenario *scenario, int buyer, int64_t purchase)
{
    return (purchase - 1) * scenario->buyers + buyer;
}

typedef struct {
    int product, units;
} CartItem;

/* For cart_draw: each product's share and those before it. NULL if all are equally popular. */
double *popularity_table(const Scenario *scenario);

/* Fills in up to cart.most items, as picked, and returns how many. The seed and request decide. */
int cart_draw(const Scenario *scenario, const double *popularity, int64_t seed, int64_t request,
              CartItem *items);
void cart_put_in_lock_order(const Scenario *scenario, CartItem *items, int count);

/* Whether the order for this request will be cancelled. */
bool request_is_unpaid(const Scenario *scenario, int64_t seed, int64_t request);
