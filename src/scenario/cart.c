#include "scenario/cart.h"

#include <math.h>

int64_t shelf_first_stock(const Scenario *scenario, int shelf)
{
    int64_t segments = scenario->segments;
    return scenario->stock / segments + (shelf % segments < scenario->stock % segments);
}

Label shelf_suffix(const Scenario *scenario, int shelf)
{
    int segments = (int)scenario->segments;
    if (segments > 1)
        return label_printf(":%d.%d", shelf / segments + 1, shelf % segments + 1);
    return scenario->products > 1 ? label_printf(":%d", shelf + 1) : (Label){""};
}

Label shelf_name(const Scenario *scenario, int shelf)
{
    int segments = (int)scenario->segments;
    if (segments > 1 && scenario->products > 1)
        return label_printf("product %d, segment %d", shelf / segments + 1, shelf % segments + 1);
    return label_printf(segments > 1 ? "segment %d" : "product %d", shelf + 1);
}

bool scenario_has_repeats(const Scenario *scenario)
{
    return scenario->client_timeout != FOREVER || scenario_has_fault(scenario, FAULT_REPEAT);
}

bool scenario_is_plain(const Scenario *scenario)
{
    return shelf_count(scenario) == 1 && scenario->quantity.most == 1 && scenario->unpaid == 0 &&
           scenario->dedupe == DEDUPE_NONE && scenario->update != UPDATE_OWN &&
           !scenario_has_repeats(scenario);
}

double *popularity_table(const Scenario *scenario)
{
    if (scenario->popularity == 0)
        return NULL;
    double *table = g_new(double, scenario->products), sum = 0;
    for (int product = 0; product < scenario->products; product++)
        table[product] = sum += pow(product + 1, -scenario->popularity);
    return table;
}

static int draw_product(int products, const double *popularity, Random *random)
{
    if (!popularity)
        return (int)random_below(random, products);
    double point = random_fraction(random) * popularity[products - 1];
    int low = 0, high = products - 1;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (popularity[middle] <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int draw_count(CountRange range, Random *random)
{
    return (int)(range.least + random_below(random, range.most - range.least + 1));
}

static bool has_product(const CartItem *items, int count, int product)
{
    while (count-- > 0)
        if (items[count].product == product)
            return true;
    return false;
}

int cart_draw(const Scenario *scenario, const double *popularity, int64_t seed, int64_t request,
              CartItem *items)
{
    /* Under a steep skew, most draws give what the cart has. After these, it takes the next. */
    enum { MOST_DRAWS = 100 };
    Random random = random_stream((uint64_t)seed, RANDOM_CART, (uint64_t)request);
    int count = draw_count(scenario->cart, &random), products = (int)scenario->products;
    for (int i = 0; i < count; i++) {
        int product = draw_product(products, popularity, &random);
        for (int draws = 1; has_product(items, i, product); draws++)
            product = draws < MOST_DRAWS ? draw_product(products, popularity, &random)
                                         : (product + 1) % products;
        items[i] = (CartItem){product, draw_count(scenario->quantity, &random)};
    }
    return count;
}

static int by_product(const void *first, const void *second)
{
    return ((const CartItem *)first)->product - ((const CartItem *)second)->product;
}

void cart_put_in_lock_order(const Scenario *scenario, CartItem *items, int count)
{
    if (scenario->lock_order == LOCK_ORDER_SORTED)
        qsort(items, (size_t)count, sizeof *items, by_product);
}

bool request_is_unpaid(const Scenario *scenario, int64_t seed, int64_t request)
{
    Random random = random_stream((uint64_t)seed, RANDOM_UNPAID, (uint64_t)request);
    return random_fraction(&random) < scenario->unpaid;
}
