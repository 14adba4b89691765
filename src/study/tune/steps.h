/* The steps of `tune`, in their order. Each has a file of its own. */
#pragma once

#include "study/tune/trial.h"

/* prepare.c: removes what would hide the risk from a copy of the scenario. */
void tune_prepare(Scenario *scenario, Changes *changes, GPtrArray *notes);

/* inputs.c: measures the inputs of the formula, and fills in tuner->model. */
bool tune_measure_inputs(Tuner *tuner, GError **error);

/* diagnose.c: sets tuning->found if a TTL is not the answer, and advises what is. */
bool tune_diagnose(Tuner *tuner, GError **error);

/* carts.c: sets tuning->found, and returns true, if carts can deadlock. */
bool tune_refuse_deadlocks(Tuner *tuner);

/* carts.c: takes the holds' lengths from sales, and sets tuning->ttl or tuning->found. */
bool tune_measure_carts(Tuner *tuner, GError **error);

/* confirm.c: runs sales at tuning->ttl, and raises it if they show a higher risk. */
bool tune_confirm(Tuner *tuner, GError **error);

/* costs.c: the curve and the histogram around `centre`, and the sales at tuning->sales_ttl. */
bool tune_find_costs(Tuner *tuner, Micros centre, GError **error);

/* explain.c: the headline, the explanation and the advice. */
void tune_explain(Tuner *tuner);
