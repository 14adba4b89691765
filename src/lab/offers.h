/* The search's decisions and moves, in a player's words. */
#pragma once

#include "study/hunt/walker.h"

/* One thing that the player may do. */
typedef struct {
    Decision decision;
    int buyer;   /* or 0 */
    Micros wait; /* the time that passes first */
    Label words;
    bool is_late; /* the same move is also offered sooner */
} Offer;

/* `index` is among the end's options. */
Offer offer_for(const PathEnd *end, guint index);

/* What a buyer is doing: "is working". */
const char *doing_of(const PathEnd *end, int buyer, bool is_present);
