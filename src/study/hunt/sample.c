#include "study/hunt/sample.h"

#include "study/hunt/generator.h"
#include "study/workers.h"

#include <pthread.h>

typedef struct {
    const SearchSpace *space;
    Sample *sample;
    Micros deadline;
    Progress progress;       /* its count is also the number of the next sale */
    pthread_mutex_t ending;  /* guards the sample, and what follows */
    atomic_int_fast64_t end; /* no sale from this number on is of interest */
    GError *error;
} Sampler;

/* Of several finds or errors the earliest counts, whichever thread met one first. */
static void end_at(Sampler *sampler, int64_t number, const Case *found, const GError *error)
{
    pthread_mutex_lock(&sampler->ending);
    if (number < sampler->end) {
        sampler->end = number;
        sampler->sample->found = found != NULL;
        if (found)
            sampler->sample->sale = *found;
        g_clear_error(&sampler->error);
        sampler->error = error ? g_error_copy(error) : NULL;
    }
    pthread_mutex_unlock(&sampler->ending);
}

static void work(void *context)
{
    Sampler *sampler = context;
    g_auto(Runner) runner = runner_open(sampler->space);
    for (int64_t number; (number = sampler->progress.done++) < sampler->end;) {
        Case sale = generate_case(sampler->space, number);
        bool is_late = g_get_monotonic_time() >= sampler->deadline;
        bool fails = !is_late && runner_case_fails(&runner, &sale);
        if (is_late || fails || runner.error)
            end_at(sampler, number, fails ? &sale : NULL, runner.error);
    }
    sampler->progress.done--;
}

bool sample_run(const SearchSpace *space, int64_t most_sales, Micros deadline,
                const StudyOptions *options, Sample *sample, GError **error)
{
    Sampler sampler = {
        .space = space,
        .sample = sample,
        .deadline = deadline,
        .progress = {0, most_sales},
        .ending = PTHREAD_MUTEX_INITIALIZER,
        .end = most_sales,
    };
    *sample = (Sample){0};
    if (!workers_run(MAX(options->jobs, 1), work, &sampler, &sampler.progress, &options->watcher,
                     error))
        return false;
    sample->tried = sampler.end + sample->found;
    if (sampler.error)
        g_propagate_error(error, sampler.error);
    return !sampler.error;
}
