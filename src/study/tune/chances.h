/* The chances of an overrun and of a corrupt sale, from the formula and from simulated sales. */
#pragma once

#include "study/tune/trial.h"

/* From the formula alone. Nothing is known of corrupt sales. */
Chances chances_by_formula(const RiskModel *model, Micros ttl);

/* For a trial that has run, and the model of its scenario. */
Chances chances_of_trial(const Tuner *tuner, const RiskModel *model, const Trial *trial);
