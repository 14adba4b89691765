/* What happened in one sale: its holds, what befell them, and what the checker made of it. */
#pragma once

#include "result/outcome.h"
#include "result/step.h"
#include "scenario/fault.h"

/* For a moment that never came, or a figure that does not exist; null in the report. */
#define NEVER INT64_C(-1)
#define NO_FIGURE INT32_MIN

enum { HOLDS_KEPT = 10000, FINDINGS_KEPT_OF_A_KIND = 100, MOST_FINDING_LINES = 4 };

typedef enum { RELEASE_NONE, RELEASE_OK, RELEASE_LOST, RELEASE_FOREIGN, RELEASE_ERROR } Release;

static inline bool release_lost_lock(Release release)
{
    return release == RELEASE_LOST || release == RELEASE_FOREIGN;
}

/* How a hold's update ended. */
typedef enum {
    ENDING_UNFINISHED, /* the sale was cut short */
    ENDING_ORDERED,
    ENDING_SOLD_OUT,    /* it found no stock, at its read or at its update */
    ENDING_REJECTED,    /* by a fence or a version */
    ENDING_WITHHELD,    /* by on_lost_lock abort */
    ENDING_CANCELLED,   /* it ordered, and compensation took the order back */
    ENDING_CRASHED,     /* the buyer died before its update was done */
    ENDING_UNHEARD,     /* the buyer never learned of the grant */
    ENDING_ROLLED_BACK, /* it ordered, but its transaction was never committed */
    ENDING_RETURNED,    /* it ordered, but nobody paid, and the units went back */
    ENDING_BACKED_OUT,  /* the rest of its cart could not be had */
    ENDING_REPEAT,      /* it found that its request had been done already */
    ENDING_RESTOCKED,   /* it took the lock only to put an unpaid order's units back */
    ENDING_DECLINED,    /* the user's script said no, though there was stock */
    ENDING_COUNT,
} Ending;

/* A stretch of a hold's line on the timeline. Later kinds are drawn over earlier ones. */
typedef enum {
    SPAN_WAITING,
    SPAN_LEASE,
    SPAN_HELD,
    SPAN_UNLOCKED,
    SPAN_LAPSED,
    SPAN_TAKEN,
    SPAN_OVERLAP,
    SPAN_LEFT,
    SPAN_KIND_COUNT,
} SpanKind;

typedef struct {
    SpanKind kind;
    Micros from, to;
} Span;

typedef struct {
    int32_t n, buyer;     /* both count from 1 */
    int32_t stock_read;   /* or NO_FIGURE */
    int32_t item;         /* NO_FIGURE without an order; a cancelled order keeps its item */
    int32_t duplicate_of; /* the earlier hold that sold this item, or 0 */
    int32_t units;        /* that it wants. They are `item` and the items just below it */
    int32_t follows;      /* the hold before it in its cart, or 0 */
    int32_t repeat_of;    /* the hold that had already placed this request's order, or 0 */
    Release release : 8;
    Ending ending : 8;
    bool overran : 1, oversold : 1, overlapped : 1;
    bool is_repeat : 1; /* its request had been sent before */
    int32_t token_rank; /* the tokens of its key, counted from 1; 0 with no token */
    int64_t token;
    const char *key; /* interned; NULL where there is one lock */
    GArray *spans;   /* of Span, in a story; in the order in which to draw them */
    Micros requested, acquired;
    Micros read;      /* or NEVER, as are the rest */
    Micros work;      /* how long it was to work */
    Micros lease_end; /* after any renewals; NEVER on a lock that does not expire */
    Micros finished;  /* the end of its update */
    Micros released;
    Micros lost; /* when a server fault or another's release took its lock */
} Hold;

static inline bool hold_is_taken_back(const Hold *hold)
{
    return hold->ending == ENDING_CANCELLED || hold->ending == ENDING_RETURNED;
}

typedef enum {
    FINDING_OVERRUN,
    FINDING_LOCK_LOST, /* to a server fault, or to another's release */
    FINDING_FOREIGN_RELEASE,
    FINDING_RELEASE_ERROR,
    FINDING_OVERLAP,
    FINDING_DUPLICATE,
    FINDING_OVERSOLD,
    FINDING_DRIFT,
    FINDING_STUCK,
    FINDING_STALL, /* buyers waited out the lease of a hold that never released */
    FINDING_REJECTED,
    FINDING_CANCELLED,
    FINDING_GAVE_UP,
    FINDING_REPEAT_ORDER,
    FINDING_DOUBLE_RETURN,
    FINDING_DEADLOCK,
    FINDING_LOST_UPDATE, /* this and the rest are found only in a server's traffic */
    FINDING_BELOW_ZERO,
    FINDING_UNRELEASED,
    FINDING_NO_EXPIRY,
    FINDING_KIND_COUNT,
} FindingKind;

typedef struct {
    FindingKind kind;
    Micros at;
    int32_t holds[2]; /* 0 for none */
    int32_t step;     /* the index of the step that it is about */
    char *text;       /* a sentence with no capital or full stop */
    const char *key;  /* interned. Only for a drift, and in a server's traffic; or else NULL */

    /* Only from a server's traffic. */
    int32_t lines[MOST_FINDING_LINES];
    guint line_count;
    GPtrArray *clients; /* their addresses; or NULL */
} Finding;

typedef struct {
    Micros at;
    int32_t hold; /* whose write, or whose compensation */
    int32_t stock;
} StockChange;

typedef struct {
    Micros at;
    int32_t hold;
    bool renewed; /* false if the lock was gone, or out of reach */
} Renewal;

typedef struct {
    Micros at;
    int32_t hold;
    FaultKind kind;
    Failpoint failpoint;
    Micros length; /* `for` or `by`; 0 if the kind has neither */
} Injection;

/* Among whom a lock promises one holder at a time: nobody, the buyers of a host, or all. */
typedef enum { SCOPE_NONE, SCOPE_HOST, SCOPE_ALL } LockScope;

typedef struct {
    Outcome outcome;
    LockScope lock_scope;
    Micros lease;          /* 0 on a lock that does not expire */
    bool lease_is_assumed; /* the user's own lock was asked for it, and may not keep to it */
    char *cause;           /* of the verdict, in a sentence or two of plain words */
    GArray *holds, *findings, *stock_changes, *renewals, *injections; /* by number, or by time */
    GArray *steps; /* empty only in a report of the first release, until it is migrated */
    int64_t holds_omitted, findings_omitted;
} Story;

/* As the report spells them. Each ends in NULL. */
extern const char *const release_names[], *const ending_names[];
extern const char *const span_kind_names[SPAN_KIND_COUNT + 1];
extern const char *const finding_kind_names[FINDING_KIND_COUNT + 1];

/* With empty arrays. The story frees all that its holds, findings and steps point to. */
Story *story_new(void);
void story_free(Story *story);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Story, story_free)

/* By time. Those of one moment keep their order. */
void story_sort_findings(Story *story);
