/* The virtual world: coroutines on one thread, a clock that jumps, and a model of Redis. */
#pragma once

#include "world/world.h"

/* Parking skips the polls that could only be refused. Tests hold it against the other two. */
typedef enum { POLLS_PARKED, POLLS_WITHOUT_STAND_INS, POLLS_LITERAL } Polls;

/* For one thread at a time. */
World *virtual_world_new(const WorldNeeds *needs, Polls polls);

/* Between sales, makes it fit a plan with other buyers and faults, on the same servers. */
void virtual_world_refit(World *world, const WorldNeeds *needs);
