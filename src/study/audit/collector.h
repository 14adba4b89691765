/*
 * Listens to the traffic. It counts every hold under its family, and keeps for the checker only the
 * first holds and the first of those in trouble, so that its memory does not grow with the capture.
 */
#pragma once

#include "study/audit/times.h"
#include "traffic/traffic.h"

typedef enum { KEPT_PLAIN, KEPT_TROUBLED, KEPT_WITNESS, KEPT_LEFT, KEPT_REASON_COUNT } KeptReason;

typedef struct {
    int64_t totals[AUDIT_TOTAL_COUNT];
    int64_t renewals, possible_overruns;
    Times holds, waits, leases, renewal_periods;
    Micros least_left;
    Micros longest_jam; /* of attempts with no expiry, at a key whose holder is not known */
    int kept[KEPT_REASON_COUNT];
} FamilyTally;

/* A lost update or, if nothing was overwritten, the write that took a stock below 0. */
typedef struct {
    char *key;
    StockUpdate write, overwritten;
} StockTrouble;

typedef struct {
    GArray *tallies;   /* of FamilyTally, by the family's index */
    GArray *holds;     /* of TrafficHold */
    GArray *to_review; /* holds that are counted only at the end, when a pool would have shown */
    int kept[KEPT_REASON_COUNT];
    GArray *stock_troubles; /* the first of each kind */
    int64_t lost_updates, below_zero;
} Collector;

void collector_init(Collector *collector);
void collector_clear(Collector *collector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collector, collector_clear)

TrafficListener collector_listener(Collector *collector);

FamilyTally *collector_tally(Collector *collector, const Family *family);

/* Whether a key that was held for this long was held far longer than any hold took. */
bool tally_is_far_longer(const FamilyTally *tally, Micros time);

/*
 * After traffic_finish. It drops the holds of what are no locks, and puts the rest in the order of
 * their grants. Of the holds that are still open, it keeps only those that are stuck.
 */
void collector_finish(Collector *collector, Micros end);
