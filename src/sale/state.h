/* The state that the tasks of one sale share, and the state of each buyer. */
#pragma once

#include "history/checker.h"
#include "history/history.h"
#include "lock/host_mutex.h"
#include "sale/renewal.h"
#include "sale/sale.h"
#include "sale/schedule.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool struck;
    _Atomic Micros slow_until;
} FaultState;

typedef struct {
    Lock lock; /* first, so that the lock's failpoint() can find its buyer */
    Sale *sale;
    Task *task;
    Random retries;
    bool is_dead, saw_no_stock;
    bool must_stay; /* it never released a lock that lives in its connection or its process */

    /* This purchase. */
    bool shares_owner;
    Micros requested;
    int32_t hold;          /* 0 until granted */
    Renewer *renewer;      /* NULL if no task renews this hold */
    Micros next_heartbeat; /* FOREVER unless the lock is a session */
    bool release_blocked, reply_lost, forgets_release;
    bool has_local_lock;
    Micros work;
    Guard guard;
    int64_t stock_read;
    Release release;
} Buyer;

struct Sale {
    const Plan *plan;
    const Scenario *scenario;
    int64_t seed;
    const Observer *observer;
    Task *supervisor;
    SharedLock lock;
    HostMutexes *local_locks; /* NULL without `local_lock` */
    Store store;
    const char *stream_key; /* of the orders to cancel */
    History *history;
    Buyer newcomer; /* what every buyer starts as */
    bool can_jam;   /* a lock might be left behind, by a fault or by the user's own code */

    atomic_int holds;          /* granted so far */
    atomic_int turns;          /* holds that found stock */
    atomic_int contenders;     /* buyers who are trying for the lock, if it can jam */
    atomic_int buyers_to_come; /* or still present */
    _Atomic Micros last_buyer_left;
    atomic_uint refusals; /* by the user's own lock; only a change in it matters */
    atomic_uint failed_attempts;
    atomic_uint entries, exits; /* of buyers who heard of their grant */
    atomic_bool is_suspect;     /* a lock may have been left behind */
    atomic_bool has_open_work;  /* some came from the open bucket of measured times */
    atomic_bool is_stuck;
    atomic_bool is_closing;
    atomic_int hold_kept_for_ever; /* the last that was never released and cannot lapse, or 0 */
    RenewerPool renewers;
    FaultState faults[MOST_FAULTS];

    /* The supervisor's alone. */
    Checker *checker;
    Closing closing;
    bool began;
    Random arrivals;
    double last_arrival;
    size_t arrivals_listed; /* how many times of the scenario's list are used */

    /* For a steered sale, which is virtual. */
    Chooser *chooser;
    ScheduleReader schedule;
    Buyer *first_buyers[DIGEST_BUYERS]; /* while they are present */
    unsigned hosts_of_dead;
};

/* A macro, so that the event is built where it will lie. The rest are its fields. */
#define RECORD_BY(sale_, task_, ...)                                                               \
    do {                                                                                           \
        Micros now_ = world_now(task_);                                                            \
        Event *event_ = history_claim((sale_)->history);                                           \
        *event_ = (Event){.at = now_, __VA_ARGS__};                                                \
        if (history_publish(event_))                                                               \
            world_wake((sale_)->supervisor);                                                       \
    } while (0)

#define RECORD(buyer_, ...)                                                                        \
    RECORD_BY((buyer_)->sale, (buyer_)->task, .hold = (buyer_)->hold, .kind = __VA_ARGS__)

/* purchase.c */
void buyer_main(Task *task, void *context, int number);

/* hold.c: a hold's beginning, its lease and its end. False means that the buyer cannot go on. */
bool hold_failpoint(Lock *lock, Failpoint at);
void hold_start_renewing(Buyer *buyer);
bool hold_work(Buyer *buyer);
bool hold_release(Buyer *buyer);
void hold_drop_local_lock(Buyer *buyer);
void hold_abandon(Buyer *buyer, Ending ending);
void hold_stay_until_closing(Buyer *buyer);

/* update.c: step 3 of a purchase, and the release. */
void update_and_release(Buyer *buyer);

/* fault.c. A crash only marks the buyer dead: its caller ends the hold. */
void faults_inject(Buyer *buyer, Failpoint at);
Micros faults_slow_down(const Sale *sale, Micros now, Micros work);

/* compensation.c */
void compensation_start(Sale *sale);
void compensation_request(Buyer *buyer);
void compensation_finish(Sale *sale);

/* steering.c */
void steering_begin(Sale *sale);
void steering_note_buyer(Buyer *buyer, bool is_present);

/* supervisor.c */
void supervisor_main(Task *task, void *context);
