/*
 * SET NX PX; to release, GET, and DEL only if the value is ours.
 *
 * A late holder now leaves the next one's lock alone, unless its lease lapses between the GET and
 * the DEL.
 */
#include "lock/steps.h"

static Release release(Lock *lock)
{
    Owned owned = get_and_compare(lock);
    if (owned == OWNED_NO)
        return RELEASE_LOST;
    if (owned == OWNED_UNKNOWN || !lock->failpoint(lock, AT_MID_RELEASE))
        return RELEASE_ERROR;
    return delete_blindly(lock);
}

static const LockType without_ttl = {
    .name = "set-get-del",
    .backend = BACKEND_REDIS,
    .flags = LOCK_CHECKS_OWNER | LOCK_TWO_STEP_RELEASE,
    .attempt = set_nx_px,
    .owned = get_and_compare,
    .release = release,
    .inspect = inspect_key,
};

const LockType lock_set_get_del = {
    .name = "set-get-del",
    .summary = "SET NX PX; GET, then DEL if it is ours",
    .backend = BACKEND_REDIS,
    .flags = LOCK_EXPIRES | LOCK_CHECKS_OWNER | LOCK_TWO_STEP_RELEASE,
    .without_ttl = &without_ttl,
    .attempt = set_nx_px,
    .renew = extend_if_owner,
    .owned = get_and_compare,
    .release = release,
    .inspect = inspect_key,
};
