/* Measured times, from a load test or a histogram, as one table of known points. */
#pragma once

#include "base/duration.h"
#include "base/random.h"

typedef struct {
    char *name;         /* the path that was read, or "-" */
    char *checksum;     /* SHA-256 of the file's bytes, in hex */
    const char *format; /* "k6 CSV" */
    char *metric;       /* the column, label or metric that was read; NULL if there was no choice */
    char *unit;
    GPtrArray *notes;      /* sentences: rows left out and why, and cautions about the format */
    bool rounded_up;       /* a summary: each observation stands at the next known point above it */
    int64_t count;         /* with those above the last point, in a histogram's open bucket */
    bool is_count_unknown; /* the file gives only shares, and `count` just stands for 100% */
    Micros longest_seen; /* some time was at least this long; a bucket's upper bound is no proof */
    size_t point_count;
    Micros *times; /* of each point, ascending */
    /* For each point, how many observations took no longer. NULL if each point is one of them. */
    int64_t *at_most;
} Measured;

/* `path` is "-" for standard input; `metric` and `unit` may be NULL. */
Measured *measured_read(const char *path, const char *metric, const char *unit, GError **error);

/* An empty table. */
Measured *measured_new(const char *name);
Measured *measured_ref(Measured *measured);
void measured_unref(Measured *measured);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measured, measured_unref)

/* How many times the file is known to rest on. */
static inline int64_t measured_sample_size(const Measured *measured)
{
    return measured->is_count_unknown ? 0 : measured->count;
}

/* The least known time that this fraction of observations do not exceed; FOREVER if it is open. */
Micros measured_quantile(const Measured *measured, double fraction);

/* How many observations took longer than `time`, the open bucket's included. */
int64_t measured_above(const Measured *measured, Micros time);

/* One observation at random. One from the open bucket is given the last known time. */
Micros measured_draw(const Measured *measured, Random *random);

/* Whether that draw would come from the open bucket, and so may be longer, up to `limit`. */
bool measured_draw_is_open(const Measured *measured, Random random, Micros limit);
