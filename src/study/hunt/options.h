/*
 * What may happen next in a schedule.
 *
 * Lengths are not sampled. An arrival, work, a fault or a retry has a window, and in it there are
 * two moments worth trying: now, and just before the next thing that must happen. Whatever comes
 * later is tried from the state after that thing.
 */
#pragma once

#include "study/hunt/runner.h"

typedef enum {
    DECIDE_MOVE,  /* `index` is among the moves that the chooser is shown */
    DECIDE_FAULT, /* `index` is among the space's faults */
    DECIDE_NO_FAULT,
} DecisionKind;

/* One step of a schedule: what the chooser answers. */
typedef struct {
    Micros at;
    uint16_t index;
    uint8_t kind;
    bool reorders; /* it overtakes a task that was between two of its steps */
} Decision;

/* A fault that has struck. */
typedef struct {
    Fault fault;
    int buyer;
    Micros since;
    Micros due; /* when it ends if no step ends it; FOREVER if no step may */
} Injected;

/* What the steps so far have done, beyond the sale's own state. */
typedef struct {
    const SearchSpace *space;
    Injected injected[MOST_DEPTH];
    int faults, reorderings, polls;
    int running_task; /* that made the last move, or 0 */
    /* That move could have come later and only sent a command, so overtaking it adds nothing. */
    bool has_only_sent;
    Micros slowdown_since; /* or FOREVER */
} Course;

/* A moment at which the chooser is asked. */
typedef struct {
    const Move *moves;
    int count;
    Micros now;
} Junction;

/* What a schedule has used of its bounds, and what it has left. */
typedef struct {
    uint8_t faults, reorderings, polls;
    int32_t time_left[DIGEST_BUYERS]; /* for work or a late reply, in units of the resolution */
} Budget;

static inline bool course_may_depart(const Course *course)
{
    return course->faults + course->reorderings < course->space->bounds.departures;
}

static inline bool course_may_inject(const Course *course)
{
    return course->faults < course->space->bounds.faults && course_may_depart(course);
}

/* The index of the fault that this move ends, or -1. */
int course_fault_ended_by(const Course *course, const Move *move);

/* Each appends Decisions to `options`. */
void options_at_junction(const Course *course, const Junction *junction, GArray *options);
void options_at_failpoint(const Course *course, const Target *target, Micros now, GArray *options);

/*
 * Whether the next steps take no time, and lead to a state from which the sale can run on just as
 * well. A jam, or a poll beyond the bounds, shows only in a sale that runs on.
 */
bool course_is_in_passing(const Course *course, const Junction *junction, const GArray *options);

/* Adds when each move may be made, closes the digest, and gives the hash of the state. */
uint64_t course_digest(const Course *course, const Junction *junction, Digest *digest,
                       Budget *budget);

/* Whether every schedule that could go on with the second budget could go on with the first. */
bool budget_covers(const Budget *budget, const Budget *other);
