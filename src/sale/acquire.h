/* Getting a cart's locks, one after another: by polling, or by waiting in the lock's own line. */
#pragma once

#include "sale/state.h"

/* False if the buyer is to go no further; it may then hold some of the locks. */
bool acquire_all(Buyer *buyer);
