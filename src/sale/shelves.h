/* Setting up each shelf's stock and lock, and reading what is left of the stock. */
#pragma once

#include "sale/state.h"

void shelves_open(Sale *sale);
void shelves_count_stock(Sale *sale);
void shelves_close(Sale *sale);
