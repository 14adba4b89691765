#include "result/tally.h"

#include <math.h>
#include <string.h>

/* Whole numbers add up alike in any order, as doubles do not. */
__extension__ typedef __int128 Sum;

enum { SLOTS = 64 };

/*
 * One measure over the sales. Its bins are 2^shift wide and start at multiples of that, where shift
 * is the least that fits min to max into SLOTS bins. So they depend on the values alone, not on
 * their order. Bin number b is kept in slot b mod SLOTS.
 */
typedef struct {
    int64_t count, min, max;
    Sum sum;
    int shift;
    int64_t slots[SLOTS];
} Histogram;

struct Tally {
    int64_t runs, cut_short, jammed, may_be_stuck, open_work;
    FaultSet injected, tested;
    int64_t verdicts[VERDICT_COUNT];
    Outcome worst;
    /* Most measures of most sales are 0, so those are only counted until the summary. */
    Histogram histograms[MEASURE_COUNT];
    int64_t zeros[MEASURE_COUNT];
};

static size_t slot_of(int64_t bin)
{
    return (uint64_t)bin % SLOTS;
}

/* Adds the bins of `from` to those of `into`, which are at least as wide and cover them. */
static void pour(Histogram *into, const Histogram *from)
{
    for (int64_t bin = from->min >> from->shift; bin <= from->max >> from->shift; bin++)
        into->slots[slot_of(bin >> (into->shift - from->shift))] += from->slots[slot_of(bin)];
}

static void cover(Histogram *histogram, int64_t min, int64_t max)
{
    if (histogram->count > 0) {
        min = MIN(min, histogram->min);
        max = MAX(max, histogram->max);
    }
    int shift = histogram->shift;
    while ((Sum)(max >> shift) - (min >> shift) >= SLOTS)
        shift++;
    if (shift != histogram->shift) {
        Histogram narrow = *histogram;
        memset(histogram->slots, 0, sizeof histogram->slots);
        histogram->shift = shift;
        pour(histogram, &narrow);
    }
    histogram->min = min;
    histogram->max = max;
}

static void histogram_add(Histogram *histogram, int64_t value)
{
    if (histogram->count == 0 || value < histogram->min || value > histogram->max)
        cover(histogram, value, value);
    histogram->slots[slot_of(value >> histogram->shift)]++;
    histogram->count++;
    histogram->sum += value;
}

static void histogram_merge(Histogram *into, const Histogram *from)
{
    if (from->count == 0)
        return;
    cover(into, from->min, from->max);
    pour(into, from);
    into->count += from->count;
    into->sum += from->sum;
}

static bool is_worse(const Outcome *one, const Outcome *other)
{
    static const Measure harms[] = {TOTAL_OVERSOLD,      TOTAL_DUPLICATE_ITEMS, TOTAL_STOCK_DRIFT,
                                    TOTAL_REPEAT_ORDERS, TOTAL_DEADLOCKS,       TOTAL_OVERLAPS};
    if (one->verdict != other->verdict)
        return one->verdict > other->verdict;
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        int64_t ours = ABS(one->values[harms[i]]), theirs = ABS(other->values[harms[i]]);
        if (ours != theirs)
            return ours > theirs;
    }
    return one->seed < other->seed;
}

Tally *tally_new(void)
{
    return g_new0(Tally, 1);
}

void tally_free(Tally *tally)
{
    g_free(tally);
}

static void add_faults(FaultSet *into, const FaultSet *from)
{
    for (size_t i = 0; i < G_N_ELEMENTS(into->words); i++)
        into->words[i] |= from->words[i];
}

const Outcome *tally_worst(const Tally *tally)
{
    return &tally->worst;
}

void tally_add(Tally *tally, const Outcome *outcome)
{
    if (tally->runs == 0 || is_worse(outcome, &tally->worst))
        tally->worst = *outcome;
    tally->runs++;
    tally->cut_short += outcome->cut_short;
    tally->jammed += outcome->jammed;
    tally->may_be_stuck += outcome->may_be_stuck;
    tally->open_work += outcome->open_work;
    add_faults(&tally->injected, &outcome->injected);
    add_faults(&tally->tested, &outcome->tested);
    tally->verdicts[outcome->verdict]++;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!outcome_knows(outcome, measure))
            continue;
        if (outcome->values[measure] == 0)
            tally->zeros[measure]++;
        else
            histogram_add(&tally->histograms[measure], outcome->values[measure]);
    }
}

void tally_merge(Tally *into, const Tally *from)
{
    if (from->runs > 0 && (into->runs == 0 || is_worse(&from->worst, &into->worst)))
        into->worst = from->worst;
    into->runs += from->runs;
    into->cut_short += from->cut_short;
    into->jammed += from->jammed;
    into->may_be_stuck += from->may_be_stuck;
    into->open_work += from->open_work;
    add_faults(&into->injected, &from->injected);
    add_faults(&into->tested, &from->tested);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        into->verdicts[verdict] += from->verdicts[verdict];
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        histogram_merge(&into->histograms[measure], &from->histograms[measure]);
        into->zeros[measure] += from->zeros[measure];
    }
}

static void summarise(const Histogram *not_zero, int64_t zeros, Spread *spread)
{
    Histogram *histogram = &(Histogram){.count = zeros, .slots[0] = zeros};
    histogram_merge(histogram, not_zero);
    share_interval(not_zero->count, histogram->count, spread->share_ci95);
    if (histogram->count == 0)
        return;
    spread->mean = (double)histogram->sum / (double)histogram->count;
    spread->max = histogram->max;
    spread->share = (double)not_zero->count / (double)histogram->count;

    int shift = histogram->shift;
    int64_t width = INT64_C(1) << shift;
    for (int64_t number = histogram->min >> shift; number <= histogram->max >> shift; number++) {
        Bin bin = {number * width, number * width + (width - 1), histogram->slots[slot_of(number)]};
        if (bin.sales > 0)
            g_array_append_val(spread->bins, bin);
    }
}

Summary *tally_summarise(const Tally *tally)
{
    Summary *summary = summary_new();
    summary->runs = tally->runs;
    summary->cut_short = tally->cut_short;
    summary->jammed = tally->jammed;
    summary->may_be_stuck = tally->may_be_stuck;
    summary->open_work = tally->open_work;
    summary->injected = tally->injected;
    summary->tested = tally->tested;
    memcpy(summary->verdicts, tally->verdicts, sizeof summary->verdicts);
    summary->verdict = tally->runs > 0 ? tally->worst.verdict : VERDICT_INCONCLUSIVE;
    summary->worst_seed = tally->worst.seed;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        summarise(&tally->histograms[measure], tally->zeros[measure], &summary->spreads[measure]);
    const Histogram *drift = &tally->histograms[TOTAL_STOCK_DRIFT];
    if (-drift->min > drift->max)
        summary->spreads[TOTAL_STOCK_DRIFT].max = drift->min;
    return summary;
}

Summary *summary_new(void)
{
    Summary *summary = g_new0(Summary, 1);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        summary->spreads[measure].bins = list_new(sizeof(Bin), NULL);
    return summary;
}

void summary_free(Summary *summary)
{
    if (!summary)
        return;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        list_free(summary->spreads[measure].bins);
    g_free(summary->no_answer);
    g_free(summary);
}

void share_interval(int64_t hits, int64_t trials, double interval[2])
{
    const double z = 1.959963984540054;
    double n = (double)MAX(trials, 1), k = (double)hits;
    double middle = (k + z * z / 2) / (n + z * z);
    double half = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
    interval[0] = hits == 0 ? 0 : middle - half;
    interval[1] = hits == trials ? 1 : middle + half;
}
