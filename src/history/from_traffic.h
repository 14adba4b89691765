/* Tells the checker of the holds that were seen in a server's traffic. */
#pragma once

#include "result/story.h"
#include "traffic/traffic.h"

/*
 * `holds` is of TrafficHold, in the order of their grants; the first becomes hold 1. One that is
 * still open is stuck. Times count from `epoch`. The buyers' addresses are added to `clients`.
 * `injections` has the faults that struck them, or is NULL.
 */
Story *story_of_holds(const GArray *holds, const GArray *injections, Micros epoch, Micros duration,
                      GPtrArray *clients);

/* The story's number for the traffic's hold of this number; 0 if it is not among them. */
int32_t story_number(const GArray *holds, int64_t number);

/* Fit to print, with its database unless that is 0. It is interned. */
const char *story_key_name(const TrafficHold *hold);
