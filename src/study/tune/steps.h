/* The steps of `tune` that have files of their own. */
#pragma once

#include "study/tune/trial.h"

/* tune_hopeless.c: if no TTL helps, says so in the tuning, with what does. */
bool tune_find_hopeless(Tuner *tuner, GError **error);

/* tune_confirm.c: runs sales at tuning->ttl, and raises it if they show a higher risk. */
bool tune_confirm(Tuner *tuner, GError **error);

/* tune_costs.c: the curve and the histogram around `centre`, and the sales at tuning->sales_ttl. */
bool tune_find_costs(Tuner *tuner, Micros centre, GError **error);

/* The next of 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6 or 8 times a power of ten milliseconds. */
Micros round_ttl_up(Micros ttl);

/* tune_words.c: the headline, the explanation and the advice, once all figures are in. */
void tune_explain(Tuner *tuner);

/* Its command is `flashlock VERB`, the scenario's options and `options`; none if `verb` is NULL. */
void tune_advise(Tuner *tuner, const char *text, const char *verb, const char *options);
