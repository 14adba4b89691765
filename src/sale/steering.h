/* A sale that a chooser steers: who the chooser is, and who is present. */
#pragma once

#include "sale/state.h"

void steering_begin(Sale *sale);
void steering_note_buyer(Buyer *buyer, bool is_present);
