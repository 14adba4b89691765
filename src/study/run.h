/* What `run` does alike for our own buyers and for a shop. */
#pragma once

#include "result/report.h"

/* Sets `no_answer` and `exit_code`. The report already has its `checks` and its `cut_short`. */
void run_set_answer(Report *report, const Summary *summary);
