/* A buyer's life: connect, make each purchase or run one follow-up, and leave. */
#pragma once

#include "sale/state.h"

void buyer_main(Task *task, void *context, int number);
void buyer_run_follow_up(Task *task, Sale *sale, const FollowUp *follow_up);
