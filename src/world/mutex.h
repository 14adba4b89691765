/*
 * Guards state that tasks share. It must never be held across a call that blocks, such as a sleep
 * or a command: virtual tasks take turns on one thread, so the next to want it would hang the sale.
 */
#pragma once

#include <pthread.h>

typedef pthread_mutex_t Mutex;

/* Such a mutex needs no destroying. */
#define MUTEX_UNLOCKED ((Mutex)PTHREAD_MUTEX_INITIALIZER)

static inline void mutex_lock(Mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

static inline void mutex_unlock(Mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}
