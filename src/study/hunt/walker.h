/* Runs one schedule: it replays a path of steps, looks at where that leads, and lets go. */
#pragma once

#include "study/hunt/options.h"

/* The start of a schedule. */
typedef struct {
    int opening; /* among the space's */
    GArray *steps;
} Path;

/* An option of a state through which a walk went on. */
typedef struct {
    uint64_t state;
    Budget budget;
    guint forced; /* how many of the visit's forced steps lead to that state */
    Decision step;
} SideTurn;

/* Where a path leads. */
typedef struct {
    GArray *turns;   /* the SideTurns that it passed; NULL if it is to end at the first choice */
    GArray *forced;  /* the Steps that followed it, because there was no other, or in passing */
    GArray *options; /* the Steps that can follow those; none if the sale is over */
    uint64_t state;
    Budget budget;
    bool may_keep_time; /* see sale_digest */
    bool fails;         /* the sale that went on from there is one that the space seeks */
    bool was_stopped;   /* so its outcome shows only what had gone wrong by then */
    Outcome outcome;
} Visit;

typedef struct Walker Walker;

/* One thread's, at a time. */
Walker *walker_new(const SearchSpace *space);
void walker_free(Walker *walker);

/* From now on it stops a sale, in place of letting it go, where `is_known` says so. */
typedef bool KnownTest(const void *context, uint64_t state, const Budget *budget);
void walker_stop_where(Walker *walker, KnownTest *is_known, const void *context);

/* `visit` must have its arrays. False if the sale has no answer. */
bool walker_visit(Walker *walker, const Path *path, Visit *visit, GError **error);

/* A sale that stands at the end of a path, while its chooser is asked. */
typedef struct {
    Runner *runner;
    const Course *course;
    Junction junction;
    int buyer; /* that is at a failpoint; 0 if the question is which move comes next */
    Failpoint at;
    const GArray *options; /* of Decision */
} PathEnd;

typedef struct {
    Observer observer;
    void (*look)(void *context, const PathEnd *end); /* with the observer's context */
} Onlooker;

/* Shows it the visits that follow. They take no step in passing, so it sees every option. */
void walker_show(Walker *walker, const Onlooker *onlooker);

/* A schedule as a scenario. */
typedef struct {
    Case sale; /* with a schedule, which is the caller's to free */
    /* When each buyer last came to the lock. If it arrived then, it would need no retries. */
    Micros last_tries[DIGEST_BUYERS];
} Transcript;

Transcript walker_transcribe(Walker *walker, const Path *path);
