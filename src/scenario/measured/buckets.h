/* A summary's known points, gathered in any order into a reading's table. */
#pragma once

#include "scenario/measured/reading.h"

enum { MOST_BUCKETS = 1000000 };

/* `count` times took at most `bound` (FOREVER if it is open), and longer than the bound before. */
bool buckets_add(Reading *reading, Micros bound, double count, int64_t line, GError **error);
bool buckets_finish(Reading *reading, GError **error);
