#include "result/judge.h"

#include "result/expectation.h"

#include <inttypes.h>
#include <math.h>

/* An expectation, and how the sales so far have met it. */
typedef struct {
    Expectation expectation;
    bool is_guard;       /* added by us, so that an expect never hides a worse outcome */
    bool counts_gave_up; /* a bound on waits, where nothing else speaks of buyers who gave up */
    int64_t broken, first_broken_seed; /* sales that would fail it, each by itself */
    int64_t least, most;               /* of the values, or the verdicts, that were seen */
    __extension__ __int128 sum;
} Trial;

struct Judge {
    int64_t sales, safe, first_safe_seed;
    GArray *trials;
};

static Trial *trial_at(const Judge *judge, guint index)
{
    return &g_array_index(judge->trials, Trial, index);
}

static Trial untried(Expectation expectation, bool is_guard, bool counts_gave_up)
{
    return (Trial){.expectation = expectation,
                   .is_guard = is_guard,
                   .counts_gave_up = counts_gave_up,
                   .first_broken_seed = INT64_MAX,
                   .least = INT64_MAX,
                   .most = INT64_MIN};
}

static void add_trial(Judge *judge, Expectation expectation, bool is_guard)
{
    Trial trial = untried(expectation, is_guard, false);
    g_array_append_val(judge->trials, trial);
}

static Judge *empty_judge(void)
{
    Judge *judge = g_new0(Judge, 1);
    judge->first_safe_seed = INT64_MAX;
    judge->trials = list_new(sizeof(Trial), NULL);
    return judge;
}

static bool names_verdict(const Judge *judge)
{
    for (guint i = 0; i < judge->trials->len; i++)
        if (trial_at(judge, i)->expectation.subject == OF_VERDICT)
            return true;
    return false;
}

/* Whether a sale has some of this total, and the expectations name it and all let it have some. */
static bool allows(const Judge *judge, const Outcome *outcome, Measure measure)
{
    int64_t value = outcome->values[measure];
    bool is_named = false;
    for (guint i = 0; i < judge->trials->len; i++) {
        const Expectation *expectation = &trial_at(judge, i)->expectation;
        if (expectation->measure != measure)
            continue;
        bool can_be_negative = measure_is_from_store(measure) && expectation->subject != OF_SHARE;
        if (expectation->max <= 0 && !(can_be_negative && expectation->min < 0))
            return false;
        /* "stock_drift>=-1" limits a leak. It does not allow an oversell, which drifts upwards. */
        if (can_be_negative && value > 0 && expectation->min <= 0 && isinf(expectation->max))
            return false;
        is_named = true;
    }
    return is_named && value != 0;
}

/* The three totals of wrong stock come together, so one excuses all. Repeat orders stand apart. */
static bool is_excused(const Judge *judge, const Trial *trial, const Outcome *outcome)
{
    if (!trial->is_guard || outcome->verdict != VERDICT_CORRUPT)
        return false;
    const Measure of_stock[] = {TOTAL_OVERSOLD, TOTAL_DUPLICATE_ITEMS, TOTAL_STOCK_DRIFT};
    bool is_stock_wrong = false, is_stock_excused = false;
    for (size_t i = 0; i < G_N_ELEMENTS(of_stock); i++) {
        is_stock_wrong |= outcome->values[of_stock[i]] != 0;
        is_stock_excused |= allows(judge, outcome, of_stock[i]);
    }
    if (!outcome->values[TOTAL_REPEAT_ORDERS])
        return is_stock_excused;
    return allows(judge, outcome, TOTAL_REPEAT_ORDERS) && (is_stock_excused || !is_stock_wrong);
}

static void add_guard(Judge *judge)
{
    Expectation guard = {.subject = OF_VERDICT};
    for (Verdict verdict = 0; verdict < VERDICT_STUCK; verdict++)
        guard.verdicts[verdict] = true;
    add_trial(judge, guard, true);
}

static void count_gave_up_as_waiting(Judge *judge)
{
    for (guint i = 0; i < judge->trials->len; i++)
        if (trial_at(judge, i)->expectation.measure == TOTAL_GAVE_UP)
            return;
    for (guint i = 0; i < judge->trials->len; i++) {
        Trial *trial = trial_at(judge, i);
        Measure measure = trial->expectation.measure;
        trial->counts_gave_up = measure >= TIMING_WAIT_P50 && measure <= TIMING_WAIT_MAX;
    }
}

Judge *judge_new(const cJSON *expect, GError **error)
{
    if (expect && !cJSON_IsObject(expect)) {
        error_set(error, EXIT_BAD_INPUT, "expect: write an object, such as {\"oversold\": 0}");
        return NULL;
    }
    Judge *judge = empty_judge();
    for (const cJSON *entry = expect ? expect->child : NULL; entry; entry = entry->next) {
        Expectation expectation;
        if (!expectation_read(entry, &expectation, error)) {
            judge_free(judge);
            return NULL;
        }
        add_trial(judge, expectation, false);
    }
    if (judge->trials->len == 0)
        add_trial(judge, (Expectation){OF_VERDICT, .verdicts[VERDICT_SAFE] = true}, false);
    if (!names_verdict(judge))
        add_guard(judge);
    count_gave_up_as_waiting(judge);
    return judge;
}

