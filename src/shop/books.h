/* A shop's books: what its buyers were told, against what it has left. */
#pragma once

#include "result/outcome.h"
#include "scenario/cart.h"
#include "shop/answers.h"

#define NOT_COUNTED INT64_MIN

typedef struct {
    int64_t units[RESULT_COUNT];
    int64_t repeated_units;       /* in repeats that may have been taken as orders of their own */
    int64_t least_repeated_order; /* the units of the smallest that was sent twice; or 0 */
    int64_t final_stock;
} ProductBooks;

typedef struct {
    int64_t stock;    /* of each product, at the start */
    int64_t quantity; /* of every purchase; 0 if they differ */
    int64_t demand;   /* the units that the crowd came for */
    ProductBooks *products;
    int64_t product_count;

    int64_t purchases[RESULT_COUNT];
    int64_t repeats;        /* those counted in repeated_units */
    bool has_repeats;       /* some request was sent twice */
    int64_t still_running;  /* requests that we left, and that the service may be at work on */
    int64_t counted_orders; /* by the shop itself, during the sale; or NOT_COUNTED */
} ShopBooks;

/* One request, with its repeats. */
typedef struct {
    int64_t number;
    CartItem item;
    PurchaseResult result;       /* the best known so far */
    int sent, open, not_refused; /* counts of the request and its repeats */
} Purchase;

/* For a purchase that has no request left open. */
void books_add(ShopBooks *books, const Purchase *purchase);

/* What is wrong, by the kindest reading of the unknown orders. It is all zeros if they balance. */
typedef struct {
    int64_t oversold, drift; /* in units */
    int64_t repeat_orders;
    int64_t miscount; /* the shop's own count, less the nearest that the answers allow */
} Imbalance;

Imbalance books_balance(const ShopBooks *books);

static inline bool is_imbalanced(Imbalance found)
{
    return found.oversold || found.drift || found.repeat_orders || found.miscount;
}

/* All that is wrong is that confirmed orders are not written, as if they waited in a queue. */
static inline bool only_lags(Imbalance found)
{
    return !found.oversold && !found.repeat_orders && found.miscount <= 0 &&
           (found.drift > 0 || found.miscount < 0);
}

/* By the answers so far, some product may have too little left for a purchase of `units`. */
bool books_may_be_sold_out(const ShopBooks *books, int64_t units);

/* Some product ran that low, and more of it was asked for. */
bool books_show_last_item_race(const ShopBooks *books, int64_t units);

/* Some order was sent twice, and enough of its product was left for a second one. */
bool books_show_tested_repeat(const ShopBooks *books);

/* Of all products together. */
int64_t books_first_stock(const ShopBooks *books);
int64_t books_final_stock(const ShopBooks *books);
int64_t books_units_taken(const ShopBooks *books);

/* Sets the totals that come from the books. */
void books_fill_totals(const ShopBooks *books, Outcome *outcome);

/* How they stand, and what is wrong with them, as a sentence with no capital or full stop. */
char *books_explain(const ShopBooks *books);
