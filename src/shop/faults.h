/*
 * Faults, aimed at a hold of the shop's lock. Each forces its race: the holder is held back until
 * the next grant is made, and then both go on together. Every such wait has a bound.
 */
#pragma once

#include "shop/crowd.h"
#include "shop/locks.h"
#include "shop/redis.h"

/* A hold may end before a fault that waits for its middle. Each new try waits less. */
enum { MOST_TRIES = 3 };

/* A fault that has struck. Its times are on the monotonic clock. */
typedef struct {
    size_t index; /* in the scenario */
    FaultKind kind;
    int64_t hold; /* the traffic's number; 0 in a shop with no lock */
    int instance;
    Micros at, until;
} Strike;

typedef enum { PHASE_IDLE, PHASE_AIMED, PHASE_STRUCK } FaultPhase;

/* The caller sets the members up to `random`, and zeroes the rest. One fault strikes at a time. */
typedef struct {
    const Scenario *scenario;
    const ShopProfile *profile;
    ShopRedis *redis;
    Service *service;
    LockWatch *watch;
    int instances, tries; /* of this sale, so far */
    GArray *strikes;      /* of Strike */
    Random random;

    FaultSet spent; /* those that have struck, or missed */
    bool has_missed;
    bool has_let_in_another; /* while a live holder still believed that it had the lock */
    bool is_stuck;

    FaultPhase phase;
    size_t index; /* of the fault in the scenario */
    Grant victim;
    Sender holder;
    Micros due;       /* when the phase ends */
    Micros free_from; /* when the victim's lock should be there for another */
    bool has_next_grant;
    int64_t grants_seen, grants_at_recall;
} ShopFaults;

/* Refuses faults that this shop cannot meet. */
bool shop_faults_check(const Scenario *scenario, const ShopFile *file, GError **error);

/* Whether it can strike only a shop that takes a Redis lock. */
bool shop_fault_needs_lock(FaultKind kind);

/* After each command of the service. True if its reply is to be parked. */
bool shop_faults_follow(ShopFaults *faults, Sender sender);

/* Every few milliseconds. False once they need no more time. It may call back a refused buyer. */
bool shop_faults_tick(ShopFaults *faults, HttpCrowd *crowd);

/* Ends the fault that is under way, if there is one. */
void shop_faults_end(ShopFaults *faults);
