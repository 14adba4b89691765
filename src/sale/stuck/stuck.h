/* Decides whether buyers are refused a lock that no live buyer holds and nothing will free. */
#pragma once

#include "sale/stuck/look.h"

StuckWatch stuck_watch_start(Sale *sale);
void stuck_watch_end(StuckWatch *watch);

/* With MAYBE_STUCK, ask again by watch->next_look. The checker must be up to date. */
Stuckness stuck_watch_look(StuckWatch *watch, Sale *sale, bool buyers_are_gone);
