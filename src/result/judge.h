/* Holds sales to a scenario's `expect`. With none, it expects every verdict to be safe. */
#pragma once

#include "result/check.h"

#include <cJSON.h>

typedef struct Judge Judge;

/* `expect` may be NULL. An unknown name or a bad value is an error. */
Judge *judge_new(const cJSON *expect, GError **error);

/* A judge of the same expectations that has seen no sale, for another thread. */
Judge *judge_fork(const Judge *judge);
void judge_merge(Judge *into, const Judge *from);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* Notes one sale, and says whether it met the expectations that apply to every sale. */
bool judge_sale(Judge *judge, const Outcome *outcome);

/* A Check for each expectation, those across sales too. The array frees their text. */
GArray *judge_checks(const Judge *judge, const Summary *summary);

/* The sales that it took for safe were never tested, so they count as inconclusive. */
void judge_withdraw_safe(Judge *judge);

/* Whether some expectation could fail if work took longer, though the books stayed right. */
bool judge_depends_on_times(const Judge *judge);

/* A sentence, if the sales are too few to show that a share is as small as expected; or NULL. */
char *judge_why_too_few(const Judge *judge);

/* The seed of a sale that shows a failed check: that of `worst`, if it does. */
int64_t judge_failing_seed(const Judge *judge, const Summary *summary, const Outcome *worst);
