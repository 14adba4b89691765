/*
 * A lock is one file that fills in a LockType, and one row of the table in lock.c. It is plain
 * blocking code, and runs unchanged in the real world and in the virtual one.
 */
#pragma once

#include "result/story.h"
#include "world/world.h"

typedef enum {
    ATTEMPT_GRANTED,
    ATTEMPT_REFUSED,
    ATTEMPT_FAILED, /* no answer came */
} Attempt;

typedef enum { OWNED_YES, OWNED_NO, OWNED_UNKNOWN } Owned;

typedef enum {
    FOUND_FREE,
    FOUND_TAKEN,
    FOUND_JAMMED, /* taken, and nothing but a release will ever free it */
} Inspection;

typedef enum {
    LOCK_ON_SERVER = 1 << 0, /* buyers reach it over a network */
    LOCK_ON_REDIS = 1 << 1 | LOCK_ON_SERVER,
    LOCK_EXPIRES = 1 << 2,
    LOCK_CHECKS_OWNER = 1 << 3, /* by the value of the `owner` key */
    LOCK_RENEWS_BY_DEFAULT = 1 << 4,
    LOCK_FENCES = 1 << 5,
    LOCK_BLOCKS = 1 << 6, /* attempt() waits until its deadline, so buyers do not poll */
    LOCK_SUBSCRIBES = 1 << 7,
    LOCK_PER_HOST = 1 << 8,
    LOCK_ON_MANY_NODES = 1 << 9,
    LOCK_TWO_STEP_ACQUIRE = 1 << 10,  /* it reaches mid-acquire */
    LOCK_TWO_STEP_RELEASE = 1 << 11,  /* it reaches mid-release */
    LOCK_DERIVES_KEYS = 1 << 12,      /* its scripts make keys of their own */
    LOCK_OPAQUE = 1 << 13,            /* the user's own: we know only its answers */
    LOCK_FIT_FOR_USE = 1 << 14,       /* one of the best of its family, and not just a lesson */
    LOCK_IN_ADAPTER = 1 << 15,        /* another process works it, and may renew it unseen */
    LOCK_NEEDS_REAL_SERVER = 1 << 16, /* virtual time has no model of it */
    LOCK_ON_POSTGRES = 1 << 17 | LOCK_NEEDS_REAL_SERVER | LOCK_ON_SERVER,
    LOCK_ON_ZOOKEEPER = 1 << 18 | LOCK_NEEDS_REAL_SERVER | LOCK_ON_SERVER,
    LOCK_HELD_BY_CONNECTION = 1 << 19, /* it lasts until the server sees that close */
    LOCK_IS_TRANSACTION = 1 << 20,     /* on the stock's row: the release commits the update */
    LOCK_ALWAYS_RENEWS = 1 << 21,      /* whatever the `renew` key says */
    LOCK_REENTRANT = 1 << 22,          /* its owner may enter again */
} LockFlags;

typedef struct LockType LockType;

/* What all the buyers of one sale share of its lock. */
typedef struct {
    const LockType *type;
    const Scenario *scenario;
    const char *key, *token_key;
    Label ttl_ms;
    Micros lease, renew; /* as planned, unless set_up learns otherwise from the server */
    int nodes;
    bool fenced;         /* a grant must come with a token */
    bool losers_free_it; /* who undoes a minority of votes deletes the holder's keys too */
    void *state;         /* the type's own */
} SharedLock;

/* One buyer's end of it. */
typedef struct Lock {
    const SharedLock *shared;
    Task *task;
    int buyer; /* 0 for the supervisor */
    Label owner;
    int64_t token;
    unsigned nodes_held; /* a bit for each server that granted */
    bool release_freed;  /* a release that reported success is known to have freed the lock */
    void *state;         /* the type's own */
    /* Marks a place where faults strike. False if the buyer cannot go on. */
    bool (*failpoint)(struct Lock *lock, Failpoint at);
} Lock;

/* Only attempt and release are required. */
struct LockType {
    const char *name, *summary;
    LockFlags flags;
    /* Why two buyers can be inside at once with no lease lapsed, if they can. */
    const char *leak;

    /* For a name that stands for several types: the one that this scenario means. */
    const LockType *(*choose)(const Scenario *scenario, GError **error);
    /* Refuses a scenario in which the lock could never work. */
    bool (*check)(const Scenario *scenario, GError **error);
    void (*set_up)(SharedLock *shared, Task *supervisor);
    void (*tear_down)(SharedLock *shared, Task *supervisor);
    void (*open)(Lock *lock);
    void (*close)(Lock *lock);
    void (*freeze)(Lock *lock, bool is_frozen); /* a pause begins, or ends */

    Attempt (*attempt)(Lock *lock, Micros deadline);
    void (*abandon)(Lock *lock);         /* a blocked waiter gives up, or a poll got no answer */
    void (*drop_connection)(Lock *lock); /* the holder has crashed, or its release has failed */
    Owned (*renew)(Lock *lock);
    Owned (*owned)(Lock *lock);
    Release (*release)(Lock *lock);
    Inspection (*inspect)(Lock *lock); /* for the supervisor, while no live buyer holds it */
};

extern const LockType *const lock_types[]; /* in teaching order, ending in NULL */

/* NULL if there is none of that name. */
const LockType *lock_type_named(const char *name);

static inline bool lock_is(const LockType *type, LockFlags flags)
{
    return (type->flags & flags) == flags;
}

static inline int lock_quorum(const SharedLock *shared)
{
    return shared->nodes / 2 + 1;
}
