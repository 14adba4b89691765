/* One sale in a shop: the reset, the crowd and its faults, and then the books. */
#pragma once

#include "result/story.h"
#include "shop/shop.h"

typedef struct {
    Story *story;
    cJSON *figures;
    char *cut_short; /* why it ended early, or NULL */
    char *untested;  /* why it shows nothing, or NULL */
} ShopSale;

void shop_sale_clear(ShopSale *sale);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShopSale, shop_sale_clear)

/* False only if the sale never opened. `sale` starts out as zeros. */
bool shop_sell(Shop *shop, const Scenario *scenario, ShopSale *sale, GError **error);

/* The same. But a race that no fault can force shows only by chance, so a safe sale is repeated. */
bool shop_race(Shop *shop, const Scenario *scenario, ShopSale *sale, GError **error);
