/* What a sale in a shop came to: the checker's account of its lock, and the verdict of its books.
 */
#pragma once

#include "result/story.h"
#include "shop/faults.h"

/* All that was seen. */
typedef struct {
    const ShopFile *file;
    const Scenario *scenario;
    ShopBooks books;
    Answers answers;
    LockWatch watch;
    ShopFaults faults;
    Micros began; /* on the monotonic clock */
    Micros epoch; /* the same moment, on the Redis server's */
    Micros duration, last_order;
    bool is_stuck, is_cut_short, stock_unknown;
    bool is_miscounted; /* `ordered` seems wrong, so the books say nothing */
} SaleRecord;

Story *account_story(SaleRecord *record);

/* Why the sale shows nothing, as a sentence with no capital or full stop; or NULL. */
char *account_why_untested(const SaleRecord *record, const Story *story);

/* The same, if nothing counts as an order, or if refusals seem to count as orders. */
char *account_why_miscounted(const SaleRecord *record);

/* The report's `shop`: the answers by status, their latency, and the lock's hold times. */
cJSON *account_figures(const SaleRecord *record, const Story *story);
