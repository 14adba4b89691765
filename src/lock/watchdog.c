/*
 * Redisson's RLock: a hash of owner and re-entry count, renewed every third of its TTL. Waiters
 * sleep until a release is published, or until the lease that they saw would end.
 *
 * Slow work no longer loses the lock. But the watchdog lives in the holder's process, so a pause
 * freezes it too, and the holder is never told when a renewal fails.
 *
 * A host has one subscription, and a release wakes one waiter there. So a host's waiters stand in
 * line, and only the first of them listens.
 */
#include "lock/host_mutex.h"
#include "lock/steps.h"

extern const Script lock_watchdog_acquire_lua, lock_watchdog_renew_lua, lock_watchdog_release_lua;

/* The channel is named as the key is. Channels and keys do not share a namespace. */
static const char *channel(const Lock *lock)
{
    return lock->shared->key;
}

static Attempt try_once(Lock *lock, Micros *lease_end)
{
    const SharedLock *shared = lock->shared;
    const char *token_life = shared->fenced ? world_key_life(lock->task) : "";
    const Reply *reply =
        lock_call(lock, EVAL(&lock_watchdog_acquire_lua, 2, shared->key, shared->token_key,
                             lock->owner.text, shared->ttl_ms.text, token_life));
    if (!reply_arrived(reply))
        return ATTEMPT_FAILED;
    if (reply->type == REPLY_ARRAY) {
        lock->token = reply_number(&reply->items[0]);
        return ATTEMPT_GRANTED;
    }
    /* A key still lives in the millisecond when its PTTL is 0. */
    *lease_end = world_now(lock->task) + (MAX(reply->integer, 0) + 1) * MILLISECOND;
    return ATTEMPT_REFUSED;
}

static Attempt wait_subscribed(Lock *lock, Micros deadline)
{
    if (!reply_arrived(
            redis_call(lock->task, ROLE_SUBSCRIBER, COMMAND("SUBSCRIBE", channel(lock)))))
        return ATTEMPT_FAILED;
    for (;;) {
        /* Also the first time round: the release may have come before we subscribed. */
        Micros lease_end = 0;
        Attempt tried = try_once(lock, &lease_end);
        if (tried != ATTEMPT_REFUSED)
            return tried;

        const Reply *message = redis_await_message(lock->task, MIN(lease_end, deadline));
        if (!reply_arrived(message) && message->type != REPLY_TIMED_OUT)
            return ATTEMPT_FAILED;
        if (world_now(lock->task) >= deadline)
            return ATTEMPT_REFUSED;
    }
}

static Attempt attempt(Lock *lock, Micros deadline)
{
    Micros lease_end = 0;
    Attempt tried = try_once(lock, &lease_end);
    if (tried != ATTEMPT_REFUSED || world_now(lock->task) >= deadline)
        return tried;
    HostMutexes *listeners = lock->shared->state;
    if (!host_mutex_lock(listeners, lock, deadline))
        return ATTEMPT_REFUSED;
    tried = wait_subscribed(lock, deadline);
    redis_disconnect(lock->task, ROLE_SUBSCRIBER);
    host_mutex_unlock(listeners, lock);
    return tried;
}

static Owned renew(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    return owned_from(lock_call(lock, EVAL(&lock_watchdog_renew_lua, 1, shared->key,
                                           lock->owner.text, shared->ttl_ms.text)));
}

static Owned owned(Lock *lock)
{
    return owned_from(lock_call(lock, COMMAND("HEXISTS", lock->shared->key, lock->owner.text)));
}

static Release release(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    enum { STILL_ENTERED = 2 };
    const Reply *reply =
        lock_call(lock, EVAL(&lock_watchdog_release_lua, 1, shared->key, lock->owner.text,
                             shared->ttl_ms.text, channel(lock)));
    if (reply_number(reply) == STILL_ENTERED)
        lock->effect = EFFECT_UNNESTED;
    return release_from(reply);
}

const LockType lock_watchdog = {
    .name = "watchdog",
    .summary = "Redisson's way: renewed while held, waiters woken by pub/sub",
    .backend = BACKEND_REDIS,
    .redis = {.subscribes = true},
    .flags = LOCK_EXPIRES | LOCK_CHECKS_OWNER | LOCK_RENEWS_BY_DEFAULT | LOCK_FENCES | LOCK_BLOCKS |
             LOCK_REENTRANT,
    .opinion = {.is_fit_for_use = true},
    .set_up = host_mutexes_set_up,
    .tear_down = host_mutexes_tear_down,
    .attempt = attempt,
    .renew = renew,
    .owned = owned,
    .release = release,
    .inspect = inspect_key,
};
