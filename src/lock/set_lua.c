/*
 * SET NX PX; to release, compare and delete in one script. This is the lock of the iPhone
 * experiment, and of most libraries.
 *
 * A holder can never free another's lock. But nothing stops a holder whose lease has lapsed: it
 * works on beside the next one, and learns of the loss only at its release.
 */
#include "lock/steps.h"

extern const Script lock_set_lua_fenced_lua;

static Attempt attempt(Lock *lock, Micros deadline)
{
    const SharedLock *shared = lock->shared;
    if (!shared->fenced)
        return set_nx_px(lock, deadline);

    const char *ttl_ms = shared->lease ? shared->ttl_ms.text : "";
    const Reply *token =
        lock_call(lock, EVAL(&lock_set_lua_fenced_lua, 2, shared->key, shared->token_key,
                             lock->owner.text, ttl_ms, world_key_life(lock->task)));
    lock->token = reply_number(token);
    return attempt_from(token);
}

static Release release(Lock *lock)
{
    return release_from(
        lock_call(lock, EVAL(&lock_delete_if_owner_lua, 1, lock->shared->key, lock->owner.text)));
}

static const LockType without_ttl = {
    .name = "set-lua",
    .backend = BACKEND_REDIS,
    .flags = LOCK_CHECKS_OWNER | LOCK_FENCES,
    .attempt = attempt,
    .owned = get_and_compare,
    .release = release,
    .inspect = inspect_key,
};

const LockType lock_set_lua = {
    .name = "set-lua",
    .summary = "SET NX PX; compare and delete in one script",
    .backend = BACKEND_REDIS,
    .flags = LOCK_EXPIRES | LOCK_CHECKS_OWNER | LOCK_FENCES,
    .opinion = {.is_fit_for_use = true, .pick = PICK_SIMPLE},
    .without_ttl = &without_ttl,
    .attempt = attempt,
    .renew = extend_if_owner,
    .owned = get_and_compare,
    .release = release,
    .inspect = inspect_key,
};
