/* What explain.c shares with lapse.c and cause.c. */
#pragma once

#include "history/explain.h"

#define MS(duration) duration_words(duration).text
#define COUNT(number) count_text(number).text

/* The longest strike of this kind on the hold, or NULL. */
const Injection *injection_on(const Ledger *ledger, int32_t hold, FaultKind kind);

const Hold *first_hold(const Ledger *ledger, bool (*test)(const Hold *));
bool left_no_order(const Hold *hold);

/* "hold 3 crashed at 700 ms", as a new string. */
char *how_abandoned(const Ledger *ledger, int32_t hold);
