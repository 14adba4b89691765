/* What a stand-in does to the sale, in the place of a buyer's own loop in acquire.c. */
#pragma once

#include "sale/state.h"

/* NULL if this sale's buyers do more than poll before their first grant. */
const StandIns *stand_ins_for(Sale *sale);
