/* --update-script: the user's buy.lua, in place of the read and the write. */
#pragma once

#include "sale/state.h"

/* Runs it for the cart's one line, and sets the stock that it left. */
Ending own_update_run(CartLine *line);
