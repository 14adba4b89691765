/* The search space: what a hunt may vary, and which sales it seeks. */
#pragma once

#include "sale/sale.h"
#include "study/hunt/hunt.h"
#include "study/hunt/openings.h"

enum { SLOW_WORK_IN_TTLS = 3 };

typedef struct {
    bool slow;
    bool faults[FAULT_KIND_COUNT];
    bool is_all; /* nobody named them, so those that do not apply are left out without a word */
} Hazards;

/* `list` is as --hazards takes it; NULL is all. */
bool hazards_read(const char *list, Hazards *hazards, GError **error);

typedef struct {
    Plan plan; /* of the user's scenario, less its faults */
    Bounds bounds;
    Hazards hazards;              /* those that apply */
    GArray *faults;               /* of Fault: each that may strike, at each failpoint */
    GPtrArray *refusals;          /* why each other hazard that was named does not apply */
    GArray *openings;             /* of Opening: the sales that a schedule starts from */
    int64_t purchases;            /* of each buyer, in those */
    Micros least_work, most_work; /* before any slowdown */
    Micros slowest_work;          /* and after one */

    /* It seeks a sale that fails the judge or, without one, has this verdict or a worse one. */
    Judge *judge;
    Verdict least_verdict;
    bool is_judged_by[MEASURE_COUNT];
    bool keeps_size;    /* the expectation speaks of this very stock and crowd */
    bool is_searchable; /* every expectation is one that small schedules can test */
    bool is_plain;      /* see scenario_is_plain; nor may a repeat strike */
} SearchSpace;

/* It borrows from the scenario. `expect` may be NULL. Clear it whether or not this succeeds. */
bool space_init(SearchSpace *space, const Scenario *scenario, const cJSON *expect, Hazards hazards,
                int depth, GError **error);
void space_clear(SearchSpace *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchSpace, space_clear)

/* Leaves out the faults that hit several of the lock's servers at once. */
void space_hit_one_node(SearchSpace *space);

/*
 * Whether this member of `expect` is about what went wrong in a sale. Those about its size or its
 * times are not, since the search makes both up.
 */
bool expectation_is_searchable(const cJSON *entry);

/* The longest round time that is small beside the TTL. */
Micros space_round_time(const SearchSpace *space);
