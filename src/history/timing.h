#pragma once

#include "history/state.h"

/* Fills in the percentiles of how long buyers waited for the lock, and how long they held it. */
void time_holds(const Checker *checker, Outcome *outcome);
