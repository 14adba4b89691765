#include "study/hunt/openings.h"

#include <math.h>

/* Two are enough for a cycle, and for a choice between segments or between quantities. */
enum { CART = 2, PRODUCTS = CART + 1, SEGMENTS = 2, QUANTITIES = 2 };

Shape shape_of(const Scenario *scenario)
{
    return (Shape){scenario->products, scenario->segments, scenario->hosts,      scenario->resends,
                   scenario->cart,     scenario->quantity, scenario->popularity, scenario->unpaid};
}

void shape_apply(const Shape *shape, Scenario *scenario)
{
    scenario->products = shape->products;
    scenario->segments = shape->segments;
    scenario->hosts = shape->hosts;
    scenario->resends = shape->resends;
    scenario->cart = shape->cart;
    scenario->quantity = shape->quantity;
    scenario->popularity = shape->popularity;
    scenario->unpaid = shape->unpaid;
}

static bool some_are_paid(const Shape *shape)
{
    return shape->unpaid > 0 && shape->unpaid < 1;
}

bool shape_is_dealt(const Shape *shape)
{
    return shape->products > 1 || shape->quantity.least < shape->quantity.most ||
           some_are_paid(shape);
}

Shape shape_for_search(const Scenario *scenario)
{
    Shape shape = shape_of(scenario);
    shape.cart = (CountRange){MIN(shape.cart.least, CART), MIN(shape.cart.most, CART)};
    /* With one product to spare, two carts can share all their products or only some. */
    shape.products = MIN(shape.products, shape.cart.most + 1);
    shape.segments = MIN(shape.segments, SEGMENTS);
    shape.quantity.most = MIN(shape.quantity.most, shape.quantity.least + QUANTITIES - 1);
    if (scenario->client_timeout != FOREVER)
        shape.resends = 1;
    /* Even chances, so that a small seed makes each deal. */
    shape.popularity = 0;
    shape.unpaid = some_are_paid(&shape) ? 0.5 : shape.unpaid;
    return shape;
}

/* ---- Deals ---- */

static int64_t count_deals(const Shape *shape, int64_t requests)
{
    int64_t carts = 0, of_size = 1;
    for (int64_t size = 1; size <= shape->cart.most; size++) {
        of_size *=
            (shape->products - size + 1) * (shape->quantity.most - shape->quantity.least + 1);
        carts += size >= shape->cart.least ? of_size : 0;
    }
    return (int64_t)pow((double)carts * (1 + some_are_paid(shape)), (double)requests);
}

/* Each is a number with a digit for each choice. */
typedef struct {
    size_t as_drawn;
    size_t as_seen; /* in the order of locking, and with products numbered as they first appear */
} Deal;

static void add_digit(size_t *number, int digit)
{
    *number = *number * (PRODUCTS + 1) * QUANTITIES + (size_t)digit;
}

static Deal deal_of(const Scenario *small, int64_t seed, int64_t requests)
{
    Deal deal = {0};
    int names[PRODUCTS] = {0}, named = 0, least = (int)small->quantity.least;
    /* Only a stock script can tell one product from another. */
    for (; small->update == UPDATE_OWN && named < PRODUCTS; named++)
        names[named] = named + 1;
    for (int64_t request = 1; request <= requests; request++) {
        CartItem items[CART];
        int count = cart_draw(small, NULL, seed, request, items);
        for (const CartItem *item = items; item < items + count; item++)
            add_digit(&deal.as_drawn, (item->product + 1) * QUANTITIES + item->units - least);
        cart_put_in_lock_order(small, items, count);
        for (const CartItem *item = items; item < items + count; item++) {
            names[item->product] = names[item->product] ? names[item->product] : ++named;
            add_digit(&deal.as_seen, names[item->product] * QUANTITIES + item->units - least);
        }
        add_digit(&deal.as_drawn, request_is_unpaid(small, seed, request));
        add_digit(&deal.as_seen, request_is_unpaid(small, seed, request));
    }
    return deal;
}

/* The first seed that makes each deal. It counts the deals, so it misses none. */
static GArray *seeds_for(const Scenario *scenario, const Shape *shape, int64_t requests)
{
    GArray *seeds = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (!shape_is_dealt(shape))
        return g_array_append_val(seeds, scenario->seed);
    Scenario small = *scenario;
    shape_apply(shape, &small);
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int64_t seed = 1, all = count_deals(shape, requests); g_hash_table_size(drawn) < all;
         seed++) {
        Deal deal = deal_of(&small, seed, requests);
        g_hash_table_add(drawn, GSIZE_TO_POINTER(deal.as_drawn));
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(deal.as_seen)))
            g_array_append_val(seeds, seed);
    }
    return seeds;
}

/* ---- Stocks ---- */

/*
 * Enough for one order, for one with a unit left over, and for two. Of two segments, the second
 * has too little for an order, or each has enough for one, or for two.
 */
static bool is_worth_trying(const Shape *shape, int64_t stock)
{
    for (int64_t units = shape->quantity.least; units <= shape->quantity.most; units++)
        if (stock == 2 * units ||
            (shape->segments == 1 ? stock == units || stock == units + 1
                                  : stock == 2 * units - 1 || stock == 4 * units))
            return true;
    return false;
}

static void add_stocks(const Scenario *scenario, Shape shape, const GArray *seeds, GArray *openings)
{
    int64_t most = 0;
    for (int segment = 0; segment < shape.segments; segment++)
        most += shelf_first_stock(scenario, segment);
    /* One buyer's order may hold the other up until it sends its request again. */
    int64_t orders = scenario->client_timeout == FOREVER ? 2 : 3;
    most = MIN(most, orders * shape.segments * shape.quantity.most);
    for (int64_t stock = 0; stock <= most; stock++)
        for (guint i = 0; i < seeds->len && (stock == most || is_worth_trying(&shape, stock)); i++)
            g_array_append_val(openings,
                               ((Opening){stock, g_array_index(seeds, int64_t, i), shape}));
}

void openings_list(const Scenario *scenario, int64_t requests, bool hosts_matter, GArray *openings)
{
    Shape shape = shape_for_search(scenario);
    g_autoptr(GArray) seeds = seeds_for(scenario, &shape, requests);
    /* A few buyers are dealt to different segments and hosts, where two of a crowd would meet. */
    bool share_segment =
        shape.segments > 1 && scenario->buyers * scenario->purchases > scenario->segments;
    bool share_host = hosts_matter && shape.hosts > 1 && scenario->buyers > shape.hosts;
    for (int one_host = 0; one_host <= share_host; one_host++) {
        for (int one_segment = 0; one_segment <= share_segment; one_segment++) {
            Shape variant = shape;
            variant.hosts = one_host ? 1 : shape.hosts;
            variant.segments = one_segment ? 1 : shape.segments;
            add_stocks(scenario, variant, seeds, openings);
        }
    }
}
