/* One file being read: what the user asked for, and what each format's reader fills in. */
#pragma once

#include "base/input.h"
#include "scenario/measured/measured.h"
#include "scenario/measured/number.h"
#include "scenario/measured/selector.h"

/* Where a way of writing numbers was first seen; line 0 if never. */
typedef struct {
    int64_t line;
    Label text;
} Sighting;

/* How the file writes its numbers, as seen so far. */
typedef struct {
    bool semicolons; /* between cells, as where the comma is the decimal mark */
    Sighting decimal[MARK_COUNT], ambiguous[MARK_COUNT], spaced;
    int64_t spaced_count;
    const TimeUnit *unit; /* the first that a time carried */
    bool are_whole;       /* by the format, so a doubtful mark groups thousands */
    bool has_whole, has_bare, has_other_units;
} Spelling;

typedef struct {
    Micros bound;
    int64_t count;
} Bucket;

enum { MOST_REASONS = 16 };
typedef struct {
    const char *reason;
    int64_t count, first_line;
} Omission;

typedef struct {
    Input *input;
    const char *metric;         /* --work-metric as given, or NULL */
    Selector wanted;            /* the same, taken apart */
    const TimeUnit *asked_unit; /* --work-unit, or NULL */
    const TimeUnit *unit;       /* of bare numbers, once settled; NULL if nothing says */
    Omission omissions[MOST_REASONS];
    GPtrArray *choices;  /* what --work-metric could choose: columns, metrics, rows or tables */
    GPtrArray *rejected; /* the label values that --work-metric turned away */
    Spelling spelling;
    size_t room;           /* for single times, in measured->times */
    GArray *buckets;       /* of a summary */
    bool has_fixed_bounds; /* a histogram's bounds were chosen, not measured */
    Measured *measured;
} Reading;

/* `metric` and `unit` may be NULL. */
bool reading_open(Reading *reading, const char *path, const char *metric, const char *unit,
                  GError **error);
Measured *reading_finish(Reading *reading, GError **error);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

void reading_name_metric(Reading *reading, const char *metric);
#define reading_note(reading, ...) note_add((reading)->measured->notes, __VA_ARGS__)

/* Counts a row that is not used. `reason` is a literal, and follows "left out: ". */
void reading_leave_out(Reading *reading, int64_t line, const char *reason);

/* `stated` is what the file says, or NULL. It is an error if --work-unit says otherwise. */
bool reading_settle_unit(Reading *reading, const TimeUnit *stated, GError **error);

/* Whether the time is 0 or more, within the limit, and has a unit of its own or of the file. */
bool reading_convert(const Reading *reading, Number number, int64_t line, Micros *time,
                     GError **error);

/* Whether a row has the labels that --work-metric asks for. `value_of` may return NULL. */
bool reading_wants(Reading *reading, const char *(*value_of)(void *row, const char *label),
                   void *row, int64_t line);

/* Both are false. `kind` is what the choices are: "column", "label". */
bool reading_must_choose(const char *kind, const GPtrArray *choices, GError **error);
bool reading_lacks(const char *kind, const char *name, const GPtrArray *choices, GError **error);

/* Notes that all the choices were read, if there are several and the user chose none. */
void reading_note_choices(Reading *reading, const char *kinds);
void reading_note_load_test(Reading *reading);

/* ---- Single times (samples.c) ---- */

/* Takes a cell's text. One that says it has no value is left out. */
bool samples_add_text(Reading *reading, const char *text, int64_t line, GError **error);
bool samples_add(Reading *reading, Number number, int64_t line, GError **error);
bool samples_finish(Reading *reading, GError **error);

/* The numbers that were seen show which mark starts decimals. It is an error if they do not. */
void spelling_see(Spelling *spelling, Number number, const char *text, int64_t line);
bool spelling_decimal_mark(const Spelling *spelling, DecimalMark *mark, GError **error);

/* ---- A summary's known points, in any order (buckets.c) ---- */

enum { MOST_BUCKETS = 1000000 };

/* `count` times took at most `bound` (FOREVER if it is open), and longer than the bound before. */
bool buckets_add(Reading *reading, Micros bound, double count, int64_t line, GError **error);
bool buckets_finish(Reading *reading, GError **error);
