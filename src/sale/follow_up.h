/*
 * A follow-up is a request that a sale sends to itself later: a repeat of a purchase, or the
 * cancellation of an unpaid order. Each runs beside the buyers, in a task from a pool.
 */
#pragma once

#include "base/digest.h"
#include "sale/pool.h"

#include <stdatomic.h>

typedef struct FollowUpRunner FollowUpRunner;

typedef struct {
    int number; /* from 1; follow_up_plan gives it */
    Micros due;
    int buyer;
    int64_t request;  /* for a cancellation, minus the hold of its order */
    int resends;      /* of a purchase: how many more may follow this one */
    int hazard;       /* of a purchase: the one that sent it again */
    int shelf, units; /* of a cancellation */
    bool is_repeat;   /* of a cancellation */
} FollowUp;

/* It must call note_departure. */
typedef void FollowUpMain(Task *task, Sale *sale, const FollowUp *follow_up);

typedef struct {
    FollowUpMain *run;
    Pool pool;
    atomic_int planned;
    /* The pool's mutex guards these. */
    int in_line; /* those of follow_up_line_up that have not begun */
    GQueue rest; /* the later ones of those, which have no task yet */
} FollowUps;

typedef struct {
    FollowUpRunner *runner; /* NULL for no follow-up */
    int number;
} FollowUpTicket;

void follow_ups_init(Sale *sale, FollowUpMain *run);
void follow_ups_clear(FollowUps *follow_ups);

/* The sale stays open until the follow-up is done or called off. */
FollowUpTicket follow_up_plan(Sale *sale, Task *sender, FollowUp follow_up);

/*
 * The same, for follow-ups that come in the order in which they are due. Only the first few have a
 * task, so a million may wait.
 */
void follow_up_line_up(Sale *sale, Task *sender, FollowUp follow_up);

/* False if it is too late: the follow-up has begun. */
bool follow_up_call_off(Sale *sale, FollowUpTicket ticket);

/* Adds an item for each follow-up that has yet to begin. */
void follow_ups_digest(const FollowUps *follow_ups, Digest *digest);
