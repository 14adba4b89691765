/* The simulated sales that `tune` runs: variations of one scenario, within a budget. */
#pragma once

#include "study/tune/tuner.h"

/* How the budget is shared out; see trials_run. */
#define PROBE_BUDGET 0.05
#define CONFIRM_BUDGET 0.9
#define CURVE_BUDGET 0.5
#define TABLE_BUDGET 0.2
#define WHOLE_BUDGET (PROBE_BUDGET + CONFIRM_BUDGET + CURVE_BUDGET + TABLE_BUDGET)

/* One variation. Its scenario points at its own faults, so it must stay where it was made. */
typedef struct {
    Scenario scenario;
    Fault faults[MOST_FAULTS];
    Plan plan;
    int64_t least_runs; /* it gets so many beyond its budget, unless they would take minutes */
    Summary *summary;   /* once it has run */
} Trial;

/* An array of Trial pointers, which owns them. */
GPtrArray *trials_new(void);

/* Adds the scenario at this TTL, with its faults or without, for the caller to change further. */
Trial *trials_add(GPtrArray *trials, const Tuner *tuner, Micros ttl, bool with_faults);
void trial_add_fault(Trial *trial, Fault fault);

/* To save time, a few buyers make all the purchases of a large crowd. This undoes that,
 * unless the whole crowd would take seconds. Call trial_can_run first. */
void trial_use_whole_crowd(Trial *trial, const Tuner *tuner);

/* Adds a sale of two items to two buyers, who come at once and never give up. */
Trial *trials_add_pair(GPtrArray *trials, const Tuner *tuner, Micros ttl, Micros work);

/* The same with no work, and the first buyer crashes while it holds the lock. */
Trial *trials_add_crash(GPtrArray *trials, const Tuner *tuner, Micros ttl);

/* Drops the faults that cannot strike the new lock. */
void trial_change_lock(Trial *trial, LockPick lock);

bool trial_can_run(Trial *trial);

/*
 * Runs each trial at least once, on the same seeds, and shares `budget` among them. A budget of 1
 * is about a second of one core, but it is counted in steps, so that a seed gives one report.
 * --runs replaces the budget of the confirming sales, and caps the others.
 */
bool trials_run(Tuner *tuner, GPtrArray *trials, double budget, GError **error);

static inline const Spread *trial_spread(const Trial *trial, Measure measure)
{
    return &trial->summary->spreads[measure];
}

/* In how many of its sales the measure was not 0. */
int64_t trial_sales_with(const Trial *trial, Measure measure);

/* The pause that stands for --pause in a sale; false if the scenario has pauses of its own. */
bool tuner_asked_pause(const Tuner *tuner, Fault *pause);
