/* One purchase: get the locks, read the stock, update it, release. */
#pragma once

#include "sale/state.h"

/* The buyer's cart is filled. */
void purchase(Buyer *buyer, int resends);
