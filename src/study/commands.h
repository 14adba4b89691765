/* The commands that a report suggests. */
#pragma once

#include "result/report.h"
#include "sale/plan.h"
#include "study/study.h"

/* `flashlock VERB` and the options of `parts`, which ends in NULL. Of two alike, the last stays. */
char *command_join(const char *verb, const char *const *parts);

/* `flashlock run` for this plan and seed, with `more` options (or NULL) added at the end. */
char *command_to_run(const Plan *plan, int64_t seed, const StudyOptions *options, const char *more);

/* Adds what to try next, after sales whose worst had this seed and are summed up so. */
void advise(GArray *advice, const Plan *plan, const Summary *summary, const StudyOptions *options);
