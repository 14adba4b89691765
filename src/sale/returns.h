/* Unpaid orders: each is cancelled a while later, and its units go back on their shelves. */
#pragma once

#include "sale/state.h"

void return_order(Buyer *buyer, const FollowUp *follow_up);
void return_if_unpaid(Buyer *buyer);
