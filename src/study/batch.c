#include "study/batch.h"

#include "base/interrupt.h"
#include "study/workers.h"
#include "world/virtual/virtual.h"

#include <pthread.h>

bool world_check_for(const Plan *plan, const StudyOptions *options, GError **error)
{
    return plan->engine == ENGINE_VIRTUAL ||
           real_world_check(&plan->needs, &options->servers, error);
}

World *world_for(const Plan *plan, const StudyOptions *options, GError **error)
{
    if (plan->engine == ENGINE_VIRTUAL)
        return virtual_world_new(&plan->needs, POLLS_PARKED);
    return real_world_new(&plan->needs, &options->servers, error);
}

typedef struct {
    Batch *batches;
    size_t count;
    const StudyOptions *options;
    atomic_int_fast64_t *next_runs; /* of each batch */
    Progress progress;
    atomic_bool has_failed;
    pthread_mutex_t results; /* guards the batches' results, and these two */
    GError *error;
    int64_t error_rank;
} Workload;

/* One worker's part of one batch. */
typedef struct {
    World *world;
    Tally *tally;
    Judge *judge;
} Share;

/* Of several failures the earliest sale's is kept, whichever thread met one first. */
static void fail(Workload *workload, size_t index, int64_t run, GError *error)
{
    int64_t rank = run;
    for (size_t i = 0; i < index; i++)
        rank += workload->batches[i].runs;
    pthread_mutex_lock(&workload->results);
    if (!workload->error || rank < workload->error_rank) {
        g_clear_error(&workload->error);
        workload->error = g_steal_pointer(&error);
        workload->error_rank = rank;
    }
    pthread_mutex_unlock(&workload->results);
    g_clear_error(&error);
    workload->has_failed = true;
}

static bool run_sale(Workload *workload, size_t index, int64_t run, Sale *sale, Share *share)
{
    const Batch *batch = &workload->batches[index];
    GError *error = NULL;
    if (!share->world)
        share->world = world_for(batch->plan, workload->options, &error);
    if (share->world) {
        int64_t seed = seed_after(batch->first_seed, run);
        Outcome outcome = sale_run(sale, batch->plan, share->world, seed, NULL, &error);
        if (sale_began(sale)) {
            tally_add(share->tally, &outcome);
            if (share->judge)
                judge_sale(share->judge, &outcome);
        }
        if (error && !interrupt_requested())
            g_prefix_error(&error, "with seed %" G_GINT64_FORMAT ": ", seed);
    }
    if (error)
        fail(workload, index, run, error);
    return !error;
}

static void hand_in(Workload *workload, Batch *batch, Share *share)
{
    pthread_mutex_lock(&workload->results);
    tally_merge(batch->tally, share->tally);
    if (share->judge)
        judge_merge(batch->judge, share->judge);
    if (batch->notes && share->world)
        note_add_all(batch->notes, world_notes(share->world));
    pthread_mutex_unlock(&workload->results);

    g_clear_pointer(&share->world, world_free);
    g_clear_pointer(&share->judge, judge_free);
    tally_free(share->tally);
}

static void work_on(Workload *workload, size_t index, Sale *sale)
{
    Batch *batch = &workload->batches[index];
    Share share = {.tally = tally_new()};
    pthread_mutex_lock(&workload->results);
    share.judge = batch->judge ? judge_fork(batch->judge) : NULL;
    pthread_mutex_unlock(&workload->results);
    /* Several at a time, so that the workers seldom meet at the counters. */
    int64_t handful = CLAMP(batch->runs / 1000, 1, 16);
    while (!workload->has_failed) {
        int64_t first = atomic_fetch_add(&workload->next_runs[index], handful), run = first;
        if (first >= batch->runs)
            break;
        while (run < MIN(first + handful, batch->runs) &&
               run_sale(workload, index, run, sale, &share))
            run++;
        workload->progress.done += run - first;
    }
    hand_in(workload, batch, &share);
}

static void work(void *context)
{
    Workload *workload = context;
    g_autoptr(Sale) sale = sale_new();
    for (size_t i = 0; i < workload->count && !workload->has_failed; i++)
        if (workload->next_runs[i] < workload->batches[i].runs)
            work_on(workload, i, sale);
}

bool batches_run(Batch *batches, size_t count, const StudyOptions *options, GError **error)
{
    g_autofree atomic_int_fast64_t *next_runs = g_new0(atomic_int_fast64_t, count + 1);
    Workload workload = {
        .batches = batches,
        .count = count,
        .options = options,
        .next_runs = next_runs,
        .results = PTHREAD_MUTEX_INITIALIZER,
    };
    for (size_t i = 0; i < count; i++)
        workload.progress.total += batches[i].runs;
    int most_threads = options->engine == ENGINE_REAL ? 1 : options->jobs;
    int threads = (int)MAX(MIN(workload.progress.total, most_threads), 1);
    if (!workers_run(threads, work, &workload, &workload.progress, &options->watcher, error))
        return false;
    if (workload.error)
        g_propagate_error(error, workload.error);
    return !workload.error;
}
