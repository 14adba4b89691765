/* The state that the tasks of one sale share, and the state of each buyer. */
#pragma once

#include "history/checker.h"
#include "history/history.h"
#include "lock/host_mutex.h"
#include "sale/follow_up.h"
#include "sale/renewal.h"
#include "sale/sale.h"
#include "sale/schedule.h"
#include "sale/sendings.h"
#include "scenario/arrivals.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool was_injected, was_tested;
    _Atomic Micros slow_until;
} FaultState;

/* One stock, as the store numbers it, and its lock. */
typedef struct {
    SharedLock lock;
    HostMutexes *local_locks; /* NULL without `local_lock` */
    atomic_int last_hold;
    atomic_int contenders;         /* buyers who are trying for the lock, if it can jam */
    atomic_uint refusals;          /* by the user's own lock; only a change in it matters */
    atomic_int hold_kept_for_ever; /* the last that was never released and cannot lapse, or 0 */
    _Atomic int64_t units_missed;  /* asked for, and neither ordered nor found sold out */
    _Atomic int64_t units_split;   /* refused, though the segments together had them */
} Shelf;

typedef struct Buyer Buyer;

/* One product of a purchase, and the buyer's hold on its lock. */
typedef struct {
    Lock lock; /* first, so that the lock's failpoint() can find its line */
    Buyer *buyer;
    Shelf *shelf;
    StockItem *item;
    int segments_left; /* to try after this one */
    int units_seen;    /* in the segments that had too little */
    bool is_short;     /* the shelf has too little */

    Micros requested;
    int32_t hold;          /* 0 until granted */
    bool has_read;         /* under this hold */
    bool is_held;          /* from then until the hold ends */
    Renewer *renewer;      /* NULL if no task renews this hold */
    Micros next_heartbeat; /* FOREVER unless the lock is a session */
    bool release_blocked, reply_lost, forgets_release;
    bool has_local_lock;
    Release release;
    Failpoint reached; /* last, by this hold */
} CartLine;

/* A process of the shop. It serves one customer's purchases, or runs one follow-up. */
struct Buyer {
    Sale *sale;
    Task *task;
    int number;
    int follow_up; /* its number, or 0 */
    Random retries;
    bool is_dead, saw_no_stock;
    bool must_stay; /* it never released a lock that lives in its connection or its process */

    /* This request. */
    int64_t request;      /* for a cancellation, minus the hold of its order */
    bool is_settled;      /* it has an order, or was rightly refused one */
    bool met_stock;       /* it got as far as its write, or found too little */
    FaultSet repeated_by; /* the hazards that sent it twice */
    Micros work;
    int line_count;
    CartLine *lines;  /* in the order in which their locks are taken */
    StockItem *items; /* one for each line */

    Buyer *next_follow_up; /* in a steered sale */
};

// NOLINTBEGIN(bugprone-macro-parentheses): `line` is declared, so it can have none
#define FOR_EACH_LINE(line, buyer_)                                                                \
    for (CartLine *line = (buyer_)->lines; (line) < (buyer_)->lines + (buyer_)->line_count;        \
         (line)++)
// NOLINTEND(bugprone-macro-parentheses)

struct Sale {
    const Plan *plan;
    const Scenario *scenario;
    int64_t seed;
    const Observer *observer;
    Task *supervisor;
    Shelf *shelves;
    int shelf_count;
    const SharedLock *lock; /* the first shelf's, for what all the locks have in common */
    double *popularity;     /* for cart_draw */
    Store store;
    const char *stream_key; /* of the orders to cancel */
    History *history;
    bool is_plain, shares_owner;
    bool can_jam;        /* a lock might be left behind, by a fault or by the user's own code */
    bool checks_at_once; /* events go straight to the checker, and not by way of the history */

    atomic_int holds;          /* granted so far */
    atomic_int works_drawn;    /* holds that found stock */
    atomic_int buyers_to_come; /* or still present; follow-ups count too */
    _Atomic Micros last_buyer_left;
    atomic_uint failed_attempts;
    atomic_uint entries, exits; /* of buyers who heard of their grant */
    atomic_bool is_suspect;     /* a lock may have been left behind */
    atomic_bool has_open_work;  /* some came from the open bucket of measured times */
    atomic_bool is_stuck;
    atomic_bool is_closing;
    Pool renewers;
    FollowUps follow_ups;
    FaultState faults[MOST_HAZARDS];
    atomic_uchar *script_answers; /* what a stock script told each buyer, by number */
    Sendings *sendings;           /* NULL unless a stock script may get repeats */

    /* The supervisor's alone. */
    Checker *checker;
    Closing closing;
    bool began;
    Arrivals arrivals;
    StandIns stand_ins;
    Command look; /* theirs, at a stock on Redis */
    const char *look_words[2];

    /* For a steered sale, which is virtual. */
    Chooser *chooser;
    ScheduleReader schedule;
    Buyer *first_buyers[DIGEST_BUYERS]; /* while they are present */
    Buyer *running_follow_ups;
    unsigned hosts_of_dead;
};

/* A macro, so that the event is built where it will lie. The rest are its fields. */
#define RECORD_BY(sale_, task_, ...)                                                               \
    do {                                                                                           \
        Micros now_ = world_now(task_);                                                            \
        Event own_, *event_ = (sale_)->checks_at_once ? &own_ : history_claim((sale_)->history);   \
        *event_ = (Event){.at = now_, __VA_ARGS__};                                                \
        if (event_ == &own_)                                                                       \
            checker_add((sale_)->checker, event_);                                                 \
        else if (history_publish(event_))                                                          \
            world_wake((sale_)->supervisor);                                                       \
    } while (0)

#define RECORD(line_, ...)                                                                         \
    RECORD_BY((line_)->buyer->sale, (line_)->lock.task, .key = (line_)->item->shelf,               \
              .hold = (line_)->hold, .kind = __VA_ARGS__)

static inline bool can_go_on(const Buyer *buyer)
{
    return !buyer->is_dead && !world_stopped(buyer->task);
}

static inline bool is_cancellation(const Buyer *buyer)
{
    return buyer->request < 0;
}

/* An update in a transaction stands only once its release has committed it. */
static inline bool is_committed(const Buyer *buyer)
{
    return !buyer->sale->plan->checker.release_commits ||
           (buyer->lines->release == RELEASE_OK && !buyer->lines->forgets_release);
}

/* Before a call on the line's lock: tells the world which lock and which hold the call is for. */
static inline void line_select(const CartLine *line)
{
    if (line->buyer->sale->shelf_count == 1)
        return;
    world_use_lock(line->lock.task, line->item->shelf, line->lock.shared->key);
    world_act_for(line->lock.task, line->lock.buyer, line->is_held ? line->hold : 0);
}

/* A buyer or a follow-up is done. */
static inline void note_departure(Sale *sale, Task *task)
{
    if (--sale->buyers_to_come > 0)
        return;
    sale->last_buyer_left = world_now(task);
    world_wake(sale->supervisor);
}

static inline Random retry_stream(const Sale *sale, int64_t number)
{
    return random_stream((uint64_t)sale->seed, RANDOM_RETRY, (uint64_t)number);
}

/* Sets how a customer polls who asks for a lock now. */
static inline void poll_start(Poll *poll, const Scenario *scenario, Random *retries, Micros now)
{
    *poll = (Poll){.retry = &scenario->retry,
                   .random = retries,
                   .most_attempts = scenario->tries,
                   .since = now,
                   .give_up_at = MIN(now + scenario->wait, FOREVER)};
}
