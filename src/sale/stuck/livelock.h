/*
 * Notices that buyers keep asking for the lock, and that none gets in though none is inside. A
 * lease that is shorter than a round trip can do that: each grant lapses before its buyer hears of
 * it.
 */
#pragma once

#include "sale/state.h"

typedef struct {
    unsigned rounds;  /* of failed attempts, at the last look */
    unsigned entries; /* at the last look */
    Micros since; /* the first look that found nobody inside after that many entries, or NEVER */
} LivelockWatch;

#define LIVELOCK_WATCH_START ((LivelockWatch){.since = NEVER})

/* For a buyer. It wakes the supervisor now and then, so that a sale needs no timer for this. */
void livelock_count_failed_attempt(Sale *sale);

/* For the supervisor. It cannot prove that no grant would ever come, so the sale has no answer. */
bool livelock_look(LivelockWatch *watch, const Sale *sale);
