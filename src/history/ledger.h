/* The fold over a sale's history: events in, one entry for each hold out. */
#pragma once

#include "history/entries.h"
#include "history/event.h"

/* What the audit must be told of a sale, since its events do not say it. */
typedef struct {
    int64_t stock, purchases; /* at the start; of all buyers together */
    Micros lease;             /* 0 on a lock that does not expire */
    Micros renew, rtt;
    bool is_exclusive;      /* the lock promises one holder in all */
    bool is_per_host;       /* or one on each host */
    bool update_is_guarded; /* the store protects itself, whatever the lock does */
    bool compensates;
    bool release_commits; /* an update stands only if its hold's release succeeds */
    bool machine_can_stall;
    bool lock_is_opaque;      /* it was asked for this lease, but may not keep to it */
    bool renewals_are_unseen; /* so no hold's lease has a known end */
    bool is_reentered;        /* its owner may enter again, and all buyers are that owner */
    bool losers_free_it;      /* a refused buyer may delete the holder's keys */
    const char *leak;         /* why holds can overlap with no lease lapsed, or NULL */
    bool wants_story;         /* keep the timeline too */
} CheckerConfig;

static inline LockScope checker_lock_scope(const CheckerConfig *checker)
{
    return checker->is_exclusive ? SCOPE_ALL : checker->is_per_host ? SCOPE_HOST : SCOPE_NONE;
}

/* A hold's time at work, from its read to the end of its update, measured in turns begun. */
typedef struct {
    int32_t hold;
    int32_t until; /* it was still at work when every turn up to this one began */
} CriticalSection;

typedef struct {
    CheckerConfig checker;
    Entries entries;
    GArray *turns;  /* of Turn, in the order of their reads */
    GArray *orders; /* of int32_t hold numbers, in the order placed; the cancelled ones too */
    GArray *stock_changes, *renewals, *injections;

    int64_t live_holds, ended_holds, standing_orders, gave_up;
    int32_t last_abandoned; /* the latest hold that ended and freed nothing, or 0 */
    int64_t abandoned_holds;
    int32_t last_thief; /* the latest hold whose release was foreign, or 0 */
    Micros last_end;
    /* Whether a buyer was turned away after the last hold ended; after the last was abandoned. */
    bool refused_since_end, refused_since_abandon;
    bool gave_up_on_holder; /* a buyer gave up on a hold that no grant of its lock has followed */

    Micros stalled_since; /* an abandonment that no grant has followed yet, or NEVER */
    Micros longest_stall;
    int32_t longest_stall_after, longest_stall_until;
} Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);

/* Empties it for another sale. */
void ledger_open(Ledger *ledger, const CheckerConfig *checker);
void ledger_add(Ledger *ledger, const Event *event);

/* The sale is over: an order that still awaits its commit will never get it. */
void ledger_close(Ledger *ledger);

static inline int32_t ledger_holds(const Ledger *ledger)
{
    return ledger->entries.count;
}

static inline Entry *ledger_entry(const Ledger *ledger, int32_t hold)
{
    return entries_at(&ledger->entries, hold);
}

static inline bool release_lost_lock(Release release)
{
    return release == RELEASE_LOST || release == RELEASE_FOREIGN;
}
