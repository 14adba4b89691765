/* --update-script: the user's buy.lua, in place of the read and the write. */
#pragma once

#include "sale/state.h"

void own_update_open(Sale *sale);
void own_update_close(Sale *sale);

/* Runs it once for the whole cart, and sets the stocks that it left. */
Ending own_update_run(Buyer *buyer);
