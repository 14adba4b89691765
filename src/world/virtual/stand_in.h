/*
 * A stand-in polls for a buyer who has yet to start. Most buyers of a flash sale only wait and go
 * home, so most never start.
 *
 * It is the buyer's fiber, but it never runs on its stack: the scheduler takes each step for it.
 * It takes the steps of the buyer's own loop at the same moments: poll, look at the stock, sleep.
 * A poll that could win, or that would be the last, is left to the buyer, who starts just then.
 */
#pragma once

#include "world/virtual/simulator.h"

/* A buyer has come. It gets a stand-in if this sale can have them. */
void stand_in_begin(Simulator *sim, Fiber *fiber);

/* Two of its steps, for crowd.c. Its poll lands now. */
void stand_in_note_refusal(Simulator *sim, Fiber *fiber);
void stand_in_park(Fiber *fiber);

typedef enum { STAND_IN_WAITS, STAND_IN_HANDS_OVER, STAND_IN_LEAVES } StandInAnswer;

/* The stand-in's fiber is ready. Takes its next step. */
StandInAnswer stand_in_step(Simulator *sim, Fiber *fiber);
