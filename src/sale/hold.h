/* A hold, from its grant to its end; and a cart's holds together. */
#pragma once

#include "sale/state.h"

/* False means that the buyer cannot go on. */
bool hold_failpoint(Lock *lock, Failpoint at);
void hold_start_renewing(CartLine *line);
void hold_abandon(CartLine *line, Ending ending);
void holds_lose_connection(Buyer *buyer, Ending ending);
bool holds_reach(Buyer *buyer, Failpoint at);
bool holds_work(Buyer *buyer);
bool holds_release(Buyer *buyer);
void holds_give_back(Buyer *buyer, Ending ending);
void holds_stay_until_closing(Buyer *buyer);
