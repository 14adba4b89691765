/*
 * Finds the locks in a Redis server's traffic, by their effects. A write that makes an absent key
 * exist, with an owner in it, is a grant. A change of its expiry is a renewal, and a removal is a
 * release. MONITOR shows no replies, so each key is replayed, and what an owner does next settles
 * what the replay cannot. docs/audit.md has the rules and their limits.
 *
 *     traffic_new, traffic_add..., traffic_finish, traffic_free
 */
#pragma once

#include "traffic/family.h"

#define UNKNOWN_FIGURE INT64_MIN

/* Keys that hold no lock now, or are not known to be locks. Past this, the oldest is forgotten. */
enum { MOST_IDLE_KEYS = 50000 };
/* Past this, even a lock that is held is forgotten. */
enum { MOST_KEYS_FOLLOWED = 250000 };
enum { RENEWALS_REMEMBERED = 4 };

/* A client's read of a stock, and its write. Either may be missing. */
typedef struct {
    Spot read, written;
    int64_t figure_read, figure_written; /* or UNKNOWN_FIGURE */
    bool is_blind; /* the write sets a figure, whatever the stock is by then */
    bool is_stale; /* and the stock had changed since the read: a lost update */
    TrafficClient client;
    int64_t hold; /* its number, or 0 */
} StockUpdate;

typedef enum {
    END_RELEASED,   /* its own release freed its lock */
    END_OVERRAN,    /* its lease ran out, and then it tried to release or to renew */
    END_LOST,       /* the same, but its lock went before its lease ran out */
    END_UNRELEASED, /* its lock went, and it was never heard from again */
    END_OPEN,       /* it still had its lock when the traffic ended */
    END_UNCERTAIN,  /* the traffic cannot settle it */
} HoldEnd;

typedef struct {
    int64_t number; /* from 1, with gaps */
    char *key;      /* a GRefString, which may hold any bytes but zero */
    int db;
    Family *family;
    TrafficClient client;
    bool is_sure; /* or else the attempt may have been refused */

    Micros requested;
    Spot granted;
    Micros lease;      /* as last set; 0 if it has no expiry */
    Micros expires;    /* FOREVER if it has none */
    Micros least_left; /* of its lease, at any renewal or at its end; below 0 after an overrun */
    int32_t renewal_count;
    Spot renewals[RENEWALS_REMEMBERED]; /* the first few, and the last */
    Spot last_refusal;                  /* of another client */

    HoldEnd end;
    Spot lost;                /* when its lock went, if not by its own release */
    bool has_expired;         /* if so, `lost` has the line of the next grant, or none */
    Spot ended;               /* its release, or else the renewal that found its lock gone */
    bool never_released;      /* so it lasted until `ended` at least */
    bool may_have_overrun;    /* its lease ran out, and it may have been at work still */
    int64_t victim, taken_by; /* the holds on either side of a foreign release, or 0 */
    int32_t other_sender;     /* the grant's line of a hold that fits its late release as well */
    bool is_witness;          /* it is part of another hold's trouble */
    bool rests_on_connection; /* only a connection shows which hold of a host sent a plain DEL */
    StockUpdate update;
} TrafficHold;

/* A pool may show only after a hold is settled. This makes the hold uncertain, if it must be. */
void traffic_review(TrafficHold *hold);

/* Any may be NULL. What they are given lasts until they return. */
typedef struct {
    /* At once, and so also for keys that turn out to be no locks. Ask family_is_lock. */
    void (*granted)(void *context, const TrafficHold *hold);
    /* Once nothing more can change it. A grant that turns out to be a refusal never comes here. */
    void (*settled)(void *context, const TrafficHold *hold);
    void (*lost_update)(void *context, const char *key, const StockUpdate *late,
                        const StockUpdate *overwritten);
    void (*below_zero)(void *context, const char *key, const StockUpdate *update);
    void *context;
} TrafficListener;

typedef struct {
    const char *const *lock_keys;  /* globs, ending in NULL; or NULL, to find the locks */
    const char *const *stock_keys; /* the same; or NULL, for none */
    bool starts_empty;             /* the server had no lock before the first command */
    TrafficListener listener;
} TrafficOptions;

typedef struct Traffic Traffic;

Traffic *traffic_new(const TrafficOptions *options);
void traffic_free(Traffic *traffic);

/* A script takes effect when the next command shows that it has ended, or at traffic_flush. */
void traffic_add(Traffic *traffic, const TrafficCommand *command);
void traffic_flush(Traffic *traffic);

/* Commands may be missing here, so every hold in progress is uncertain. */
void traffic_gap(Traffic *traffic);

/* Settles every hold that is left. Nothing may be added afterwards. */
void traffic_finish(Traffic *traffic);

/* Of Family, locks or not. They last as long as the traffic. */
const GPtrArray *traffic_families(const Traffic *traffic);

/* NULL unless the key is being followed, as a lock or as what may be one. */
const Family *traffic_family_of(const Traffic *traffic, int db, Bytes key);

typedef struct {
    int64_t commands, gaps;
    int64_t forgotten_holds; /* of keys not known to be locks, past MOST_IDLE_KEYS */
    GlobSet lock_globs_met, stock_globs_met;
    int32_t doubtful_write; /* the line of the first that may rest on an old read, with no proof */
    bool has_too_many_stock_keys, has_too_many_held_locks;
    bool has_unknown_stock; /* a number was added to one, or taken, before any write showed it */
} TrafficCounts;

const TrafficCounts *traffic_counts(const Traffic *traffic);
