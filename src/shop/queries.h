/* The shop file's `reset`, `stock` and `orders`, asked before a sale and after it. */
#pragma once

#include "scenario/scenario.h"
#include "shop/books.h"
#include "shop/shop.h"

/* Starts the instances that are down, resets the stock, and checks it. */
bool shop_restock(Shop *shop, const Scenario *scenario, GError **error);

/* Reads the final stock and the shop's count. If they do not balance, it lets them settle. */
bool shop_read_books(Shop *shop, const Scenario *scenario, ShopBooks *books, GError **error);
