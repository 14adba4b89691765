/* How sales met one expectation, and the exit code that follows from all of those. */
#pragma once

#include "result/tally.h"

typedef struct {
    char *expected; /* "oversold <= 0" */
    char *found;    /* "14", or "otherwise in 12 of 1,000 sales, first with seed 7" */
    bool passed;
} Check;

/* An empty array of Check, which frees their text. */
GArray *checks_new(void);
bool checks_passed(const GArray *checks);

/* The exit code of `run`, given its checks. */
ExitCode judge_exit_code(const GArray *checks, const Summary *summary);

/* The same for sales that were cut short, whatever was expected of them. */
ExitCode cut_short_exit_code(const Summary *summary);
