/* The task that opens a sale, feeds its checker while it runs, and decides when it is over. */
#pragma once

#include "sale/state.h"

void supervisor_main(Task *task, void *context);
void supervisor_feed_checker(Sale *sale);
