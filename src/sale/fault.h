/* Faults: which of them strike a hold that reaches a failpoint, and what each does. */
#pragma once

#include "sale/state.h"

/* A crash only marks the buyer dead: its caller ends the holds. */
void faults_inject(CartLine *line, Failpoint at);
void faults_repeat_return(Buyer *buyer, const FollowUp *follow_up);
Micros faults_slow_down(const Sale *sale, Micros now, Micros work);
