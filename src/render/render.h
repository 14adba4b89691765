/* A report in, bytes out. Each renderer returns text that the caller frees. */
#pragma once

#include "study/study.h"

#include <stdio.h>

/* What the reader's terminal can show. */
typedef struct {
    bool is_terminal; /* so a line can be redrawn */
    bool colour;
    int width;  /* in columns */
    int height; /* the lines that a report should fit; 0 for any number */
} Style;

/* Plain and 80 columns wide, unless `stream` is a terminal. Honours NO_COLOR and TERM=dumb. */
Style style_of(FILE *stream);

char *render_text(const Report *report, Style style);
char *render_html(const Report *report);

/* The times for which a shop held its lock, as a file for `--work @FILE`. */
char *render_hold_times(const Report *report);

/* These two are for any report but that of `hunt`. */
char *render_junit(const Report *report);
char *render_markdown(const Report *report);

/* Shows a job on `stream` while it runs: a line for each order and release, or a progress bar. */
typedef struct Live Live;

Live *live_new(FILE *stream);
Watcher live_watcher(Live *live);

/* The same, with every command and reply of a single sale. */
Watcher live_tracer(Live *live);

/* Wipes the progress bar, so call it before printing the report or an error. */
void live_free(Live *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)
