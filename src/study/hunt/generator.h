/* Random sales of a search space, which may be larger than its schedules are. */
#pragma once

#include "study/hunt/runner.h"

/* What sale number `index` is depends on that number and the scenario's seed alone. */
Case generate_case(const SearchSpace *space, int64_t index);
