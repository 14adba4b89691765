#include "lock/own.h"

Inspection inspect_by_taking(Lock *lock)
{
    const LockType *type = lock->shared->type;
    if (type->attempt(lock, FOREVER) != ATTEMPT_GRANTED)
        return FOUND_TAKEN;
    type->release(lock);
    return FOUND_FREE;
}

bool own_take_token(Lock *lock, const char *text)
{
    /* The store compares tokens in Lua, whose numbers are exact only so far. */
    return !lock->shared->fenced ||
           g_ascii_string_to_signed(text, 10, 1, INT64_C(1) << 53, &lock->token, NULL);
}

static const LockType *choose(const Scenario *scenario, GError **error)
{
    const OwnLock *own = scenario->own_lock;
    if (!own) {
        error_set(error, EXIT_BAD_INPUT,
                  "lock: \"own\" means your own lock, and a scenario cannot contain code; name it "
                  "with --lock-script DIR or --lock-command CMD");
        return NULL;
    }
    if (own->command)
        return &lock_own_adapter;
    return own->scripts[OWN_RENEW].text ? &lock_own_renewing_scripts : &lock_own_scripts;
}

const LockType lock_own = {
    .name = OWN_LOCK_NAME,
    .summary = "yours, from --lock-script or --lock-command",
    .flags = LOCK_OPAQUE,
    .choose = choose,
};
