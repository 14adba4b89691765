/* One sale in a shop: the reset, the crowd and its faults, and then the books. */
#pragma once

#include "result/story.h"
#include "scenario/scenario.h"
#include "shop/shop.h"

typedef struct {
    Story *story;
    cJSON *figures;
    char *cut_short;  /* why it ended early, or NULL */
    char *untested;   /* why it shows nothing, or NULL */
    bool is_bad_luck; /* another sale can make up for `untested` */
    bool has_missed;  /* a fault came too late for its hold */
} ShopSale;

void shop_sale_clear(ShopSale *sale);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShopSale, shop_sale_clear)

/* False only if it never opened. `sale` starts out as zeros. `tries` have missed before it. */
bool shop_sell(Shop *shop, const Scenario *scenario, int tries, ShopSale *sale, GError **error);
