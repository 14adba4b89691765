/* The shop's lock, as its traffic shows it. Nobody tells us its key or its library. */
#pragma once

#include "traffic/traffic.h"

/* What earlier sales have shown of a shop. */
typedef struct {
    bool is_known;
    bool confirms_orders;     /* some answer has passed `ordered` */
    char *family;             /* the name of its lock's keys; NULL if it takes no Redis lock */
    Micros lease;             /* 0 for none */
    Micros work;              /* how long an order holds the lock or, with none, takes */
    bool keeps_more_in_redis; /* it uses other keys too, so perhaps for its stock */
} ShopProfile;

/* A grant of that lock. */
typedef struct {
    int64_t number;  /* the traffic's; 0 for none */
    const char *key; /* interned */
    int db;
    Micros lease;
    bool is_sure;
} Grant;

typedef struct {
    const ShopProfile *profile;
    Traffic *traffic;
    GArray *holds; /* of TrafficHold, as they are settled */
    int64_t grants, commands;
    Grant latest;
    int64_t open_hold;     /* the newest that may be of the lock, until it is over */
    int64_t last_released; /* the last hold that freed its own lock */
    bool used_other_key;   /* a command came that is not about the latest grant's key */
    bool has_counter;      /* a key that is no lock has been written */
} LockWatch;

void lock_watch_init(LockWatch *watch, const ShopProfile *profile, bool starts_empty);
void lock_watch_clear(LockWatch *watch);

void lock_watch_add(LockWatch *watch, const TrafficCommand *command);

/*
 * Keeps only the holds of the lock that guards the stock, in the order of their grants. That lock
 * is the one that buyers share most. The first sale that shows it fills in `profile`.
 */
void lock_watch_finish(LockWatch *watch, int64_t orders, ShopProfile *profile, GPtrArray *notes);
