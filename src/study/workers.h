/* Worker threads, and the progress bar that the calling thread keeps up while they work. */
#pragma once

#include "study/study.h"

#include <stdatomic.h>

typedef struct {
    atomic_int_fast64_t done;
    int64_t total;
} Progress;

/* Runs `work` on that many threads at once, and returns when all have. */
bool workers_run(int threads, void (*work)(void *context), void *context, const Progress *progress,
                 const Watcher *watcher, GError **error);
