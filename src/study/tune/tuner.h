/* What the steps of one `tune` share. */
#pragma once

#include "sale/plan.h"
#include "study/tune/risk.h"
#include "study/tune/tune.h"

/* How the user's scenario was changed, so that it puts the question that `tune` answers. */
typedef struct {
    bool has_default_crowd; /* no buyers were given, so ours buy the whole stock */
    Micros ignored_timeout; /* the measured times show that it was not enforced; or NEVER */
    bool had_no_ttl;        /* `ttl none`: the plan is that of the same lock with a TTL */
    GString *options;       /* that make the same changes for `run` */
} Changes;

typedef struct {
    const TuneOptions *asked;
    const StudyOptions *options;
    Changes changes;
    Plan plan; /* of the changed scenario */
    RiskModel model;
    Report *report;
    Tuning *tuning;
    Micros formula_ttl; /* before simulated sales had their say */
    bool was_raised;    /* they showed more overruns than the formula */
    int64_t rounds;     /* of trials so far; each has seeds of its own */
    double spent;       /* of the budget for trials */
} Tuner;

/* Adds a sentence to the explanation. */
void tuner_say(Tuner *tuner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `flashlock VERB` with the user's options, and `options` in place of any of the same name. */
char *tuner_command(const Tuner *tuner, const char *verb, const char *options);

/* Suggests that command, or only the text if `verb` is NULL. */
void tuner_advise(Tuner *tuner, const char *text, const char *verb, const char *options);
