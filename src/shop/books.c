#include "shop/books.h"

void books_add(ShopBooks *books, const Purchase *purchase)
{
    ProductBooks *product = &books->products[purchase->item.product];
    int64_t units = purchase->item.units, repeats = MAX(purchase->not_refused - 1, 0);
    product->units[purchase->result] += units;
    product->repeated_units += repeats * units;
    books->purchases[purchase->result]++;
    books->repeats += repeats;
    books->has_repeats |= purchase->sent > 1;
    if (purchase->sent > 1 && purchase->result == RESULT_ORDERED &&
        (!product->least_repeated_order || units < product->least_repeated_order))
        product->least_repeated_order = units;
}

int64_t books_first_stock(const ShopBooks *books)
{
    return books->stock * books->product_count;
}

int64_t books_final_stock(const ShopBooks *books)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < books->product_count; i++)
        sum += books->products[i].final_stock;
    return sum;
}

int64_t books_units_taken(const ShopBooks *books)
{
    return books_first_stock(books) - books_final_stock(books);
}

bool books_may_be_sold_out(const ShopBooks *books, int64_t units)
{
    for (int64_t i = 0; i < books->product_count; i++) {
        const int64_t *sold = books->products[i].units;
        if (books->stock - sold[RESULT_ORDERED] - sold[RESULT_UNKNOWN] < units)
            return true;
    }
    return false;
}

bool books_show_last_item_race(const ShopBooks *books, int64_t units)
{
    /* A buyer who was refused and came back asked twice, but wanted only one purchase. */
    if (books->quantity && books->demand <= books->stock)
        return false;
    for (int64_t i = 0; i < books->product_count; i++) {
        const ProductBooks *product = &books->products[i];
        const int64_t *asked = product->units;
        if (product->final_stock < units &&
            asked[RESULT_ORDERED] + asked[RESULT_UNKNOWN] + asked[RESULT_REFUSED] > books->stock)
            return true;
    }
    return false;
}

bool books_show_tested_repeat(const ShopBooks *books)
{
    for (int64_t i = 0; i < books->product_count; i++) {
        const ProductBooks *product = &books->products[i];
        if (product->least_repeated_order && product->final_stock >= product->least_repeated_order)
            return true;
    }
    return false;
}

/* The units sold, if as many unknown orders were placed as best explains the stock. */
static int64_t kindest_reading(const ShopBooks *books, const ProductBooks *product)
{
    int64_t sure = product->units[RESULT_ORDERED], taken = books->stock - product->final_stock;
    int64_t more = CLAMP(taken - sure, 0, product->units[RESULT_UNKNOWN]);
    return sure + more - more % MAX(books->quantity, 1);
}

/* The shop's own count settles the unknown orders, but for those that it may still be placing. */
static void check_count(const ShopBooks *books, Imbalance *found)
{
    int64_t counted = books->counted_orders, least = books->purchases[RESULT_ORDERED];
    int64_t excess = counted - CLAMP(counted, least, least + books->purchases[RESULT_UNKNOWN]);
    int64_t repeats = CLAMP(excess, 0, books->repeats);
    found->repeat_orders = MAX(found->repeat_orders, repeats);
    found->miscount = excess - repeats;

    int64_t units = counted * MAX(books->quantity, 1);
    found->oversold = MAX(found->oversold, units - books_first_stock(books));
    int64_t drift = units - books_units_taken(books);
    if (books->quantity && !found->drift && ABS(drift) > books->still_running * books->quantity)
        found->drift = drift;
}

Imbalance books_balance(const ShopBooks *books)
{
    Imbalance found = {0};
    int64_t gained = 0, leaked = 0, repeated = 0;
    for (int64_t i = 0; i < books->product_count; i++) {
        const ProductBooks *product = &books->products[i];
        int64_t sold = kindest_reading(books, product), taken = books->stock - product->final_stock;
        int64_t again = CLAMP(taken - sold, 0, product->repeated_units);
        repeated += again;
        sold += again;
        found.oversold += MAX(sold - books->stock, 0);
        *(sold > taken ? &gained : &leaked) += ABS(sold - taken);
    }
    /* One product's error never cancels another's. */
    found.drift = gained ? gained + leaked : -leaked;
    int64_t quantity = MAX(books->quantity, 1);
    found.repeat_orders = MIN((repeated + quantity - 1) / quantity, books->repeats);
    if (books->counted_orders != NOT_COUNTED)
        check_count(books, &found);
    return found;
}

void books_fill_totals(const ShopBooks *books, Outcome *outcome)
{
    int64_t *totals = outcome->values, sold = 0, confirmed = 0;
    totals[TOTAL_ORDERS] = books->purchases[RESULT_ORDERED];
    totals[TOTAL_UNKNOWN_ORDERS] = books->purchases[RESULT_UNKNOWN];
    for (int64_t i = 0; i < books->product_count; i++) {
        confirmed += books->products[i].units[RESULT_ORDERED];
        sold += kindest_reading(books, &books->products[i]);
    }
    totals[TOTAL_UNITS_SOLD] = confirmed;
    if (outcome->stock_unknown) {
        totals[TOTAL_OVERSOLD] = MAX(confirmed - books_first_stock(books), 0);
        return;
    }
    Imbalance found = books_balance(books);
    totals[TOTAL_FINAL_STOCK] = books_final_stock(books);
    totals[TOTAL_OVERSOLD] = found.oversold;
    totals[TOTAL_REPEAT_ORDERS] = found.repeat_orders;
    totals[TOTAL_STOCK_DRIFT] = found.drift;
    totals[TOTAL_UNSOLD] = MAX(MIN(books_first_stock(books), books->demand) - sold, 0);
}

static void append_troubles(GString *text, Imbalance found)
{
    const char *joint = ": ";
    const struct {
        int64_t count;
        const char *noun, *fate;
    } troubles[] = {
        {found.oversold, "unit", "oversold"},
        {found.repeat_orders, "repeated request", "ordered twice"},
        {found.drift, "unit", "sold but not taken from the stock"},
        {-found.drift, "unit", "taken from the stock with no order"},
        {found.miscount, "order", "recorded but not confirmed"},
        {-found.miscount, "order", "confirmed but not recorded"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
        int64_t count = troubles[i].count;
        if (count <= 0)
            continue;
        g_string_append_printf(text, "%s%s %s %s", joint, counted(count, troubles[i].noun).text,
                               count == 1 ? "was" : "were", troubles[i].fate);
        joint = ", and ";
    }
}

char *books_explain(const ShopBooks *books)
{
    int64_t orders = books->purchases[RESULT_ORDERED], unknown = books->purchases[RESULT_UNKNOWN];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the shop confirmed %s", counted(orders, "order").text);
    if (unknown)
        g_string_append_printf(text, " (%s more unknown)", COUNT(unknown));
    if (books->counted_orders != NOT_COUNTED && books->counted_orders != orders)
        g_string_append_printf(text, " and recorded %s", COUNT(books->counted_orders));
    g_string_append_printf(text, ", and its stock went from %s to %s",
                           COUNT(books_first_stock(books)), COUNT(books_final_stock(books)));
    Imbalance found = books_balance(books);
    if (is_imbalanced(found))
        append_troubles(text, found);
    else
        g_string_append(text, ", so the stock is right");
    return g_string_free(text, FALSE);
}
