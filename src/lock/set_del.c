/*
 * SET NX PX, then DEL: the key and its expiry in one command.
 *
 * No crash can leave it locked. But work that outlasts the lease lets a second buyer in, and the
 * late DEL then frees that buyer's lock and lets in a third, with no error anywhere.
 */
#include "lock/steps.h"

static const LockType without_ttl = {
    .name = "set-del",
    .backend = BACKEND_REDIS,
    .attempt = set_nx_px,
    .release = delete_blindly,
    .inspect = inspect_key,
};

const LockType lock_set_del = {
    .name = "set-del",
    .summary = "SET NX PX; DEL, whoever holds it",
    .backend = BACKEND_REDIS,
    .flags = LOCK_EXPIRES,
    .without_ttl = &without_ttl,
    .attempt = set_nx_px,
    .release = delete_blindly,
    .inspect = inspect_key,
};
