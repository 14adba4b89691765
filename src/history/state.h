/* What the checker has learned so far. Only the files of history/ see it. */
#pragma once

#include "history/checker.h"
#include "history/deadlock.h"
#include "history/entries.h"

typedef struct {
    const char *name;
    LockStatus lock;
    int32_t latest_grant; /* the hold that last came to have the lock, or 0 */
    int32_t last_left;    /* the latest hold that ended and left it locked, or 0 */
    bool refusal_is_news; /* the steps have shown none since the lock was last left behind */
    bool gave_up_on_next; /* a thread was refused by a grant that is not yet on record */

    int64_t stock, final_stock; /* or NO_FIGURE */
    int64_t standing_orders, standing_units, units_missed;
    int64_t most_units; /* that were sold at one time; counted only in a sale with returns */
    int32_t last_order; /* its hold, or 0 */
    int64_t drift;      /* set with the outcome */
} KeyState;

/* A hold's time at work, from its read to the end of its update. Sections are numbered by read. */
typedef struct {
    int32_t hold;
    int32_t until; /* it was still at work when every section up to this one began */
} CriticalSection;

/* An event that only the account needs, and that a hold's entry has no place for. */
typedef struct {
    Micros at;
    union {
        Micros length;  /* of a fault */
        int32_t key;    /* of a refusal */
        uint32_t taken; /* of a loss: the order of the event that took the lock, or 0 */
    };
    uint32_t order;
    int32_t hold;
    union {
        int32_t stock, buyer, nodes, deadlock;
    };
    uint8_t kind; /* a StepKind */
    union {
        uint8_t fault, answer;
    };
    union {
        uint8_t failpoint, effect;
    };
    bool is_blind;
} Detail;

typedef struct {
    Micros at;
    int32_t hold;
    uint32_t order;
} ForeignRelease;

typedef struct {
    Micros length;
    int32_t after, until; /* the hold that left the lock, and the next that was granted */
} Stall;

typedef struct {
    int64_t request;
    int32_t hold;
} OrderedRequest;

/* The moment at which an order began to be taken back. */
typedef struct {
    int32_t hold;
    uint32_t orders_before; /* of all keys */
} Return;

struct Checker {
    CheckerConfig config;
    GArray *keys; /* of KeyState */
    GStringChunk *names;
    Entries entries;
    GArray *sections;         /* of CriticalSection */
    GArray *orders;           /* of hold numbers, in the order placed; the cancelled ones too */
    GArray *returns;          /* of Return, in the order begun */
    GArray *foreign_releases; /* of ForeignRelease */
    GArray *details, *faults; /* of Detail */
    GArray *requests; /* of OrderedRequest, in the order placed, where the events name them */
    Deadlocks deadlocks;
    bool knows_units_missed;
    int32_t renewals_kept;

    uint32_t order; /* of the latest event: its line, or else its number */
    bool has_lines;
    int64_t standing_orders, gave_up;
    Stall longest_stall;
    Micros longest_open_stall; /* as buyers saw it who were never granted the lock */
};

static inline Entry *entry_of(const Checker *checker, int32_t hold)
{
    return entries_at(&checker->entries, hold);
}

static inline KeyState *key_state(const Checker *checker, int32_t key)
{
    return &g_array_index(checker->keys, KeyState, key);
}

/* Its release reached the server, and yet the lock stayed its own. */
static inline bool release_left_lock(const Entry *entry)
{
    return entry->removal == EFFECT_MISSED || entry->removal == EFFECT_UNNESTED;
}

/* Keeps a detail of the latest event, if a story is wanted. */
static inline void keep_detail(Checker *checker, const Event *event, Detail detail)
{
    if (!checker->config.wants_story)
        return;
    detail.at = event->at;
    detail.hold = event->hold;
    detail.order = checker->order;
    g_array_append_val(detail.kind == STEP_FAULT ? checker->faults : checker->details, detail);
}
