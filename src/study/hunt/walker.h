/* Runs one schedule: it replays a path of steps, looks at where that leads, and lets go. */
#pragma once

#include "study/hunt/options.h"

/* The start of a schedule. */
typedef struct {
    int64_t stock;
    GArray *steps;
} Path;

/* Where a path leads. */
typedef struct {
    GArray *forced;  /* the Steps that followed it, because there was no other */
    GArray *options; /* the Steps that can follow those; none if the sale is over */
    uint64_t state;
    Budget budget;
    bool holds_clock_reading; /* see world_digest */
    bool fails;               /* the sale that went on from there is one that the space seeks */
    Outcome outcome;
} Visit;

typedef struct Walker Walker;

/* One thread's, at a time. */
Walker *walker_new(const SearchSpace *space);
void walker_free(Walker *walker);

/* `visit` must have its arrays. False if the sale has no answer. */
bool walker_visit(Walker *walker, const Path *path, Visit *visit, GError **error);

/* A failing schedule as a scenario. */
typedef struct {
    Case sale; /* with a schedule, which is the caller's to free */
    /* When each buyer last came to the lock. If it arrived then, it would need no retries. */
    Micros last_tries[DIGEST_BUYERS];
} Transcript;

Transcript walker_transcribe(Walker *walker, const Path *path);
