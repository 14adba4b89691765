#include "study/tune/trial.h"

#include "lock/own.h"
#include "scenario/tail.h"
#include "study/batch.h"

#include <math.h>

enum { SEEDS_IN_A_ROUND = 1000000000, SMALL_CROWD = 40 };

static void trial_free(void *data)
{
    Trial *trial = data;
    g_clear_pointer(&trial->summary, summary_free);
    g_free(trial);
}

GPtrArray *trials_new(void)
{
    return g_ptr_array_new_with_free_func(trial_free);
}

/* For the holder of a lock, forty buyers who never give up are the same as ten thousand. */
static bool small_crowd_will_do(const Tuner *tuner)
{
    const Scenario *given = &tuner->plan.scenario;
    return has_one_hold_per_item(given) && given->buyers > 10 * SMALL_CROWD &&
           given->arrivals_per_second == 0 && !given->arrivals.count && given->tries == UNLIMITED &&
           given->wait == FOREVER && lock_has_server(tuner->plan.lock);
}

/* Costs are in microseconds of a typical core. Skipped polls with a fixed period cost nothing. */
static double cost_of_commands(const Plan *plan, double commands)
{
    bool runs_each_poll = lock_is(plan->lock, LOCK_OPAQUE) && !own_lock_is_proven(&plan->scenario);
    if (lock_is(plan->lock, LOCK_BLOCKS) || runs_each_poll)
        return 2 * commands;
    return plan->scenario.retry.kind == DISTRIBUTION_FIXED ? 0 : commands / 100;
}

void trial_use_whole_crowd(Trial *trial, const Tuner *tuner)
{
    Plan whole = trial->plan, *plan = &whole;
    whole.scenario.buyers = tuner->plan.scenario.buyers;
    double crowd = (double)plan->scenario.buyers, holds = tuner->model.holds, each = 0;
    if (plan->lock->redis.subscribes)
        each = holds + crowd / 2;
    else if (!lock_is(plan->lock, LOCK_BLOCKS) && lock_has_server(plan->lock))
        each = holds * (double)distribution_time_at_tail(&plan->scenario.work, 1.0 / 3) /
               (double)(distribution_time_at_tail(&plan->scenario.retry, 0.5) + plan->scenario.rtt +
                        1);
    if (cost_of_commands(plan, crowd * each) > (double)SECOND / 2)
        return;
    trial->scenario.buyers = tuner->plan.scenario.buyers;
    trial->scenario.purchases = tuner->plan.scenario.purchases;
}

Trial *trials_add(GPtrArray *trials, const Tuner *tuner, Micros ttl, bool with_faults)
{
    const Scenario *given = &tuner->plan.scenario;
    Trial *trial = g_new0(Trial, 1);
    g_ptr_array_add(trials, trial);
    trial->scenario = *given;
    trial->scenario.ttl = ttl;
    if (given->renew > 0 && tuner->model.renew_share > 0)
        trial->scenario.renew = llround(tuner->model.renew_share * (double)ttl);
    if (small_crowd_will_do(tuner)) {
        int64_t purchases = given->buyers * given->purchases;
        trial->scenario.buyers = SMALL_CROWD;
        trial->scenario.purchases = purchases / SMALL_CROWD + (purchases > given->stock);
    }
    trial->scenario.faults = trial->faults;
    trial->scenario.fault_count = 0;
    for (size_t i = 0; with_faults && i < given->fault_count; i++)
        trial_add_fault(trial, given->faults[i]);
    Fault pause;
    if (with_faults && tuner_asked_pause(tuner, &pause))
        trial_add_fault(trial, pause);
    return trial;
}

void trial_add_fault(Trial *trial, Fault fault)
{
    g_assert(trial->scenario.fault_count < MOST_FAULTS);
    trial->faults[trial->scenario.fault_count++] = fault;
}

Trial *trials_add_pair(GPtrArray *trials, const Tuner *tuner, Micros ttl, Micros work)
{
    Trial *trial = trials_add(trials, tuner, ttl, false);
    Scenario *scenario = &trial->scenario;
    scenario->stock = scenario->buyers = 2;
    scenario->purchases = scenario->products = scenario->segments = 1;
    scenario->cart = scenario->quantity = (CountRange){1, 1};
    scenario->unpaid = 0;
    scenario->client_timeout = FOREVER;
    scenario->arrivals_per_second = 0;
    scenario->arrivals = (Distribution){0};
    scenario->work = (Distribution){.kind = DISTRIBUTION_FIXED, .low = work, .high = work};
    scenario->tries = UNLIMITED;
    scenario->wait = scenario->timeout = FOREVER;
    return trial;
}

Trial *trials_add_crash(GPtrArray *trials, const Tuner *tuner, Micros ttl)
{
    Trial *trial = trials_add_pair(trials, tuner, ttl, 0);
    trial_add_fault(trial,
                    (Fault){.kind = FAULT_CRASH, .at = AT_AFTER_READ, .hold = 1, .nodes = 1});
    return trial;
}

