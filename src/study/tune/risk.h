/*
 * The chance that a sale has an overrun, from a formula. A hold needs its lease for its work, its
 * round trips and a pause, so with n holds the risk is 1 - (1 - P(work > ttl - trips - pause))^n.
 */
#pragma once

#include "result/tally.h"
#include "scenario/scenario.h"

typedef struct {
    const Scenario *scenario;
    double holds;       /* that do work in a sale; a mean, where buyers may give up */
    Micros round_trips; /* what a hold takes beyond its work */
    Micros pause;       /* the longest that one hold may lose to faults */

    double work_factor; /* all work takes this many times as long; 0 is the same as 1 */

    /* A lease that is surely renewed needs only to outlast a period and a pause. */
    bool renews;
    double renew_share; /* of the TTL, where the period follows it */
    Micros renew_period;

    double mean_work, mean_square_work; /* to count the holds that a slowdown catches */
    Micros longest_listed;              /* the longest time of a work list that a sale reaches */

    /* With carts, the longest holds of these sales take the place of the formula. Else NULL. */
    Summary *cart_sales;
    double unseen_risk; /* of work that is slower than any in those sales can be */
} RiskModel;

/* Fills in what follows from the scenario, the holds and the risk to be met. */
void risk_model_complete(RiskModel *model, double risk, Micros least_pause);

/* With measured times, as if they were the whole truth. */
double risk_at(const RiskModel *model, Micros ttl);

/* The most that the risk may be, with 95% confidence, since measured times are only a sample. */
double risk_upper_bound(const RiskModel *model, Micros ttl);

/* The same, for work that is slower than every measured time. */
double risk_upper_bound_beyond_times(const RiskModel *model);

/* Only what the measured times prove: a histogram does not say where in a bucket they lie. */
double risk_lower_bound(const RiskModel *model, Micros ttl);

/* The least risk that n times can show: if none overruns, each hold may still have 3/n. */
double risk_least_known(const RiskModel *model);

/* Whether the risk depends on times in a histogram's open bucket. */
bool risk_is_open(const RiskModel *model, Micros ttl);

/* The next of 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6 or 8 times a power of ten milliseconds. */
Micros round_ttl_up(Micros ttl);

/* The shortest TTL, in whole milliseconds, for which `measure` is within `risk`; or FOREVER. */
Micros risk_shortest_ttl(const RiskModel *model, double (*measure)(const RiskModel *, Micros),
                         double risk);

/* How long the work may take under this TTL. */
static inline Micros risk_time_for_work(const RiskModel *model, Micros ttl)
{
    return ttl - model->round_trips - model->pause;
}

/* Whether `hits` in `trials` is too far above `risk` to be luck (one in a million). */
bool risk_is_disproved(double risk, int64_t hits, int64_t trials);
