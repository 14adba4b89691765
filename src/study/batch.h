/* Many sales, each a plan and a seed, spread over all cores in virtual time. */
#pragma once

#include "sale/sale.h"
#include "study/study.h"

/* The sales of one plan, with seeds first_seed, first_seed + 1, and so on. */
typedef struct {
    const Plan *plan;
    int64_t first_seed, runs;
    Tally *tally;     /* each outcome is added to it */
    Judge *judge;     /* and shown to it; may be NULL */
    GPtrArray *notes; /* gets what the world has to say of its servers; may be NULL */
} Batch;

/*
 * Runs them all, with the same result for any options->jobs. Real sales run one at a time. It stops
 * at an interruption or at a sale with no answer, and the tallies then hold what was done.
 */
bool batches_run(Batch *batches, size_t count, const StudyOptions *options, GError **error);

/* The seed of sale number `run`, counted from 0. */
static inline int64_t seed_after(int64_t first_seed, int64_t run)
{
    return (first_seed + run) % SEED_LIMIT;
}

/* Refuses what the engine's servers cannot do for this plan. It starts nothing. */
bool world_check_for(const Plan *plan, const StudyOptions *options, GError **error);
World *world_for(const Plan *plan, const StudyOptions *options, GError **error);
