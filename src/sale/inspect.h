/* What the buyers of a steered sale know, for a chooser that shows it to a person. */
#pragma once

#include "sale/sale.h"

typedef struct {
    bool is_present;
    bool believes; /* that it has the lock */
    int64_t token;
    int64_t stock_read; /* or NO_FIGURE */
} BuyerView;

/* While the chooser is asked. `number` is from 1 to DIGEST_BUYERS. */
BuyerView sale_buyer_view(const Sale *sale, int number);

/* Hands the checker and the trace's reader all that has happened. Returns the orders so far. */
int64_t sale_catch_up(Sale *sale);
