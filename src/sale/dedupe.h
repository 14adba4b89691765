/*
 * Looking for a repeat. `before-lock` and `in-lock` look first and mark the request when it is
 * done, so a repeat that comes in between gets past, unless the lock keeps it out. `atomic` does
 * both in one step, as SETNX or a unique key does.
 */
#pragma once

#include "sale/state.h"

/* False means that the request is a repeat, or that the sale has stopped. */
bool dedupe_before_lock(Buyer *buyer);
bool dedupe_in_lock(Buyer *buyer);
bool dedupe_mark_done(Buyer *buyer);
