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
    Micros formula_ttl;       /* before simulated sales had their say */
    Micros ttl_without_waits; /* with carts: what the work alone would need */
    bool was_raised;          /* they showed more overruns than the formula */
    int64_t rounds;           /* of trials so far; each has seeds of its own */
    double spent;             /* of the budget for trials */
} Tuner;

/* A TTL that no hold should reach. */
static inline Micros tuner_long_ttl(const Tuner *tuner)
{
    return MIN(HOUR + 100 * tuner->plan.scenario.rtt, LONGEST_DURATION);
}

/* Whether a lease must also last while its holder waits for the next lock of its cart. */
static inline bool tuner_counts_waits(const Tuner *tuner)
{
    return tuner->plan.scenario.cart.most > 1 && !tuner->model.renews;
}

/* Whether the answer depends on the work, and the user gave none. */
static inline bool tuner_lacks_work(const Tuner *tuner)
{
    return !tuner->model.renews && !scenario_gives(&tuner->plan.scenario, "work");
}

/* Whether there is one lock, and one hold with work for each item. */
bool has_one_hold_per_item(const Scenario *scenario);

/* Adds a sentence to the explanation. */
void tuner_say(Tuner *tuner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `flashlock VERB` with the user's options, and `options` in place of any of the same name. */
char *tuner_command(const Tuner *tuner, const char *verb, const char *options);

/* Suggests that command, or only the text if `verb` is NULL. */
void tuner_advise(Tuner *tuner, const char *text, const char *verb, const char *options);

/* Tune's own options as they were given, and then `more`. */
char *tune_options(const Tuner *tuner, double risk, const char *more);

/* Suggests another `tune`, with those options. */
void tuner_advise_tuning(Tuner *tuner, const char *text, double risk, const char *more);
