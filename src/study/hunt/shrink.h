/* From a sale that fails to the smallest and roundest one that still fails in the same way. */
#pragma once

#include "study/hunt/walker.h"

#define STURDY_MARGIN (40 * MILLISECOND)

/* How long to look for a sale that needs no luck. */
typedef enum { SHRINK_BRIEFLY, SHRINK_FULLY } ShrinkEffort;

/* True if the sale then fails with any one of its times off by the margin. */
bool shrink(Runner *runner, Case *sale);

/*
 * The same for a schedule, with its verdict. The sale keeps the schedule, borrowed, only if no sale
 * with times near the schedule's fails without it.
 */
bool shrink_schedule(Runner *runner, const Transcript *transcript, Verdict verdict,
                     ShrinkEffort effort, Case *sale);