bool trial_can_run(Trial *trial)
{
    return plan_make(&trial->plan, &trial->scenario, ENGINE_VIRTUAL, NULL);
}

void trial_change_lock(Trial *trial, LockPick lock)
{
    size_t count = trial->scenario.fault_count;
    trial->scenario.lock = (char *)lock_type_picked(lock)->name;
    trial->scenario.fault_count = 0;
    trial_can_run(trial);
    for (size_t i = 0; i < count; i++)
        if (plan_check_fault(&trial->plan, &trial->faults[i], NULL))
            trial_add_fault(trial, trial->faults[i]);
}

int64_t trial_sales_with(const Trial *trial, Measure measure)
{
    return llround(trial_spread(trial, measure)->share * (double)trial->summary->runs);
}

bool tuner_asked_pause(const Tuner *tuner, Fault *pause)
{
    const Scenario *scenario = &tuner->plan.scenario;
    *pause = (Fault){.kind = FAULT_PAUSE,
                     .at = AT_BEFORE_WRITE,
                     .hold = 1,
                     .nodes = 1,
                     .length = tuner->asked->pause};
    return pause->length > 0 && !scenario_has_fault(scenario, FAULT_PAUSE);
}

/* What one more sale like this one costs, in microseconds of a typical core. */
static double cost_of_sale(const Plan *plan, const Summary *sale)
{
    double holds = sale->spreads[TIMING_HOLD_COUNT].mean,
           trips = sale->spreads[TOTAL_LOCK_ROUND_TRIPS].mean;
    double renewals = plan->renew ? sale->spreads[TOTAL_LAST_ORDER].mean / (double)plan->renew : 0;
    double nodes = MAX(plan->needs.lock_nodes, 1), crowd = (double)plan->scenario.buyers;
    /* A large crowd's stacks miss the cache. */
    return 10 + nodes * (crowd * (crowd > 1000 ? 5 : 1) + 3 * (holds + renewals)) +
           cost_of_commands(plan, trips / nodes);
}

typedef struct {
    const Tuner *tuner;
    double budget;
} Progress;

static void show_progress(void *context, int64_t done, int64_t total)
{
    const Progress *progress = context;
    const Watcher *watcher = &progress->tuner->options->watcher;
    double spent = progress->tuner->spent + progress->budget * (double)done / (double)MAX(total, 1);
    if (watcher->progressed)
        watcher->progressed(watcher->context, MIN(llround(100 * spent / WHOLE_BUDGET), 99), 100);
}

/* The first sale of each batch shows its cost, and so how many more fit in the budget. */
static bool run_batches(Tuner *tuner, const GPtrArray *trials, Batch *batches, double budget,
                        GError **error)
{
    guint count = trials->len;
    Progress progress = {tuner, 0};
    StudyOptions options = {.engine = ENGINE_VIRTUAL,
                            .jobs = tuner->options->jobs,
                            .watcher = {.context = &progress, .progressed = show_progress}};
    if (!batches_run(batches, count, &options, error))
        return false;
    for (guint i = 0; i < count; i++) {
        g_autoptr(Summary) first = tally_summarise(batches[i].tally);
        double cost = cost_of_sale(batches[i].plan, first), runs = budget * 1e6 / count / cost;
        /* A large sale gets up to three times the budget, or a share would rest on a handful. */
        runs = fmax(runs, fmin(3 * runs, 1000 * budget / count));
        double least = (double)((const Trial *)trials->pdata[i])->least_runs;
        if (least * cost <= (double)(30 * SECOND))
            runs = fmax(runs, least);
        double asked = (double)tuner->options->runs;
        if (asked > 0)
            runs = budget == CONFIRM_BUDGET ? asked : fmin(runs, asked);
        batches[i].runs = (int64_t)CLAMP(runs, 1, SEEDS_IN_A_ROUND) - 1;
        batches[i].first_seed = seed_after(batches[i].first_seed, 1);
    }
    progress.budget = budget;
    return batches_run(batches, count, &options, error);
}

bool trials_run(Tuner *tuner, GPtrArray *trials, double budget, GError **error)
{
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        if (!plan_make(&trial->plan, &trial->scenario, ENGINE_VIRTUAL, error))
            return false;
    }
    int64_t seed = seed_after(tuner->plan.scenario.seed, tuner->rounds++ * SEEDS_IN_A_ROUND);
    g_autofree Batch *batches = g_new0(Batch, trials->len + 1);
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        batches[i] =
            (Batch){.plan = &trial->plan, .first_seed = seed, .runs = 1, .tally = tally_new()};
    }
    bool done = run_batches(tuner, trials, batches, budget, error);
    for (guint i = 0; i < trials->len; i++) {
        ((Trial *)trials->pdata[i])->summary = tally_summarise(batches[i].tally);
        tally_free(batches[i].tally);
    }
    tuner->spent += budget;
    return done;
}
