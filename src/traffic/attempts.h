/*
 * The latest attempt of each owner or connection at each key. Nothing shows that a client has given
 * up, so the table has a fixed size, and a new attempt takes the place of an old one.
 */
#pragma once

#include "traffic/command.h"

typedef struct {
    uint64_t tag;
    Spot last;
    TrafficClient client;
    union {
        struct { /* at a lock */
            uint64_t owner;
            Micros first, lease;
            bool is_waiting;    /* or else its hold has begun, or is over */
            bool is_unanswered; /* only the replay says that it was refused */
            bool may_have_won;
        };
        struct { /* to read a stock */
            int64_t figure, version, hold;
            int32_t unused; /* reads of this version that no write has followed */
        };
    };
} Attempted;

typedef struct {
    Attempted *slots;
} Attempts;

void attempts_clear(Attempts *attempts);

/* NULL if there is none. */
Attempted *attempts_find(const Attempts *attempts, uint64_t key, uint64_t who);

/* A new one is all zeros. The pointer is good until the next call of this. */
Attempted *attempts_enter(Attempts *attempts, uint64_t key, uint64_t who);
