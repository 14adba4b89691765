/*
 * on_lost_lock compensate, as the iPhone post advises: a buyer whose release failed queues a
 * message, and a worker cancels that order and puts the item back.
 */
#pragma once

#include "sale/state.h"

void compensation_start(Sale *sale);
bool compensation_request(Buyer *buyer); /* if a release was seen to fail */
void compensation_finish(Sale *sale);
