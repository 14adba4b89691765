/* Whether the user's own lock is stuck. The only way to look at it is to try to take it. */
#pragma once

#include "sale/stuck/look.h"

/* Fills in the look's suspects, and whether a buyer was refused. */
void own_lock_suspect(Look *look);
Stuckness own_lock_judge(StuckWatch *watch, const Look *look);
