/*
 * A hash of a small sale's state, by which a search knows a state that it has met before.
 *
 * A state is a set of items, each a sequence of values. Three things do not change the hash: the
 * buyers' names, the time of day, and a shift of less than the resolution in a pending time.
 * A detailed digest keeps the names, since they decide carts, segments and a script's arguments.
 */
#pragma once

#include "base/duration.h"

enum { DIGEST_BUYERS = 3, DIGEST_MENTIONS = 16, DIGEST_READINGS = 64 };

/* Every buyer's name as a lock's owner begins with this, and its number follows. */
#define OWNER_PREFIX "buyer-"

/* A number that was read from a server's clock, such as a fencing token. Only its rank counts. */
typedef struct {
    Micros value;
    uint64_t place;
    int buyer;
} ClockReading;

typedef struct {
    Micros now, resolution;
    bool expects_faults; /* so what only a fault could bring back is part of the state too */
    bool is_detailed;    /* it has all that a sale which is not plain remembers */
    Micros clock;        /* what the servers' clocks say, roughly */
    uint64_t of_buyer[DIGEST_BUYERS + 1]; /* the items that mention each; at 0, all the items */
    ClockReading readings[DIGEST_READINGS];
    int reading_count;

    /* The item that is being added. */
    uint64_t item;
    int mentions[DIGEST_MENTIONS];
    int mention_count, first_reading;
} Digest;

void digest_open(Digest *digest, Micros now, Micros resolution);

/* The hash. After this call, `of_buyer` tells the buyers apart without their names. */
uint64_t digest_close(Digest *digest);

/* Adds a value to the item. */
static inline void digest_add(Digest *digest, int64_t value)
{
    digest->item = (digest->item ^ (uint64_t)value) * UINT64_C(0x9e3779b97f4a7c15);
    digest->item ^= digest->item >> 32;
}

/* 0 is nobody. */
void digest_add_buyer(Digest *digest, int buyer);

/* A moment of the sale that has yet to come. */
void digest_add_moment(Digest *digest, Micros moment);

/* These may be clock readings, and text may also name buyers. */
void digest_add_number(Digest *digest, int64_t number);
void digest_add_text(Digest *digest, const char *text, size_t length);

/* Ends the item. The order of items does not matter. */
void digest_end_item(Digest *digest);
