/*
 * Buyers whose polls would all be refused, each with the schedule that it would have kept. It
 * answers one question: if the lock comes free now, whose poll gets there first?
 */
#pragma once

#include "world/world.h"

/* A place in a buyer's schedule. */
typedef struct {
    Micros arrival;   /* when its next poll reaches the server */
    int64_t attempts; /* made before that one */
    Random random;
} NextPoll;

typedef struct Parked {
    NextPoll next;
    const Distribution *retry;
    Micros busy; /* how long a poll takes, besides its sleep */
    Micros shortest_sleep;
    Micros period; /* from each poll to the next; 0 unless that is known to stay the same */
    Micros phase;  /* in the ring, or NOT_IN_RING */
    size_t index;  /* outside the ring */
    struct Parked *before, *after;
} Parked;

/* Most of many locks never have a crowd, so their rings start small. */
enum { FEW_BUCKETS = 16, RING_BUCKETS = 64 * 64 };

/*
 * Buyers with one fixed period keep their order for ever, so they stand in a ring, by phase, and
 * the next is found with no scan. The others' schedules are each played forward.
 */
typedef struct {
    Micros period;
    int shift; /* from a phase to its bucket */
    size_t in_ring;
    size_t bucket_count;
    uint64_t used_words, *used_buckets;
    Parked **buckets; /* each a circular list, by phase and then by coming */
    GPtrArray *others;
    GPtrArray *
        soon; /* has all the others who poll before `soon_until`, so that a hand-over is one scan */
    Micros soon_until;
    Parked *first;      /* what parking_first last found; NULL if that may have changed */
    GQueue unreachable; /* the fibers whose polls would all fail, and so can never be first */
} Parking;

void parking_init(Parking *parking, bool expects_crowd);
void parking_clear(Parking *parking);

void parking_add(Parking *parking, Parked *parked);
void parking_remove(Parking *parking, Parked *parked);

static inline bool parking_is_empty(const Parking *parking)
{
    return !parking->in_ring && !parking->others->len;
}

/* Whose poll arrives first at `now` or later, with its `next` moved there. Not if empty. */
Parked *parking_first(Parking *parking, Micros now);

/* The time from each poll to the next, if it is the same after so many attempts; or else 0. */
Micros parked_steady_period(const Parked *parked, int64_t attempts);

/* Skips polls until one arrives at `moment` or later, or `most_attempts` have been made. */
void parked_skip(const Parked *parked, NextPoll *next, Micros moment, int64_t most_attempts);
