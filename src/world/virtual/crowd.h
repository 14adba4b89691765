/*
 * Until the next event of anybody else, the sale stands still. So what one stand-in has just done,
 * those behind it would do too. They do it here together, with no event for each.
 */
#pragma once

#include "world/virtual/simulator.h"

/* A stand-in's first poll was refused, and it is parked. Parks those who come after it. */
void crowd_park_newcomers(Simulator *sim);

/* A stand-in has left. If it saw no stock, so do the parked ones whose polls come next. */
void crowd_send_home(Simulator *sim);
