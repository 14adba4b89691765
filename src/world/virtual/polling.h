/*
 * Makes futile polls cost nothing, without changing who wins.
 *
 * Once one attempt has ended with nobody else touching the lock's servers, the next would be
 * refused, and so would all the rest until a key changes or expires. So refused buyers are parked.
 * After a change they are woken one by one, each at the very moment when its own next poll would
 * have arrived, until an attempt again ends undisturbed.
 *
 * The user's own lock may answer each buyer differently. There, a buyer is parked only if its own
 * attempt changed nothing and read no clock, and any change wakes them all. But while a proof shows
 * that its key shuts out every buyer, it is treated as our locks are.
 *
 * Each of several locks has its own parked buyers, whom only its own commands wake. The expiry of
 * any key wakes them too, which costs a poll and changes no result.
 */
#pragma once

#include "world/virtual/simulator.h"

void polling_reset(Simulator *sim);
void polling_clear(Simulator *sim);

/* Each does what its namesake in driver.h says. */
void polling_attempt_begins(Task *task);
void polling_attempt_ends(Task *task, const Poll *poll);
void polling_wake_all(Task *task);

/* A command is on its way to one of several nodes, where a poll may land on either side of it. */
void polling_expect_command(const Connection *message);

/* The reply to the first command of a poll that must be made, but could only be refused; or NULL.
 */
const Reply *polling_known_refusal(const Simulator *sim, const Fiber *fiber);

/* Whether an attempt that lands now must be refused, whoever makes it. */
static inline bool polling_is_taken(const Polling *polling, Micros now)
{
    return !polling->is_opaque && !polling->may_be_free &&
           polling->changes_at_expiry == polling->changes && now < polling->next_expiry;
}

/* Whether the lock may be free by then, even if no command frees it. */
static inline bool polling_may_win_by(const Polling *polling, Micros moment)
{
    return polling->is_opaque || polling->may_be_free || polling->next_expiry <= moment;
}

/* Around each command on the lock's servers. */
void polling_before_command(Simulator *sim, Fiber *fiber);
void polling_after_command(Simulator *sim, Fiber *fiber, ModelActivity caused);

/* For a change that no command made. */
void polling_locks_changed(Simulator *sim);
void polling_key_vanished(Task *holder, const char *key);

/* When the scheduler must next call polling_fire, to wake a buyer or to note an expiry. */
Micros polling_next_due(Simulator *sim);
void polling_fire(Simulator *sim);
