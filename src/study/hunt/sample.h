/* Tries the generator's sales, in their order, on all cores. */
#pragma once

#include "study/hunt/runner.h"

typedef struct {
    int64_t tried;
    bool found; /* the last that was tried is `sale` */
    Case sale;
} Sample;

/*
 * Stops at the first that fails, whatever options->jobs is. It gives up at `deadline`, on the
 * monotonic clock.
 */
bool sample_run(const SearchSpace *space, int64_t most_sales, Micros deadline,
                const StudyOptions *options, Sample *sample, GError **error);
