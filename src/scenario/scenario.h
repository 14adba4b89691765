/*
 * A sale, as its keys describe it, with defaults and any preset applied. Locks, stores and totals
 * are only names here: sale/plan.c and result/judge.c check them against their tables.
 *
 * A plain copy of the struct borrows from the original, and a study may change its fields.
 */
#pragma once

#include "scenario/distribution.h"
#include "scenario/fault.h"
#include "scenario/own_lock.h"
#include "scenario/own_update.h"

#include <cJSON.h>

typedef enum {
    UPDATE_DECREMENT_FIRST,
    UPDATE_READ_WRITE,
    UPDATE_CHECK_DECREMENT,
    UPDATE_WORK_FIRST,
    UPDATE_RELEASE_FIRST,
    UPDATE_ATOMIC,
    UPDATE_FENCED,
    UPDATE_VERSIONED,
    UPDATE_STALE_READ,
    UPDATE_OWN,
    UPDATE_COUNT,
} Update;

/* Whether the store keeps the stock right with this update, whatever the lock does. */
static inline bool update_guards_itself(Update update)
{
    return update == UPDATE_ATOMIC || update == UPDATE_FENCED || update == UPDATE_VERSIONED ||
           update == UPDATE_OWN;
}

typedef enum { ON_LOST_IGNORE, ON_LOST_COMPENSATE, ON_LOST_ABORT } OnLostLock;
typedef enum { OWNER_UNIQUE, OWNER_SHARED } Owner;
typedef enum { REDLOCK_STANDARD, REDLOCK_REDSYNC, REDLOCK_NODE } RedlockStyle;
typedef enum { LOCK_ORDER_CART, LOCK_ORDER_SORTED } LockOrder;
typedef enum { DEDUPE_NONE, DEDUPE_BEFORE_LOCK, DEDUPE_IN_LOCK, DEDUPE_ATOMIC } Dedupe;
typedef enum { RESTOCK_INCREMENT, RESTOCK_LOCKED } Restock;

typedef struct {
    int64_t least, most;
} CountRange;

extern const char *const update_names[UPDATE_COUNT + 1]; /* ends in NULL */

#define UNLIMITED INT64_MAX
#define SEED_LIMIT INT64_C(1000000000000000)
enum { MOST_NODES = 15, MOST_CART_ITEMS = 10, MOST_RESENDS = 10 };
enum { RENEW_OFF = 0, RENEW_AUTO = -1, RENEW_AS_LOCK_DOES = -2 };
enum { RTT_AS_ENGINE_DOES = -1 };

typedef struct {
    char *name; /* the built-in's name, the file's path, or "defaults" */
    /* What follows `flashlock run` to get this scenario again, quoted for a shell; never a seed. */
    char *arguments;
    GPtrArray *notes;  /* sentences for the user, such as that a preset has no TTL */
    char *expect_note; /* why a built-in's `expect` was dropped, or NULL */
    GPtrArray *given;  /* the names of the keys that the file or the options set */

    char *title, *about; /* NULL if absent */
    char *product;
    int64_t stock, buyers, purchases; /* the stock is that of each product */
    int64_t products, segments;
    double popularity; /* Zipf's exponent; 0 is even */
    CountRange cart, quantity;
    LockOrder lock_order;
    Micros client_timeout; /* FOREVER if none */
    int64_t resends;
    Dedupe dedupe;
    double unpaid;
    Micros return_after;
    Restock restock;
    double arrivals_per_second; /* 0 is at-once, unless `arrivals` has a count */
    Distribution arrivals;      /* a list of the buyers' times; those past its end come last */
    Distribution work;
    char *work_metric, *work_unit; /* NULL if absent */
    Micros timeout;                /* FOREVER if none */
    char *lock;
    const OwnLock *own_lock; /* borrowed; NULL unless an option gave one */
    char *like;              /* NULL if absent */
    Micros ttl;
    bool no_ttl; /* `ttl none`; `ttl` then holds its default, as a scale for studies */
    Distribution retry;
    int64_t tries; /* or UNLIMITED */
    Micros wait;   /* or FOREVER */
    Micros renew;  /* a period, or a RENEW_ constant */
    Owner owner;
    bool precheck;
    Update update;
    const OwnUpdate *own_update; /* borrowed; NULL unless an option gave one */
    char *store;
    OnLostLock on_lost_lock;
    int64_t hosts, nodes;
    bool local_lock;
    RedlockStyle redlock_style;
    int64_t pool;           /* 0 is one for each buyer */
    Micros rtt;             /* or RTT_AS_ENGINE_DOES */
    Micros command_timeout; /* FOREVER if none */
    Fault *faults;
    size_t fault_count;
    char *schedule; /* NULL if absent */
    int64_t seed;
    Micros limit;  /* FOREVER if none */
    cJSON *expect; /* an object as in a scenario file, or NULL */
} Scenario;

void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Every key, written from the fields as they are now; saved to a file, it runs again. */
cJSON *scenario_to_json(const Scenario *scenario);

/* Whether the file or the options set this key. */
bool scenario_gives(const Scenario *scenario, const char *key);

bool scenario_has_fault(const Scenario *scenario, FaultKind kind);

/* `value` is a fault's object, or the text of `--fault`. Not for a plain copy of the struct. */
bool scenario_add_fault(Scenario *scenario, const cJSON *value, GError **error);
