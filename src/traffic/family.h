/* Keys whose names differ only by an id, as lock:product:7 and lock:product:8, and their habits. */
#pragma once

#include "traffic/command.h"

typedef struct {
    char *name; /* "lock:product:*", fit to print */
    int index;  /* from 0, in the order found */
    int64_t keys;
    bool was_asked_for; /* the user said that its keys are locks */

    int64_t grants, refusals, expiries;
    int64_t owner_releases;   /* those that name their owner */
    int64_t plain_releases;   /* a DEL from the holder's host */
    int64_t checked_releases; /* the plain ones that came after a GET */
    int64_t reads, fills;     /* GETs outside scripts; and SETs after one that found no key */
    int64_t same_connection, other_connection; /* releases, beside their grants */
    int64_t repeated_owners;   /* a second client asked in the name of the holder's owner */
    int64_t retries, tidyings; /* what followed a refusal: the next attempt, or a release */
    int64_t moved_waiters;     /* an owner asked again, on another connection */
    int64_t own_refusals;      /* holds on whose own connection another attempt was refused */
    int64_t overwrites, overwritten_holds;
    int64_t digit_attempts; /* with a value of 4 to 8 digits */
    int64_t
        slow_releases;   /* after a check, a second or more into a long lease that is not renewed */
    Micros forgotten_at; /* the last grant of a key that was forgotten while it was held; or 0 */
    bool is_named_as_lock, is_set_with_nx, has_late_expiry, is_hash;
    bool admits_many; /* as a semaphore or a read lock does */
} Family;

/* By what has been seen so far. Caches, rate limits and idempotency keys are not. */
bool family_is_lock(const Family *family);

/* It is used as a lock is, but so are one-time codes, and it looks more like those. */
bool family_may_be_codes(const Family *family);

/* Its clients draw on a pool, so a connection does not show which hold sent a command. */
bool family_is_pooled(const Family *family);

/* Each connection has been seen to do one thing at a time. */
bool family_is_serial(const Family *family);

/* Its clients may run their release after a refusal too, as redsync does. */
bool family_may_tidy(const Family *family);

bool family_shares_owner(const Family *family);

/* A glob for a family that may be no lock, whose one key's name could then be a secret. */
char *family_guarded_name(const Family *family);

typedef struct {
    GPtrArray *all;       /* of Family, by index */
    GHashTable *by_name;  /* of Family */
    GHashTable *children; /* from the start of a name, to how many families begin so */
    GString *name;
} Families;

enum { MOST_FAMILIES = 5000 };

void families_init(Families *families);
void families_clear(Families *families);

/* Adds the family if it is new. Past MOST_FAMILIES, all new ones are one, named "*". */
Family *families_find(Families *families, Bytes key);

/* What lock:42 and stock:42 have in common: a hash of the name's ids, or else of its last part. */
uint64_t key_subject(Bytes key);
