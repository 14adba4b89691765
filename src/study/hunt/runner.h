/* One sale of a search space, and a thread's means of running it. */
#pragma once

#include "study/hunt/space.h"
#include "world/choice.h"

enum { CASE_TIMES = 8 };

/* The space's scenario, with these keys in place of its own. */
typedef struct {
    int64_t stock, buyers, purchases, seed;
    Shape shape;
    Micros arrivals[CASE_TIMES], work[CASE_TIMES];
    size_t arrival_count, work_count; /* with none, the scenario's own key stays */
    Fault faults[MOST_DEPTH];
    size_t fault_count;
    char *schedule; /* borrowed; NULL for a sale that nobody steers */
} Case;

/* Its times, which can be shifted: arrivals, work, and then each fault's length, or NULL. */
Micros *case_time(Case *sale, size_t index);

static inline size_t case_time_count(const Case *sale)
{
    return sale->arrival_count + sale->work_count + sale->fault_count;
}

/* It borrows from both, and puts the arrivals in order. */
Scenario case_scenario(const SearchSpace *space, Case *sale);

/* After an error it runs no more. */
typedef struct {
    const SearchSpace *space;
    World *world;
    Sale *sale;
    Judge *judge;
    bool wants_story;
    const Observer *observer; /* may be NULL */
    Plan plan;                /* of the last sale, as is the outcome */
    Outcome outcome;
    GError *error;
} Runner;

Runner runner_open(const SearchSpace *space);
void runner_close(Runner *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_close)

/* Each runs a sale, and says whether it is one that the space seeks. One that cannot work is not.
 */
bool runner_plan_fails(Runner *runner, const Plan *plan, Chooser *chooser);
bool runner_scenario_fails(Runner *runner, const Scenario *scenario);
bool runner_case_fails(Runner *runner, Case *sale);

/* Runs a sale that has failed before. It is an error if it now does not. */
bool runner_must_fail(Runner *runner, Case *sale, GError **error);

/* The judge's checks on the last sale alone; none without a judge. */
GArray *runner_checks(const Runner *runner);
