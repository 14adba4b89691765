/* The virtual sales that `tune` runs: variations of one scenario, within a budget. */
#pragma once

#include "sale/plan.h"
#include "study/tune/risk.h"
#include "study/tune/tune.h"

enum { THIN_CROWD = 40 };

/* How the budget is shared out; see trials_run. */
#define PROBE_BUDGET 0.05
#define CONFIRM_BUDGET 0.9
#define CURVE_BUDGET 0.5
#define TABLE_BUDGET 0.2
#define WHOLE_BUDGET (PROBE_BUDGET + CONFIRM_BUDGET + CURVE_BUDGET + TABLE_BUDGET)

/* What the steps of one `tune` share. */
typedef struct {
    const TuneOptions *asked;
    const StudyOptions *options;
    Plan plan; /* of the scenario as it was given */
    RiskModel model;
    Report *report;
    Tuning *tuning;
    int64_t rounds;          /* of trials so far; each has seeds of its own */
    double spent;            /* of the budget */
    double least_known_risk; /* below it, measured times are too few to tell; else 0 */
    bool was_overruled;      /* the sales showed more overruns than the formula */
    bool lacks_ttl; /* the user has `ttl none`, and the plan is that of the same lock with one */
} Tuner;

/* One variation. Its scenario points at its own faults, so it must stay where it was made. */
typedef struct {
    Scenario scenario;
    Fault faults[MOST_FAULTS];
    Plan plan;
    Summary *summary; /* once it has run */
} Trial;

/* An array of Trial pointers, which owns them. */
GPtrArray *trials_new(void);

/*
 * Whether trials have a few buyers who buy again and again, in place of a large crowd. To the
 * holder of a lock, forty who wait for as long as it takes are as good as ten thousand.
 */
bool tuner_thins_crowd(const Tuner *tuner);

/* Whether even one sale with the whole crowd would take seconds. */
bool tuner_crowd_is_dear(const Tuner *tuner);

/* Adds the scenario at this TTL, with its faults or without, for the caller to change further. */
Trial *trials_add(GPtrArray *trials, const Tuner *tuner, Micros ttl, bool with_faults);
void trial_add_fault(Trial *trial, Fault fault);

/* Leaves two patient buyers, who come at once and have no work to do. */
void trial_make_brief(Trial *trial);

/* Two patient buyers, of whom the first dies holding the lock. */
Trial *trials_add_crash(GPtrArray *trials, const Tuner *tuner, Micros ttl);

/* Drops the faults that cannot strike the new lock. */
void trial_change_lock(Trial *trial, const char *lock);

/* Whether the trial, as it is now, can run. */
bool trial_works(Trial *trial);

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

/* The pause that stands for --pause in a sale; false if the scenario has pauses of its own. */
bool tuner_asked_pause(const Tuner *tuner, Fault *pause);
