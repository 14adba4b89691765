/* Attempts at a lock, and which of them won. */
#pragma once

#include "traffic/state.h"

typedef struct {
    uint64_t owner;
    bool is_short;  /* as "1" and "locked" are, which many clients may use at once */
    Micros lease;   /* FOREVER for none */
    bool is_digits; /* 4 to 8 of them, as in a one-time code */
} Claim;

Claim claim_of(Bytes owner, Micros lease);

/* A SET NX, whose answer is not shown. */
void acquire_try(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim);

/* A script has shown that the owner was given the lock, or that it was not. */
OpenHold *acquire_grant(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim);
void acquire_refuse(Traffic *traffic, LockKey *key, const Caller *caller, Claim claim);

/*
 * What its owner did next shows that this attempt won, whatever the replay said. Its hold is the
 * holder, or a lapsed one if its lease has run out by `now`.
 */
OpenHold *acquire_promote(Traffic *traffic, LockKey *key, const Attempted *attempt, Micros now);

/* The same, when another's late DEL came after the attempt. The hold is a lapsed one. */
OpenHold *acquire_promote_victim(Traffic *traffic, LockKey *key, const Attempted *attempt);

/* The attempt of an owner that the caller names; or NULL. */
Attempted *acquire_named_attempt(const Traffic *traffic, const LockKey *key, const Caller *caller);
