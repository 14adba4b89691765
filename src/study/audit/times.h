/* Any number of times in little memory: each is rounded to three digits, and counted. */
#pragma once

#include "result/audit.h"

/* Starts out as all zeros. */
typedef struct {
    GHashTable *counts; /* by rounded time */
    int64_t count;
    Micros max;
} Times;

void times_add(Times *times, Micros time);
void times_merge(Times *into, const Times *from);
void times_clear(Times *times);

/* By nearest rank. The largest is exact. */
Percentiles times_percentiles(const Times *times);
