#include "study/workers.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

typedef struct {
    void (*work)(void *context);
    void *context;
    sem_t finished;
} WorkerPool;

static void *worker_main(void *context)
{
    WorkerPool *pool = context;
    pool->work(pool->context);
    sem_post(&pool->finished);
    return NULL;
}

static bool await_worker(WorkerPool *pool, Micros longest)
{
    Micros until = g_get_real_time() + longest;
    struct timespec deadline = {until / SECOND, until % SECOND * 1000};
    return sem_timedwait(&pool->finished, &deadline) == 0;
}

bool workers_run(int threads, void (*work)(void *context), void *context, const Progress *progress,
                 const Watcher *watcher, GError **error)
{
    WorkerPool pool = {.work = work, .context = context};
    sem_init(&pool.finished, 0, 0);
    g_autofree pthread_t *workers = g_new(pthread_t, threads);
    int started = 0;
    /* Fewer workers give the same result, only later. */
    while (started < threads && pthread_create(&workers[started], NULL, worker_main, &pool) == 0)
        started++;

    for (int finished = 0; finished < started;) {
        finished += await_worker(&pool, SECOND / 10);
        if (watcher->progressed)
            watcher->progressed(watcher->context, progress->done, progress->total);
    }
    for (int i = 0; i < started; i++)
        pthread_join(workers[i], NULL);
    sem_destroy(&pool.finished);
    return started > 0 || no_answer(error, "no thread could be started; raise ulimit -u or -v");
}
