/* `flashlock compare`: every combination, on the same work times, in one table. */
#pragma once

#include "study/study.h"

typedef struct {
    GPtrArray *drafts; /* the scenarios, each with the options applied; at least one */
    bool is_grid;      /* every lock against every hazard; the one draft holds only the options */
    char **varied;     /* "KEY=A,B,...", ending in NULL; or NULL */
    bool is_judged;    /* the drafts' `expect` came from --expect, and decides the exit code */
} Comparison;

Report *study_compare(const Comparison *comparison, const StudyOptions *options, GError **error);

/* From its rows, and whether it was cut short. */
ExitCode comparison_exit_code(const Report *report);
