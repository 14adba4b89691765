/* What a shop adds to a report: its figures, and notes on what the sales do not show. */
#pragma once

#include "result/report.h"
#include "shop/record.h"
#include "shop/shop.h"

/* Of one sale: the answers by status, their latency, and the lock's hold times. */
cJSON *shop_figures(const SaleRecord *record, const Story *story);

/* The report's `shop`. It takes the figures, which may be NULL. */
cJSON *shop_describe(const ShopFile *file, cJSON *figures);

void note_answers(const cJSON *figures, GPtrArray *notes);

/* The sales are safe, but some of their orders are unknown. */
bool rests_on_unknown(const Summary *summary);
void note_limits(const Shop *shop, bool has_failover, bool has_unknown);
