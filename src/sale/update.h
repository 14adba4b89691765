/* The ways to turn a reading of the stock into an order. Each is one line of somebody's shop. */
#pragma once

#include "sale/state.h"

/* ENDING_UNFINISHED if the buyer died, or the sale was stopped. */
Ending update_stock(Buyer *buyer);
