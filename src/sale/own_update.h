/* --update-script: the user's buy.lua, in place of the read and the write. */
#pragma once

#include "sale/state.h"

void own_update_open(Sale *sale);
void own_update_close(Sale *sale);

/* The buyer was turned away while the stock was too low. */
void own_update_note_sold_out(const Buyer *buyer);

/* Runs it once for the whole cart, and sets the stocks that it left. */
Ending own_update_run(Buyer *buyer);
