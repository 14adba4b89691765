/*
 * One thing that happened. The checker knows a sale by these alone, whoever recorded them. A source
 * leaves out what it cannot see, and the checker then treats that as unknown.
 */
#pragma once

#include "result/story.h"

/* Each has a time and a key. The comments name its other fields. */
typedef enum {
    /* What the server did to the lock. Who held it follows from these. */
    EVENT_GRANTED,  /* hold, buyer, requested, lease (0 for none), token: a hold begins */
    EVENT_EXTENDED, /* hold, lease: its lock now lasts that long from here; 0 for ever */
    EVENT_REGAINED, /* hold, lease, effect: its renewal made a lost lock its own again.
 No EVENT_RENEWAL follows */
    EVENT_REMOVAL,  /* hold, effect: its release ran, perhaps long after the hold had ended */
    EVENT_INJECTED, /* hold, fault, place, length, nodes, takes_lock: a fault struck */

    /* What a client did or was told. */
    EVENT_ADMITTED,     /* as EVENT_GRANTED, but the buyer was told yes and nothing was granted */
    EVENT_REFUSED,      /* buyer. Optional: it is only for the steps */
    EVENT_TURNED_AWAY,  /* buyer; gave_up, or else it was refused and then saw no stock */
    EVENT_READ,         /* hold, stock, and work if there was stock */
    EVENT_RENEWAL,      /* hold, answer */
    EVENT_CHECKED,      /* hold, answer: it asked whether the lock is still its own. Optional */
    EVENT_WROTE,        /* hold, stock, is_blind. Optional */
    EVENT_FINISHED,     /* hold, ending, item, work, request: the end of the update */
    EVENT_RELEASING,    /* hold: the release is about to be sent */
    EVENT_RELEASED,     /* hold, answer: it ends. Any EVENT_REMOVAL that is known comes first */
    EVENT_ABANDONED,    /* hold, ending: it ends with no release */
    EVENT_COMPENSATING, /* hold: its order is queued for cancelling */
    EVENT_CANCELLED,    /* hold, stock */

    /* Only for carts, quantities, repeats and returns. */
    EVENT_WANTS,   /* hold, units, earlier, is_repeat: follows its grant. Without it, one unit */
    EVENT_WAITING, /* hold, host: the buyer keeps that hold's cart, and waits for this key's lock */
    EVENT_WAITED,  /* hold: that wait is over */
    EVENT_RETURNED, /* hold, stock: its unpaid order's units went back, perhaps not for the first
                       time */
} EventKind;

typedef enum { ANSWER_YES, ANSWER_NO, ANSWER_NONE } Answer;

/* What a call did at the server. */
typedef enum {
    EFFECT_AS_TOLD, /* only its reply is known; as a removal, the reply was yes */
    EFFECT_NONE,    /* the lock was not the caller's, and still is not */

    EFFECT_REVIVED,   /* a renewal set a key that was absent */
    EFFECT_TOOK_OVER, /* a renewal overwrote the key of another hold */

    EFFECT_FREED_OWN,
    EFFECT_FREED_ANOTHERS,
    EFFECT_FREED,    /* a release removed the key, which does not show whose it was */
    EFFECT_MISSED,   /* a release left the caller's own lock as it was */
    EFFECT_UNNESTED, /* a release took back one of its owner's entries, and another remains */
} Effect;

typedef struct {
    Micros at;
    union {
        Micros requested, work, length;
    };
    Micros lease;
    union {
        int64_t token, request; /* 0 for none */
    };
    int32_t key;  /* as checker_add_key numbered it */
    int32_t hold; /* from 1, in the order in which the holds of all keys began */
    int32_t line; /* of a capture, or 0. If one event has a line, all must, in rising order */
    union {
        int32_t buyer, stock, item, nodes, units, host;
    };
    int32_t earlier; /* the hold before it in its cart, or 0 */
    uint8_t kind;
    union {
        uint8_t ending, answer, effect, fault;
    };
    uint8_t failpoint;
    union {
        bool takes_lock, gave_up, is_repeat;
        bool is_blind; /* the write sets a value, whatever the stock is by then */
    };
} Event;