Judge *judge_fork(const Judge *judge)
{
    Judge *fork = empty_judge();
    for (guint i = 0; i < judge->trials->len; i++) {
        const Trial *trial = trial_at(judge, i);
        Trial copy = untried(trial->expectation, trial->is_guard, trial->counts_gave_up);
        g_array_append_val(fork->trials, copy);
    }
    return fork;
}

void judge_merge(Judge *into, const Judge *from)
{
    into->sales += from->sales;
    into->safe += from->safe;
    into->first_safe_seed = MIN(into->first_safe_seed, from->first_safe_seed);
    for (guint i = 0; i < into->trials->len; i++) {
        Trial *ours = trial_at(into, i);
        const Trial *theirs = trial_at(from, i);
        ours->broken += theirs->broken;
        ours->first_broken_seed = MIN(ours->first_broken_seed, theirs->first_broken_seed);
        ours->sum += theirs->sum;
        ours->least = MIN(ours->least, theirs->least);
        ours->most = MAX(ours->most, theirs->most);
    }
}

void judge_free(Judge *judge)
{
    if (judge)
        list_free(judge->trials);
    g_free(judge);
}

static bool applies_to_each_sale(const Expectation *expectation)
{
    return expectation->subject == OF_VERDICT || expectation->subject == OF_EACH_SALE;
}

/* False if the sale has no such figure: it has no last order, say, if it had no order. */
static bool read_value(const Trial *trial, const Outcome *outcome, int64_t *value)
{
    Measure measure = trial->expectation.measure;
    if (trial->expectation.subject == OF_VERDICT) {
        *value = outcome->verdict;
        return true;
    }
    *value = trial->counts_gave_up && outcome->values[TOTAL_GAVE_UP]
                 ? outcome->waits_of_all[measure - TIMING_WAIT_P50]
                 : outcome->values[measure];
    return outcome_knows(outcome, measure) &&
           (measure != TOTAL_LAST_ORDER || outcome->values[TOTAL_ORDERS] > 0);
}

/* Whether a job of this one sale would pass. */
static bool admits(const Expectation *expectation, int64_t value)
{
    if (expectation->subject == OF_VERDICT)
        return expectation->verdicts[value];
    return expectation_admits(expectation,
                              expectation->subject == OF_SHARE ? value != 0 : (double)value);
}

static bool try_sale(Trial *trial, const Outcome *outcome)
{
    int64_t value = 0;
    if (!read_value(trial, outcome, &value))
        return false;
    trial->least = MIN(trial->least, value);
    trial->most = MAX(trial->most, value);
    trial->sum += value;
    return admits(&trial->expectation, value);
}

bool judge_sale(Judge *judge, const Outcome *outcome)
{
    bool met_all = true;
    judge->sales++;
    if (outcome->verdict == VERDICT_SAFE) {
        judge->safe++;
        judge->first_safe_seed = MIN(judge->first_safe_seed, outcome->seed);
    }
    for (guint i = 0; i < judge->trials->len; i++) {
        Trial *trial = trial_at(judge, i);
        if (!try_sale(trial, outcome) && !is_excused(judge, trial, outcome)) {
            trial->broken++;
            trial->first_broken_seed = MIN(trial->first_broken_seed, outcome->seed);
            met_all &= !applies_to_each_sale(&trial->expectation);
        }
    }
    return met_all;
}

void judge_withdraw_safe(Judge *judge)
{
    for (guint i = 0; judge->safe && i < judge->trials->len; i++) {
        Trial *trial = trial_at(judge, i);
        const bool *passes = trial->expectation.verdicts;
        if (trial->expectation.subject != OF_VERDICT)
            continue;
        trial->broken += judge->safe * (passes[VERDICT_SAFE] - passes[VERDICT_INCONCLUSIVE]);
        if (!passes[VERDICT_INCONCLUSIVE])
            trial->first_broken_seed = MIN(trial->first_broken_seed, judge->first_safe_seed);
        trial->least = MAX(trial->least, VERDICT_INCONCLUSIVE);
        trial->most = MAX(trial->most, VERDICT_INCONCLUSIVE);
    }
}

bool judge_depends_on_times(const Judge *judge)
{
    for (guint i = 0; i < judge->trials->len; i++) {
        const Expectation *expectation = &trial_at(judge, i)->expectation;
        Measure measure = expectation->measure;
        if (expectation->subject != OF_VERDICT && measure != TOTAL_OVERSOLD &&
            measure != TOTAL_DUPLICATE_ITEMS && measure != TOTAL_REPEAT_ORDERS &&
            measure != TOTAL_STOCK_DRIFT)
            return true;
    }
    return false;
}

char *judge_why_too_few(const Judge *judge)
{
    for (guint i = 0; i < judge->trials->len; i++) {
        const Expectation *expectation = &trial_at(judge, i)->expectation;
        int64_t needed = expectation_sales_needed(expectation);
        if (judge->sales >= needed)
            continue;
        g_autofree char *expected = expectation_text(expectation);
        return g_strdup_printf("%s needs at least %s sales, and only %s ran. Give more --runs",
                               expected, count_text(needed).text, count_text(judge->sales).text);
    }
    return NULL;
}

