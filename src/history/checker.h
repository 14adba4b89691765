/*
 * The checker: events in, an outcome and an account out. It keeps a state for each key, and knows
 * nothing of engines, lock types or who recorded the events. It trusts what the server did and the
 * order of the events. No verdict rests on a timestamp, so a busy machine cannot make it wrong.
 *
 *     checker_open, checker_add_key..., checker_add..., checker_close, checker_outcome,
 * checker_story
 */
#pragma once

#include "base/digest.h"
#include "history/event.h"

/* What the checker must be told of a sale, since its events do not say it. */
typedef struct {
    int64_t stock;     /* of each key at the start, or NO_FIGURE if it is unknown */
    int64_t purchases; /* of all buyers together */
    Micros lease;      /* as configured; 0 on a lock that does not expire */
    Micros renew, rtt;
    bool is_exclusive;      /* the lock promises one holder in all */
    bool is_per_host;       /* or one on each host */
    bool has_local_lock;    /* buyers take a mutex on their host first */
    bool update_is_guarded; /* the store protects itself, whatever the lock does */
    bool compensates;
    bool has_own_update, reads_before_lock, looks_for_repeats;
    bool lock_stops_repeats; /* they are looked for under the lock */
    bool release_commits;    /* an update stands only if its hold's release succeeds */
    bool machine_can_stall;
    bool lock_is_opaque;      /* it was asked for its lease, but may not keep to it */
    bool renewals_are_unseen; /* so no hold's lease has a known end */
    bool is_reentered;        /* its owner may enter again, and all buyers are that owner */
    bool losers_free_it;      /* a refused buyer may delete the holder's keys */
    const char *leak;         /* why holds can overlap with no lease lapsed, or NULL */
    bool wants_story;         /* keep what the steps need too */
} CheckerConfig;

static inline LockScope checker_lock_scope(const CheckerConfig *config)
{
    return config->is_exclusive ? SCOPE_ALL : config->is_per_host ? SCOPE_HOST : SCOPE_NONE;
}

/* How one key's lock stands while the events come. */
typedef struct {
    int64_t live_holds, ended_holds;
    int64_t abandoned_holds; /* those that ended with no release that reached the server */
    Micros last_end;
    Micros stalled_since; /* when a hold left it locked, if no grant has followed; or NEVER */
    /* Whether a buyer was turned away after the last hold ended; after the last was abandoned. */
    bool refused_since_end, refused_since_abandon;
    bool gave_up_on_holder; /* a buyer gave up on a hold that no grant has followed */
} LockStatus;

/* What the source knows at the end. */
typedef struct {
    int64_t seed;
    bool cut_short, stuck, stock_unknown;
    bool may_be_stuck; /* a lock is left behind, perhaps for ever, and nobody asked for it again */
    bool has_split_stock; /* a buyer was refused, though the segments together had enough */
    int32_t stuck_key;
    int32_t deadlock; /* the number of the one that it is stuck in, or 0 */
    Micros duration;
    int64_t lock_round_trips;
} Closing;

/* It holds one history at a time, and keeps its memory for the next. */
typedef struct Checker Checker;

Checker *checker_new(void);
void checker_free(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_free)

void checker_open(Checker *checker, const CheckerConfig *config);

/*
 * A lock and the stock that it guards, at any time before its first event. Keys are numbered from
 * 0. The name is NULL if it is the only one.
 */
int32_t checker_add_key(Checker *checker, const char *name);

/* For a key that does not start with the stock of the config. */
void checker_set_first_stock(Checker *checker, int32_t key, int64_t stock);

/* A hold's first event is its EVENT_GRANTED or EVENT_ADMITTED. */
void checker_add(Checker *checker, const Event *event);

/* The last event has come. */
void checker_close(Checker *checker);

/* The books of a key with no final stock are not balanced. */
void checker_set_final_stock(Checker *checker, int32_t key, int64_t stock);

/* Units that buyers wanted in vain. Without these, `unsold` takes one unit for each purchase. */
void checker_set_units_missed(Checker *checker, int32_t key, int64_t units);

/* Once, after the close. */
Outcome checker_outcome(Checker *checker, const Closing *closing);

/* The holds, findings and steps. It needs config.wants_story, and the outcome. */
Story *checker_story(const Checker *checker, const Closing *closing, const Outcome *outcome);

/* These may be asked while the events come. A pointer is valid until the checker next changes. */
const LockStatus *checker_lock_status(const Checker *checker, int32_t key);
const Hold *checker_hold(const Checker *checker, int32_t number);
int64_t checker_standing_orders(const Checker *checker); /* a cart counts once for each product */

/* Adds what of the past can still change a verdict of `stuck` or `corrupt`. */
void checker_digest(const Checker *checker, bool has_returns, Digest *digest);

typedef struct {
    int32_t number; /* from 1; 0 if no deadlock stands */
    int32_t key;    /* one of its locks */
    Micros since;
} StandingDeadlock;

StandingDeadlock checker_oldest_deadlock(Checker *checker);
