/* What one sale came to, in numbers. */
#pragma once

#include "base/list.h"
#include "scenario/fault.h"

/* Best first, so that the worse of two is the larger. */
typedef enum {
    VERDICT_SAFE,
    VERDICT_INCONCLUSIVE,
    VERDICT_AT_RISK,
    VERDICT_STUCK,
    VERDICT_CORRUPT,
    VERDICT_COUNT,
} Verdict;

/* The report's totals, and then its timings. */
typedef enum {
    TOTAL_ORDERS,
    TOTAL_FINAL_STOCK,
    TOTAL_OVERSOLD,
    TOTAL_UNSOLD,
    TOTAL_DUPLICATE_ITEMS,
    TOTAL_STOCK_DRIFT,
    TOTAL_OVERRUNS,
    TOTAL_OVERLAPS,
    TOTAL_FAILED_RELEASES,
    TOTAL_FOREIGN_RELEASES,
    TOTAL_REJECTED_WRITES,
    TOTAL_CANCELLED_ORDERS,
    TOTAL_GAVE_UP,
    TOTAL_UNKNOWN_ORDERS,
    TOTAL_UNITS_SOLD,
    TOTAL_REPEAT_ORDERS,
    TOTAL_RETURNED_ORDERS,
    TOTAL_DEADLOCKS,
    TOTAL_DURATION,
    TOTAL_LAST_ORDER,
    TOTAL_LOCK_ROUND_TRIPS,
    TIMING_HOLD_COUNT,
    TIMING_STALL_MAX, /* the longest time from a hold that ended without a release to the next grant
                       */
    TIMING_WAIT_P50,
    TIMING_WAIT_P99,
    TIMING_WAIT_MAX,
    TIMING_HOLD_P50,
    TIMING_HOLD_P99,
    TIMING_HOLD_MAX,
    MEASURE_COUNT,
    TOTAL_COUNT = TIMING_HOLD_COUNT,
} Measure;

typedef struct {
    const char *name; /* "oversold", "duration_ms", "wait_ms.p99" */
    bool is_time;     /* held in microseconds, reported in milliseconds */
    const char *meaning;
    bool is_newer; /* than the first release, so a saved report may lack it */
} MeasureRow;

extern const MeasureRow measures[MEASURE_COUNT];
extern const char *const verdict_names[VERDICT_COUNT + 1]; /* ends in NULL */

/* Hazards that are not faults. They are numbered after them. */
enum {
    HAZARD_RESEND = MOST_FAULTS,
    HAZARD_RETURN,
    HAZARD_REFUSAL, /* a stock script said no; it is tested if only the stock can be the reason */
    HAZARD_EARLY_REFUSAL, /* it said no to a buyer with no order, though there was enough */
    HAZARD_PART_REFUSAL,  /* it said no when there was some stock, but too little */
    MOST_HAZARDS,
};

/* Some of a scenario's faults, by their index. */
typedef struct {
    uint64_t words[(MOST_HAZARDS + 63) / 64];
} FaultSet;

static inline bool fault_set_has(const FaultSet *set, size_t index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

static inline bool fault_set_is_empty(const FaultSet *set)
{
    G_STATIC_ASSERT(G_N_ELEMENTS(set->words) == 2);
    return !set->words[0] && !set->words[1];
}

static inline void fault_set_add(FaultSet *set, size_t index)
{
    set->words[index / 64] |= UINT64_C(1) << index % 64;
}

typedef struct {
    int64_t seed;
    Verdict verdict;
    bool cut_short;
    bool jammed;        /* it ended stuck, even if its verdict is worse */
    bool may_be_stuck;  /* a lock is left behind, perhaps for ever, and nobody asked for it again */
    bool stock_unknown; /* the store was lost, so final stock and drift could not be read */
    bool open_work; /* some work came from a histogram's open bucket, so its length is unknown */
    FaultSet injected;
    /* Repeats that something but a lack of stock stopped; returns that a checkout followed. */
    FaultSet tested;
    int64_t values[MEASURE_COUNT];
    /* The three waits again, if a buyer gave up: with each such buyer as a wait of FOREVER. */
    Micros waits_of_all[3];
} Outcome;

/* The measures that are read from the store, which alone can be negative, or unknown. */
static inline bool measure_is_from_store(Measure measure)
{
    return measure == TOTAL_FINAL_STOCK || measure == TOTAL_STOCK_DRIFT;
}

static inline bool outcome_knows(const Outcome *outcome, Measure measure)
{
    return !(outcome->stock_unknown && measure_is_from_store(measure));
}

/* As a sentence says it: "1,993 ms" or "14", and for a mean "0.125" too. */
Label measure_words(Measure measure, int64_t value);
Label measure_mean_words(Measure measure, double mean);
