/*
 * SETNX, then PEXPIRE: an expiry, added as a second command.
 *
 * A dead holder's lock now frees itself, unless the holder dies between the two commands. And with
 * the expiry come all the troubles of set_del.c.
 */
#include "lock/steps.h"

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    const SharedLock *shared = lock->shared;
    Attempt first = attempt_from(lock_call(lock, COMMAND("SETNX", shared->key, lock->owner.text)));
    if (first != ATTEMPT_GRANTED)
        return first;
    if (!lock->failpoint(lock, AT_MID_ACQUIRE))
        return ATTEMPT_FAILED;
    if (!reply_says_yes(lock_call(lock, COMMAND("PEXPIRE", shared->key, shared->ttl_ms.text))))
        lock->effect = EFFECT_NONE;
    return ATTEMPT_GRANTED;
}

const LockType lock_setnx_expire = {
    .name = "setnx-expire",
    .summary = "SETNX, then PEXPIRE; DEL",
    .backend = BACKEND_REDIS,
    .flags = LOCK_EXPIRES | LOCK_TWO_STEP_ACQUIRE,
    .attempt = attempt,
    .release = delete_blindly,
    .inspect = inspect_key,
};
