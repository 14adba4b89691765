/* What a hunt found, beyond the found sale's own story. */
#pragma once

#include "scenario/value.h"

/* What a find is the fault of. */
typedef enum {
    BLAME_LOCK,        /* it let two buyers in, or nobody */
    BLAME_UPDATE,      /* the sale is corrupt however well its lock works */
    BLAME_EXPECTATION, /* the sale only fails --expect */
} Blame;

/* The schedules that a search tries. */
typedef struct {
    int64_t buyers, stock, faults; /* up to so many of each */
    /* The same, and all 0 for a plain sale. A cart counts products, and a quantity units. */
    int64_t purchases, products, segments, cart, quantity, resends;
    int64_t nodes;
    int64_t reorderings; /* times that a task is overtaken between two of its steps */
    int64_t departures;  /* faults and reorderings together */
    int64_t polls;       /* retries that the search times; later ones keep the scenario's pace */
    int64_t renewals;    /* in the longest work */
    Micros resolution;   /* times are rounded to this, and events half as close swap freely */
} Bounds;

typedef struct {
    int64_t sales_tried;     /* schedules and random sales */
    int64_t schedules_tried; /* of those */
    Bounds bounds;
    bool is_complete;   /* every schedule within the bounds was tried */
    GPtrArray *hazards; /* the names of those that were tried */
    cJSON *searched;    /* the scenario that it started from */

    /* Of a find, whose scenario and story are the report's. */
    Blame blame;
    GPtrArray *steps; /* the story, a sentence each */
    bool is_sturdy;   /* it survives a shift of any of its times, so it replays on real servers */
    char *saved_as;   /* the file that holds its scenario, or NULL */
} Hunt;

Hunt *hunt_new(void);
void hunt_free(Hunt *hunt);
