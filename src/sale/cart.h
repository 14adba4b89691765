/* Which shelves a buyer's cart takes its units from. */
#pragma once

#include "sale/state.h"

void cart_fill(Buyer *buyer);
void cart_fill_with(Buyer *buyer, int shelf, int units);
bool cart_sees_too_little(CartLine *line);
bool cart_try_other_segments(Buyer *buyer);
