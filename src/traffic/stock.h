/* Replays the keys that hold stock, and finds the writes that rest on an old read. */
#pragma once

#include "traffic/state.h"

void stock_free(void *stock);

/* The operation is on a stock key. */
void stock_apply(Traffic *traffic, int db, const Operation *operation, const Caller *caller,
                 Spot spot);

void stock_forget_reader(OpenHold *hold);

/* Reports the stocks that end below 0. */
void stock_finish(const Traffic *traffic);
