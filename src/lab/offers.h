/* The search's decisions and moves, in a player's words. */
#pragma once

#include "study/hunt/walker.h"

/* One thing that the player may do. */
typedef struct {
    Decision decision;
    int buyer;   /* or 0 */
    Micros wait; /* the time that passes first */
    Label words;
} Offer;

Offer offer_for(const PathEnd *end, Decision decision);

/* What a buyer is doing: "is working". */
const char *doing_of(const PathEnd *end, int buyer, bool is_present);
