/*
 * No lock at all: every buyer walks straight in.
 *
 * It is enough when the update is one atomic step. With any other, buyers who read the same stock
 * sell the same item.
 */
#include "lock/lock.h"

static Attempt attempt(G_GNUC_UNUSED Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    return ATTEMPT_GRANTED;
}

static Release release(G_GNUC_UNUSED Lock *lock)
{
    return RELEASE_OK;
}

const LockType lock_none = {
    .name = "none",
    .summary = "no lock at all",
    .opinion = {.pick = PICK_NO_LOCK},
    .leak = "with no lock, buyers work at the same time",
    .attempt = attempt,
    .release = release,
};
