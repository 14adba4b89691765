/* One entry of a scenario's `expect`, checked and turned into a range. */
#pragma once

#include "result/outcome.h"

#include <cJSON.h>

typedef enum { OF_VERDICT, OF_EACH_SALE, OF_SHARE, OF_MEAN } Subject;

typedef struct {
    Subject subject;
    bool verdicts[VERDICT_COUNT]; /* for OF_VERDICT, those that pass */
    Measure measure;
    double min, max; /* in the measure's own unit, or as a fraction; infinite if not given */
} Expectation;

/* `entry` is a member of the `expect` object. */
bool expectation_read(const cJSON *entry, Expectation *expectation, GError **error);

static inline bool expectation_admits(const Expectation *expectation, double value)
{
    return value >= expectation->min && value <= expectation->max;
}

/* How many sales it takes to show that a share is below its bound; 0 for any other expectation. */
int64_t expectation_sales_needed(const Expectation *expectation);

/* "oversold <= 0", "verdict is safe or at-risk" */
char *expectation_text(const Expectation *expectation);
