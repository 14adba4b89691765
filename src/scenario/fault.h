/* A fault, as a scenario asks for it. */
#pragma once

#include "base/duration.h"

typedef enum {
    FAULT_PAUSE,
    FAULT_CRASH,
    FAULT_SLOWDOWN,
    FAULT_RELEASE_ERROR,
    FAULT_RENEW_ERROR,
    FAULT_FORGOTTEN_RELEASE,
    FAULT_REPEAT,
    FAULT_LOST_REPLY,
    FAULT_LATE_REPLY,
    FAULT_PARTITION,
    FAULT_DISCONNECT,
    FAULT_EVICT,
    FAULT_RESTART,
    FAULT_FAILOVER,
    FAULT_CLOCK_JUMP,
    FAULT_KIND_COUNT,
} FaultKind;

typedef enum {
    AT_MID_ACQUIRE,
    AT_AFTER_READ,
    AT_BEFORE_WRITE,
    AT_BEFORE_RELEASE,
    AT_MID_RELEASE,
    AT_RETURN, /* where an unpaid order is cancelled; only a repeat strikes there */
    AT_GRANT,  /* where a lost or late reply strikes; a scenario cannot name it */
    FAILPOINT_COUNT,
} Failpoint;

typedef struct {
    FaultKind kind;
    Failpoint at;
    int64_t hold;  /* the hold that it strikes; 0 if it strikes by chance */
    double chance; /* for each hold */
    Micros length; /* `for`, `by` or `after` */
    double times;  /* of a slowdown */
    int nodes;     /* how many of the lock's servers it hits */
} Fault;

enum { MOST_FAULTS = 100 };

/* Both end in NULL. */
extern const char *const fault_kind_names[FAULT_KIND_COUNT + 1];
extern const char *const failpoint_names[FAILPOINT_COUNT + 1];

static inline bool fault_hits_network(FaultKind kind)
{
    return kind >= FAULT_LOST_REPLY && kind <= FAULT_DISCONNECT;
}

/* Those that keep a buyer's commands or replies from getting through as usual. */
static inline bool fault_hits_traffic(FaultKind kind)
{
    return fault_hits_network(kind) || kind == FAULT_RELEASE_ERROR || kind == FAULT_RENEW_ERROR;
}

static inline bool fault_hits_server(FaultKind kind)
{
    return kind >= FAULT_EVICT;
}
