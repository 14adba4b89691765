/*
 * SETNX, then DEL: the first Redis lock that anyone writes.
 *
 * The key never expires, so slow work cannot lose it. But only its holder ever frees it: after one
 * crash or one failed release, the sale stops for good.
 */
#include "lock/steps.h"

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    return attempt_from(lock_call(lock, COMMAND("SETNX", lock->shared->key, lock->owner.text)));
}

const LockType lock_setnx = {
    .name = "setnx",
    .summary = "SETNX with no expiry; DEL",
    .backend = BACKEND_REDIS,
    .attempt = attempt,
    .release = delete_blindly,
    .inspect = inspect_key,
};
