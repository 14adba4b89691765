/*
 * A lock is one file that fills in a LockType, and one row of the table in lock.c. It is plain
 * blocking code, and runs unchanged in the real world and in the virtual one.
 */
#pragma once

#include "history/event.h"
#include "world/world.h"

typedef enum {
    ATTEMPT_GRANTED,
    ATTEMPT_REFUSED,
    ATTEMPT_FAILED,  /* no answer came */
    ATTEMPT_ABORTED, /* the server ended the wait, to break a deadlock */
} Attempt;

typedef enum { OWNED_YES, OWNED_NO, OWNED_UNKNOWN } Owned;

typedef enum {
    FOUND_FREE,
    FOUND_TAKEN,
    FOUND_JAMMED, /* taken, and nothing but a release will ever free it */
} Inspection;

/* Where a lock is kept. */
typedef enum {
    BACKEND_IN_PROCESS,
    BACKEND_REDIS,
    BACKEND_POSTGRES,
    BACKEND_ZOOKEEPER,
} LockBackend;

/* What a lock needs of Redis, beyond its keys on one server. */
typedef struct {
    bool many_nodes;
    bool subscribes;
    bool derives_keys; /* its scripts make keys of their own */
} RedisNeeds;

/* What a lock does. */
typedef enum {
    LOCK_EXPIRES = 1 << 0,
    LOCK_CHECKS_OWNER = 1 << 1, /* by the value of the `owner` key */
    LOCK_REENTRANT = 1 << 2,    /* its owner may enter again */
    LOCK_RENEWS_BY_DEFAULT = 1 << 3,
    LOCK_ALWAYS_RENEWS = 1 << 4, /* whatever the `renew` key says */
    LOCK_FENCES = 1 << 5,
    LOCK_BLOCKS = 1 << 6, /* attempt() waits until its deadline, so buyers do not poll */
    LOCK_PER_HOST = 1 << 7,
    LOCK_TWO_STEP_ACQUIRE = 1 << 8,    /* it reaches mid-acquire */
    LOCK_TWO_STEP_RELEASE = 1 << 9,    /* it reaches mid-release */
    LOCK_HELD_BY_CONNECTION = 1 << 10, /* until that closes; one release frees a whole cart */
    LOCK_IS_TRANSACTION = 1 << 11,     /* on the stock's row: the release commits the update */
    LOCK_OPAQUE = 1 << 12,             /* the user's own: we know only its answers */
    LOCK_IN_ADAPTER = 1 << 13,         /* another process works it, and may renew it unseen */
} LockFlags;

/* The purposes for which advice and studies pick a lock. Each has exactly one. */
typedef enum {
    PICK_NEVER,
    PICK_NO_LOCK,  /* the baseline, which every lock must beat */
    PICK_MUTEX,    /* on one host, it can never be lost */
    PICK_SIMPLE,   /* the plainest that all hosts share, that expires and that checks its owner */
    PICK_MAJORITY, /* it outlives the loss of a server */
    PICK_FAIR,     /* waiters sleep, and are served in order */
} LockPick;

/* What we think of a lock. No sale depends on it. */
typedef struct {
    bool is_fit_for_use; /* one of the best of its family, and not just a lesson */
    LockPick pick;
} LockOpinion;

typedef struct LockType LockType;

/* What all the buyers of one sale share of one of its locks. */
typedef struct {
    const LockType *type;
    const Scenario *scenario;
    int number;   /* among the sale's locks, from 0 */
    Label suffix; /* that tells its names from the others'; empty if it is the only one */
    const char *key, *token_key;
    Label ttl_ms;
    Micros lease, renew; /* as planned, unless set_up learns otherwise from the server */
    int nodes;
    bool fenced;         /* a grant must come with a token */
    bool losers_free_it; /* who undoes a minority of votes deletes the holder's keys too */
    bool has_one_thread; /* as a virtual sale has */
    void *state;         /* the type's own */
} SharedLock;

/* One buyer's end of it. */
typedef struct Lock {
    const SharedLock *shared;
    Task *task;
    int buyer;      /* 0 for the supervisor */
    int follow_up;  /* numbers the repeat or return that it is for, from 1; 0 for the buyer's own
                    purchase */
    bool is_nested; /* the buyer holds its cart's earlier locks */
    Label owner;
    int64_t token;
    unsigned nodes_held; /* a bit for each server that granted */
    Effect effect; /* of its last call, if it saw more than the reply says; the sale resets it */
    Micros lease_seen; /* after its last call, on the key itself; FOREVER for none; 0 if not seen */
    Likeness likeness; /* after an opaque lock's last attempt */
    void *state;       /* the type's own */
    /* Marks a place where faults strike. False if the buyer cannot go on. */
    bool (*failpoint)(struct Lock *lock, Failpoint at);
} Lock;

/* Only attempt and release are required. */
struct LockType {
    const char *name, *summary;
    LockBackend backend;
    RedisNeeds redis;
    LockFlags flags;
    LockOpinion opinion;
    /* Why two buyers can be inside at once with no lease lapsed, if they can. */
    const char *leak;

    /* What `ttl none` makes of it. NULL if it has no TTL, or cannot do without. */
    const LockType *without_ttl;

    /* For a name that stands for several types: the one that this scenario means. */
    const LockType *(*choose)(const Scenario *scenario, GError **error);
    /* Refuses a scenario in which the lock could never work. */
    bool (*check)(const Scenario *scenario, GError **error);
    /* How soon after an attempt its grant must be heard of, if it can be too late. */
    Micros (*validity)(const Scenario *scenario);
    void (*set_up)(SharedLock *shared, Task *supervisor);
    void (*tear_down)(SharedLock *shared, Task *supervisor);
    void (*open)(Lock *lock);
    void (*move)(Lock *lock); /* `shared` may be another lock now; the buyer holds none */
    void (*close)(Lock *lock);
    void (*freeze)(Lock *lock, bool is_frozen); /* a pause begins, or ends */
    /* For a lock that renews by itself: another thread calls `renewed(lock)`. NULL ends that. */
    void (*watch_renewals)(Lock *lock, void (*renewed)(void *lock));
    /*
     * For a lock whose traffic is not ours: does each fault that strikes the traffic. If the
     * grant's reply can be struck, attempt() reaches AT_GRANT itself.
     */
    void (*inject)(Lock *lock, const Fault *fault);

    Attempt (*attempt)(Lock *lock, Micros deadline);
    void (*stop_polling)(Lock *lock);    /* a buyer's last attempt has failed */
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

const LockType *lock_type_picked(LockPick pick);

static inline bool lock_has_server(const LockType *type)
{
    return type->backend != BACKEND_IN_PROCESS;
}

/* Virtual time has a model of Redis, but of no other server. */
static inline bool lock_needs_real_server(const LockType *type)
{
    return lock_has_server(type) && type->backend != BACKEND_REDIS;
}

static inline bool lock_is(const LockType *type, LockFlags flags)
{
    return (type->flags & flags) == flags;
}

/* Buyers are dealt across the hosts. A buyer's follow-up may reach another host than it did. */
static inline int lock_host(const Lock *lock)
{
    return (int)((lock->buyer - 1 + lock->follow_up) % lock->shared->scenario->hosts);
}

static inline int lock_quorum(const SharedLock *shared)
{
    return shared->nodes / 2 + 1;
}
