/* The jobs that commands ask for: a scenario and options in, a report out. */
#pragma once

#include "result/report.h"
#include "scenario/draft.h"
#include "world/real/real.h"
#include "world/trace.h"

enum { MOST_RUNS = 1000000000 };

/* How a job tells of itself while it runs. Each may be NULL; none is called by a buyer. */
typedef struct {
    void *context;
    /* The input was good, and the job starts. `scenario` is NULL for a comparison. */
    void (*started)(void *context, const cJSON *scenario, Engine engine, int64_t sales);
    /* In a single real sale: a hold has ended its update, or has been released. */
    void (*updated)(void *context, const Hold *hold);
    void (*released)(void *context, const Hold *hold);
    /* In that sale: a fault has struck. */
    void (*injected)(void *context, const Injection *injection);
    /* In orders for a single sale, and otherwise in sales. About ten times a second. */
    void (*progressed)(void *context, int64_t done, int64_t total);
    /* In a single sale, real or virtual: a command and its reply. It brings the holds' news too. */
    TraceReader *traced;
} Watcher;

typedef struct {
    Engine engine;
    int64_t runs; /* 0 leaves it to the job */
    int jobs;
    Servers servers;
    /* Options that a repeating command needs beyond the scenario's, quoted; never a password. */
    const char *arguments;
    Watcher watcher;
} StudyOptions;

/*
 * Each returns NULL, with an error, only if nothing was learned. A job that was cut short still
 * has a report, which says why.
 */
Report *study_run(const Scenario *scenario, const StudyOptions *options, GError **error);
