/* `flashlock tune`: the shortest TTL that meets a risk, and what it costs. */
#pragma once

#include "study/study.h"

typedef struct {
    double risk;  /* the chance that a sale has an overrun */
    Micros check; /* a TTL to pass or fail, or NEVER */
    Micros pause; /* the longest freeze to survive, or NEVER */
} TuneOptions;

/* NULL, with an error, for bad input or an interruption. Having no answer is still a report. */
Report *study_tune(const Scenario *scenario, const TuneOptions *asked, const StudyOptions *options,
                   GError **error);
