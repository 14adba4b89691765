/* The outcomes of many sales, added up in fixed memory. The order of adding changes nothing. */
#pragma once

#include "result/outcome.h"

typedef struct {
    int64_t from, to; /* inclusive */
    int64_t sales;
} Bin;

typedef struct {
    double mean;                 /* in the measure's own unit, as max is */
    int64_t max;                 /* of the stock drift, the one furthest from 0 */
    double share, share_ci95[2]; /* of sales in which it was not 0 */
    GArray *bins;                /* the Bins that are not empty, ascending, all of one width */
} Spread;

typedef struct {
    int64_t runs;
    int64_t verdicts[VERDICT_COUNT];
    Verdict verdict;      /* the worst */
    int64_t worst_seed;   /* of the worst sale; of equally bad ones, the lowest */
    int64_t cut_short;    /* how many sales were */
    int64_t jammed;       /* how many ended stuck, the corrupt ones too */
    int64_t may_be_stuck; /* how many left a lock behind that nobody asked for again */
    int64_t open_work;    /* how many had work of unknown length */
    FaultSet injected;    /* the faults that struck in any */
    FaultSet tested;      /* in any */
    char *no_answer;      /* why these sales do not show what was asked; or NULL */
    Spread spreads[MEASURE_COUNT];
} Summary;

typedef struct Tally Tally;

Tally *tally_new(void);
void tally_free(Tally *tally);
void tally_add(Tally *tally, const Outcome *outcome);
void tally_merge(Tally *into, const Tally *from);
const Outcome *tally_worst(const Tally *tally);
Summary *tally_summarise(const Tally *tally);
Summary *summary_new(void); /* of no sales */
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* Wilson's 95% interval for a share of `hits` in `trials`. */
void share_interval(int64_t hits, int64_t trials, double interval[2]);
