/* Holds that a listener keeps, as a list of TrafficHold that owns their keys. */
#pragma once

#include "base/list.h"
#include "traffic/traffic.h"

GArray *hold_list_new(void);
void hold_list_add(GArray *holds, const TrafficHold *hold);

/* Into the order of their grants. */
void hold_list_sort(GArray *holds);
