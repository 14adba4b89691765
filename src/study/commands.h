/* The commands that a report suggests. */
#pragma once

#include "result/report.h"
#include "sale/plan.h"
#include "study/study.h"

/* `flashlock VERB` and the options of `parts`, which ends in NULL. Of two alike, the last stays. */
char *command_join(const char *verb, const char *const *parts);

/* The most sales that a bound of the scenario's expect needs for an answer; 0 if one will do. */
int64_t sales_needed(const Scenario *scenario);

/* The scenario's arguments, with an expect that one sale can answer. */
char *arguments_for_one_sale(const Scenario *scenario);

/* `flashlock run` for one sale of this plan, with `more` options (or NULL) added at the end. */
char *command_to_run(const Plan *plan, int64_t seed, const StudyOptions *options, const char *more);

/* The same, but a given expect that predicts the trouble gives way to one of a safe sale. */
char *command_to_cure(const Plan *plan, int64_t seed, const StudyOptions *options,
                      const char *more);

/* `flashlock run` for so many sales of this plan, from its own seed and with its own expect. */
char *command_to_run_all(const Plan *plan, int64_t runs, const StudyOptions *options);

/* Adds what to try next, after sales whose worst had this seed and are summed up so. */
void advise(GArray *advice, const Plan *plan, const Summary *summary, const StudyOptions *options);
