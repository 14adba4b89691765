/* All that was seen of one sale in a shop. */
#pragma once

#include "shop/faults.h"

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

static inline bool was_struck(const SaleRecord *record, int64_t hold)
{
    list_each(const Strike, strike, record->faults.strikes)
        if (strike->hold == hold)
            return true;
    return false;
}

/* A new string, with no secret in it. */
static inline char *printable_key(const SaleRecord *record, const char *key)
{
    enum { LONGEST_KEY = 1000 };
    return secrets_quote(record->file->secrets, key, LONGEST_KEY);
}
