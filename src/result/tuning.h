/* What `tune` found. An unknown time is NEVER and an unknown share is NAN; in JSON both are null.
 */
#pragma once

#include "result/story.h"

typedef enum {
    TUNE_ANSWERED,
    TUNE_TOO_FEW_TIMES,
    TUNE_OPEN_BUCKET,
    TUNE_NO_TTL_HELPS,
    TUNE_NO_EXPIRY,
    TUNE_NEEDS_PAUSE,
    TUNE_UNTESTED,
    TUNE_TOO_FEW_SALES,
    TUNE_CASE_COUNT,
} TuneCase;

typedef enum { CHECK_NOT_ASKED, CHECK_PASSED, CHECK_TOO_SHORT, CHECK_UNKNOWN } TtlCheck;

typedef enum {
    TTL_P99,      /* the rule of thumb: the work's 99th percentile */
    TTL_PRESENT,  /* the scenario's own TTL */
    TTL_CHECKED,  /* --check */
    TTL_SHORTEST, /* the shortest that meets the risk */
    TTL_ROUND,    /* the figure to configure */
    TTL_MARK_COUNT,
} TtlMark;

/* For one sale. A chance is 0 only if it was computed to be; one that was just not seen is NAN. */
typedef struct {
    double overrun;
    bool is_beyond_data; /* the measured times do not tell: `overrun` is the least that they support
                          */
    double overrun_at_most; /* beyond the data, with 95% confidence; 0 if it is not given */
    double corrupt, oversell;
    double corrupt_range[2]; /* with 95% confidence */
} Chances;

typedef struct {
    Micros ttl;
    Chances chances;
    int64_t sales; /* that were run at this TTL */
    Micros crash_stall;
} CurvePoint;

typedef struct {
    Micros from, to;
    double share; /* of holds whose work is longer than `from`, up to `to`; the first has 0 too */
} WorkBin;

/* Means over some sales. */
typedef struct {
    int64_t slower; /* how many times as long the work takes */
    bool has_lock;  /* or else no lock, and the atomic update */
    int64_t sales;
    Micros last_order, wait_p99;
    bool sells_out; /* every time, so `last_order` is the time to sell out */
    double gave_up, unsold;
    Chances chances;
} SaleAtTtl;

typedef struct {
    TuneCase found;
    Micros ttl;
    double risk;            /* as asked for */
    char *headline;         /* the answer, or why there is none */
    GPtrArray *explanation; /* sentences: how it came about, and how far to trust it */
    TtlCheck check;

    double holds;
    Micros round_trips, pause;
    int64_t work_count; /* 0 unless measured */
    Micros work_p50, work_p99, work_max;

    /* Of measured times: how many the risk needs, and the least risk that these support. */
    int64_t times_needed;
    double supported_risk;
    Micros supported_ttl;

    /* The virtual sales at `ttl`, and the risk that they confirm with 95% confidence. */
    int64_t sales, sales_overran;
    double confirmed_risk;

    Micros marks[TTL_MARK_COUNT]; /* each is the TTL of a point of the curve */
    GArray *curve;                /* of CurvePoint, by TTL */
    GArray *histogram;            /* of WorkBin */
    Micros sales_ttl;
    GArray *sales_at_ttl; /* of SaleAtTtl */
} Tuning;

/* With empty lists, and no times or shares. */
Tuning *tuning_new(double risk);
void tuning_free(Tuning *tuning);

/* NULL if the curve has no point at this TTL. */
const CurvePoint *tuning_point_at(const Tuning *tuning, Micros ttl);

static inline bool tuning_lacks_times(const Tuning *tuning)
{
    return tuning->found == TUNE_TOO_FEW_TIMES || tuning->found == TUNE_OPEN_BUCKET;
}
