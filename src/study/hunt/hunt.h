/* `flashlock hunt`: searches for a sale that breaks the lock, and shrinks it to the smallest. */
#pragma once

#include "study/study.h"

enum { USUAL_DEPTH = 2, MOST_DEPTH = 6 };

typedef struct {
    const char *hazards; /* as --hazards lists them; NULL for all */
    int64_t depth;       /* the most faults in one sale */
    bool is_judged;      /* it seeks a sale that fails the scenario's `expect` */
} HuntRequest;

Report *study_hunt(const Scenario *scenario, const HuntRequest *request,
                   const StudyOptions *options, GError **error);

/* Notes that the report's find was saved to this file, and adds the commands that replay it. */
void hunt_note_saved(Report *report, const Scenario *scenario, const char *path);
