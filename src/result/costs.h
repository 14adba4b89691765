/* What a lock costs a sale. */
#pragma once

#include "result/tally.h"

/* Whether every sale sold all its stock. Only then is the last order's time a sell-out time. */
static inline bool summary_sold_out(const Summary *summary)
{
    return summary->spreads[TOTAL_UNSOLD].max == 0 && summary->spreads[TOTAL_FINAL_STOCK].max <= 0;
}
