/* What the traffic has shown so far. Only the files of traffic/ see it. */
#pragma once

#include "traffic/attempts.h"
#include "traffic/operation.h"
#include "traffic/traffic.h"

/* Redis keeps time in whole milliseconds, and MONITOR reads the clock a little after a command. */
#define TIE (1200)

enum { MOST_CALLS_KEPT = 4, DATABASES = 256, MISSES_KEPT = 1024 };

/* What one script has been seen to do to locks. */
typedef struct {
    uint64_t id;
    bool acquires, renews, releases;
    bool expires_on_grant; /* so with no expiry, its SETNX was refused */
    bool takes_no_time;    /* it has no number among its arguments, as a release has none */
    int owner_at;          /* among its arguments, or -1 */
} ScriptRole;

/* Who sent a command. */
typedef struct {
    Spot spot;
    TrafficClient client;
    const uint64_t *names; /* hashes of the words that may be its owner */
    int name_count;
    ScriptRole *script; /* or NULL */
} Caller;

/* A call with no effect. What it was for may show only when its script is next seen to work. */
typedef struct {
    const ScriptRole *script; /* NULL for a GET */
    Spot spot;
} IdleCall;

typedef struct LockKey LockKey;
typedef struct Stock Stock;

typedef struct {
    TrafficHold seen;
    LockKey *key;
    uint64_t owner;       /* 0 if it began before the traffic */
    int entries;          /* to a lock that its owner may enter again */
    Micros doubt_before;  /* its key's doubt_at, but for this attempt */
    bool may_be_mistaken; /* a command that was taken as another hold's may have been its own */
    bool is_proven;       /* a script showed that it had the lock */
    bool is_uncertain;
    bool is_contested;          /* another attempt on its connection may be the one that won */
    bool asked_again;           /* its owner went on asking, as if it had been refused */
    bool has_shared_connection; /* another attempt was refused on it meanwhile */
    bool was_checked;           /* by a GET, as before a DEL */
    bool was_displaced;         /* another owner was granted the lock while its lease ran */
    bool may_have_released;     /* a DEL on another connection freed its lock */
    int call_count;
    IdleCall calls[MOST_CALLS_KEPT];
    GList in_key, in_traffic;

    Stock *stock; /* that it has read, and not yet written */
    GList in_stock;
    int64_t first_version, last_version; /* of the stock at its reads */
} OpenHold;

/* A late DEL took the lock of a hold whose grant was in doubt. */
typedef struct {
    Spot spot;
    int64_t victim, taken_by;
} ForeignDelete;

struct LockKey {
    uint64_t id, subject;
    char *name; /* a GRefString */
    int db;
    Family *family;
    OpenHold *holder;
    GQueue lapsed;      /* holds that have lost the lock, and may still try to release it */
    Micros doubt_at;    /* the latest moment at which it may have been granted unseen; or 0 */
    uint64_t missed_by; /* the connection whose GET has just found no key; or 0 */
    ForeignDelete foreign_delete; /* the latest */
    int32_t last_line, removed_line;
    GList in_traffic;
};

typedef struct ScriptRun ScriptRun;

struct Traffic {
    TrafficOptions options;
    TrafficCounts counts;
    Spot now;
    Spot gap; /* the first command, or the first after the latest gap */
    bool is_in_gap, has_ended;
    Spot flushes[DATABASES];

    Families families;
    GHashTable *keys;  /* of LockKey, by id */
    GQueue key_order;  /* the one used longest ago comes first */
    GQueue open_holds; /* by number */
    int64_t hold_count;
    Attempts attempts;
    uint64_t misses[MISSES_KEPT]; /* ids of keys that were read lately, and are not followed */

    GHashTable *roles; /* of ScriptRole, by id */
    ScriptRun *run;

    GHashTable *stocks; /* of Stock, by id */
    Attempts stock_reads;
};

static inline uint64_t key_id(int db, Bytes name)
{
    return bytes_hash(name, (uint64_t)db);
}

/* Its place among the caller's names, or -1. */
static inline int name_place(const Caller *caller, uint64_t owner)
{
    for (int i = 0; i < caller->name_count; i++)
        if (caller->names[i] == owner)
            return i;
    return -1;
}
