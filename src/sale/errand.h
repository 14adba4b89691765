/*
 * An errand is a request that a sale sends to itself later: a repeat of a purchase, or the
 * cancellation of an unpaid order. Each runs beside the buyers, in a task from a pool.
 */
#pragma once

#include "base/digest.h"
#include "world/mutex.h"
#include "world/world.h"

typedef struct Sale Sale;
typedef struct ErrandRunner ErrandRunner;

typedef struct {
    int number; /* from 1; errand_plan gives it */
    Micros due;
    int buyer;
    int64_t request;  /* for a cancellation, minus the hold of its order */
    int resends;      /* of a purchase: how many more may follow this one */
    int hazard;       /* of a purchase: the one that sent it again */
    int shelf, units; /* of a cancellation */
    bool is_repeat;   /* of a cancellation */
} Errand;

/* It must call note_departure. */
typedef void ErrandMain(Task *task, Sale *sale, const Errand *errand);

typedef struct {
    ErrandMain *run;
    Mutex mutex; /* guards the rest, and every runner */
    ErrandRunner *all, *idle;
    int planned;
    bool is_closing;
} ErrandPool;

typedef struct {
    ErrandRunner *runner; /* NULL for no errand */
    int number;
} ErrandTicket;

/* The sale stays open until the errand is done or called off. */
ErrandTicket errand_plan(Sale *sale, Task *sender, Errand errand);

/* False if it is too late: the errand has begun. */
bool errand_call_off(Sale *sale, ErrandTicket ticket);

/* Adds an item for each errand that has yet to begin. */
void errands_digest(const ErrandPool *pool, Digest *digest);

/* For the supervisor: before the sale, when the tasks are to end, and once they have. */
void errands_init(ErrandPool *pool, ErrandMain *run);
void errands_close(ErrandPool *pool);
void errands_clear(ErrandPool *pool);
