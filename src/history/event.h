/* One thing that a buyer did or was told. The audit knows a sale by these alone. */
#pragma once

#include "result/story.h"

typedef enum {
    EVENT_GRANTED,      /* hold, buyer, requested */
    EVENT_READ,         /* hold, stock, and work if there was stock */
    EVENT_WROTE,        /* hold, stock */
    EVENT_FINISHED,     /* hold, ending, item, work: the end of the update */
    EVENT_RENEWAL,      /* hold, renewed */
    EVENT_RELEASING,    /* hold: the release is about to be sent */
    EVENT_RELEASED,     /* hold, release, freed */
    EVENT_INJECTED,     /* hold, fault, place, length, takes_lock */
    EVENT_ABANDONED,    /* hold, ending: it ends with no release */
    EVENT_COMPENSATING, /* hold: its order is queued for cancelling */
    EVENT_CANCELLED,    /* hold, stock */
    EVENT_TURNED_AWAY,  /* gave_up, or else it was refused and then saw no stock */
} EventKind;

typedef struct {
    Micros at;
    union {
        Micros requested, work, length;
    };
    int32_t hold;
    union {
        int32_t buyer, stock, item;
    };
    uint8_t kind;
    union {
        uint8_t ending, release, fault;
    };
    uint8_t place;
    union {
        bool renewed, freed, takes_lock, gave_up;
    };
} Event;
