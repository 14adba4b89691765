/* A scenario, checked against the lock and the store that it names, and ready to run. */
#pragma once

#include "history/checker.h"
#include "lock/lock.h"
#include "result/report.h"
#include "store/store.h"

typedef struct {
    Scenario scenario; /* borrowed from the original, with `renew` and `rtt` settled */
    Engine engine;
    const LockType *lock;
    const StoreType *store;
    bool store_is_overruled; /* the lock is on the stock's own row, so that lives with it */
    Micros renew;            /* the period, or 0 */
    WorldNeeds needs;
    CheckerConfig checker;
} Plan;

/* Refuses a name that is unknown, which is a mistake whatever the rest of the scenario says. */
bool plan_check_names(const Scenario *scenario, GError **error);

/* Also refuses a combination that cannot work. A plan owns nothing, and may be copied. */
bool plan_make(Plan *plan, const Scenario *scenario, Engine engine, GError **error);

/* The last step of plan_make. */
bool plan_check_combination(const Plan *plan, GError **error);

/* Whether this fault can strike this plan's sales. */
bool plan_check_fault(const Plan *plan, const Fault *fault, GError **error);

/* Whether the books stay right however long the work takes. */
bool plan_survives_any_work(const Plan *plan);

/* Adds a note that names the keys that were given, but mean nothing to this plan. */
void plan_note_unused_keys(const Plan *plan, GPtrArray *notes);