#define ENDLESS_WAIT "an endless wait, because buyers gave up (expect gave_up too, to allow that)"

/* Times are exact, as a rounded one could seem to meet the bound that it broke. */
static Label seen_text(const Expectation *expectation, int64_t value)
{
    if (expectation->subject == OF_VERDICT)
        return label_printf("%s", verdict_names[value]);
    return measures[expectation->measure].is_time ? duration_text(value) : count_text(value);
}

static bool saw_endless_wait(const Trial *trial)
{
    return trial->counts_gave_up && trial->most >= FOREVER;
}

static Label what_broke(const Trial *trial)
{
    const Expectation *expectation = &trial->expectation;
    if (trial->is_guard)
        return label_printf("one of those");
    if (expectation->subject == OF_VERDICT || trial->least >= trial->most ||
        saw_endless_wait(trial))
        return label_printf("something else");
    return label_printf("%s to %s, out of bounds", seen_text(expectation, trial->least).text,
                        seen_text(expectation, trial->most).text);
}

static char *found_in_each_sale(const Trial *trial, int64_t sales)
{
    bool is_one_verdict = trial->expectation.subject == OF_VERDICT && trial->least == trial->most;
    if (trial->broken > 0 && sales > 1 && !is_one_verdict)
        return g_strdup_printf("%s in %s of %s sales, first with seed %" PRId64 "%s",
                               what_broke(trial).text, count_text(trial->broken).text,
                               count_text(sales).text, trial->first_broken_seed,
                               saw_endless_wait(trial) ? "; some had " ENDLESS_WAIT : "");
    if (trial->least > trial->most)
        return g_strdup("unknown");
    if (saw_endless_wait(trial))
        return g_strdup(ENDLESS_WAIT);
    Label least = seen_text(&trial->expectation, trial->least);
    if (sales == 1)
        return g_strdup(least.text);
    if (trial->least == trial->most)
        return g_strdup_printf("%s in all %s sales", least.text, count_text(sales).text);
    return g_strdup_printf("%s to %s in %s sales", least.text,
                           seen_text(&trial->expectation, trial->most).text,
                           count_text(sales).text);
}

static Check check_across_sales(const Trial *trial, const Summary *summary)
{
    const Expectation *expectation = &trial->expectation;
    const Spread *spread = &summary->spreads[expectation->measure];
    if (list_length(spread->bins) == 0 || trial->least > trial->most)
        return (Check){.found = g_strdup("unknown")};
    bool of_share = expectation->subject == OF_SHARE;
    if (!of_share && saw_endless_wait(trial))
        return (Check){.found = g_strdup(ENDLESS_WAIT), .passed = isinf(expectation->max)};
    double mean = trial->counts_gave_up ? (double)trial->sum / (double)summary->runs : spread->mean;
    Label value =
        of_share ? percent_text(spread->share) : measure_mean_words(expectation->measure, mean);
    return (Check){
        .found = g_strdup_printf("%s %s %s", value.text, of_share ? "of" : "over",
                                 counted(summary->runs, "sale").text),
        .passed = expectation_admits(expectation, of_share ? spread->share : mean),
    };
}

static Check check_of(const Trial *trial, int64_t sales, const Summary *summary)
{
    if (!applies_to_each_sale(&trial->expectation))
        return check_across_sales(trial, summary);
    return (Check){.found = found_in_each_sale(trial, sales),
                   .passed = sales > 0 && trial->broken == 0};
}

int64_t judge_failing_seed(const Judge *judge, const Summary *summary, const Outcome *worst)
{
    int64_t first = INT64_MAX;
    for (guint i = 0; i < judge->trials->len; i++) {
        const Trial *trial = trial_at(judge, i);
        Check check = check_of(trial, judge->sales, summary);
        g_free(check.found);
        if (check.passed)
            continue;
        int64_t value = 0;
        bool is_admitted = read_value(trial, worst, &value) && admits(&trial->expectation, value);
        if (!is_admitted && !is_excused(judge, trial, worst))
            return worst->seed;
        first = MIN(first, trial->first_broken_seed);
    }
    return first < INT64_MAX ? first : worst->seed;
}

static char *expected_text(const Trial *trial)
{
    if (!trial->is_guard)
        return expectation_text(&trial->expectation);
    return g_strdup("no stuck sale, and no corruption that the expect does not name");
}

GArray *judge_checks(const Judge *judge, const Summary *summary)
{
    GArray *checks = checks_new();
    for (guint i = 0; i < judge->trials->len; i++) {
        const Trial *trial = trial_at(judge, i);
        /* The guard comes last, and is worth a word only if it alone fails. */
        if (trial->is_guard && (trial->broken == 0 || !checks_passed(checks)))
            continue;
        Check check = check_of(trial, judge->sales, summary);
        check.expected = expected_text(trial);
        g_array_append_val(checks, check);
    }
    return checks;
}
