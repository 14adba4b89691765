/* The result of a command: all that the JSON report holds, and all that any renderer may use. */
#pragma once

#include "result/audit.h"
#include "result/hunt.h"
#include "result/judge.h"
#include "result/story.h"
#include "result/tuning.h"
#include "scenario/measured/measured.h"

typedef enum { ENGINE_REAL, ENGINE_VIRTUAL } Engine;
typedef enum { REPORT_RUN, REPORT_COMPARE, REPORT_TUNE, REPORT_HUNT, REPORT_AUDIT } ReportKind;

extern const char *const engine_names[3];     /* ends in NULL */
extern const char *const report_kind_names[]; /* the commands; ends in NULL */

/* What was read for `work @FILE`, so that the report opens without the file. */
typedef struct {
    char *name, *checksum, *format, *metric, *unit; /* as in Measured */
    GPtrArray *notes;
    int64_t count;
    Micros p50, p99, max; /* FOREVER if in a histogram's open bucket */
} WorkFile;

/* Something to try next. */
typedef struct {
    char *text;
    char *command; /* may be NULL */
} Advice;

/* One combination of a comparison. */
typedef struct {
    char *scenario; /* its name */
    cJSON *vary;    /* KEY: VALUE, both strings */
    char *skipped;  /* why it cannot work; if so, what follows is NULL */
    Summary *summary;
    GArray *checks;    /* NULL without --expect */
    char *replay;      /* the command for its worst sale */
    char *cause;       /* of a shop's worst sale, or NULL */
    bool is_unreached; /* it is skipped only because the comparison was cut short */

    /* In a virtual table of hazards, the verdict and the replay are also of a search. */
    bool is_searched;
    bool is_complete; /* no schedule within the search's bounds has a worse verdict */
    int64_t schedules_tried, buyers_searched;
} Row;

/* Whether the costs under a table of hazards come from this row's sales. */
static inline bool row_shows_costs(const Row *row)
{
    return g_str_equal(row->scenario, "none") || g_str_equal(row->scenario, "crash");
}

typedef struct {
    ReportKind kind;
    Engine engine;
    char *version; /* of the flashlock that made it */
    int64_t seed;
    ExitCode exit_code;
    char *cut_short;     /* why the job ended early, or NULL */
    char *no_answer;     /* why a job that ran to its end shows nothing, or NULL */
    GPtrArray *notes;    /* sentences: unused keys, faults that never struck, server versions */
    WorkFile *work_file; /* or NULL */
    cJSON *scenario;     /* every key resolved; NULL for a comparison */
    char *repeat;        /* the command that repeats the job */

    /* run: a story for one sale, or a summary for many */
    Story *story;
    Summary *summary;
    char *replay;   /* with a summary: the command for the worst sale */
    GArray *checks; /* of Check */
    GArray *advice; /* of Advice */

    /* compare */
    GArray *rows; /* of Row */
    cJSON *given; /* the keys that were given for all rows, as in a scenario; or NULL */
    /* Every lock against every hazard: each row's scenario is a hazard, and varies the lock. */
    bool is_grid;

    /* With --shop: its file, answers and hold times. A comparison has its worst `story` too. */
    cJSON *shop;

    /* tune */
    Tuning *tuning;

    /* hunt: if it found a sale, `scenario`, `story` and `checks` are that sale's */
    Hunt *hunt;

    /* audit: `story` has the holds that are shown, and their findings */
    Audit *audit;
} Report;

/* With empty notes, advice and rows. The report frees all that it is given. */
Report *report_new(ReportKind kind, Engine engine, int64_t seed);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

WorkFile *work_file_new(void);
WorkFile *work_file_describe(const Measured *measured);

/* An object, with a line for each of its members and for each of theirs. */
char *json_to_lines(const cJSON *object);

char *report_to_json(const Report *report);
Report *report_load(const char *path, GError **error);
