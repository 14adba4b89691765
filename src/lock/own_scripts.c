/* --lock-script: the user's Lua. KEYS[1] is the lock, ARGV[1] the owner, ARGV[2] the TTL in ms. */
#include "lock/own.h"
#include "lock/steps.h"

static const Script *script_of(const Lock *lock, OwnScript which)
{
    return &lock->shared->scenario->own_lock->scripts[which];
}

#define OWN_EVAL(lock, which)                                                                      \
    EVAL(script_of(lock, which), 1, (lock)->shared->key, (lock)->owner.text,                       \
         (lock)->shared->ttl_ms.text)

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    const Reply *reply = lock_call(lock, OWN_EVAL(lock, OWN_ACQUIRE));
    Attempt answer = attempt_from(reply);
    if (answer != ATTEMPT_GRANTED || own_take_token(lock, integer_text(reply_number(reply)).text))
        return answer;
    world_fail(lock->task,
               "%s granted the lock with no fencing token; for update fenced, return a number "
               "from 1 to 2^53 that rises with each grant",
               script_of(lock, OWN_ACQUIRE)->path);
    return ATTEMPT_FAILED;
}

static Owned renew(Lock *lock)
{
    return owned_from(lock_call(lock, OWN_EVAL(lock, OWN_RENEW)));
}

/* The two looks are for the audit alone, which wants to know whether a lock was freed. */
static Release release(Lock *lock)
{
    const Command *exists = COMMAND("EXISTS", lock->shared->key);
    const Reply *reply = lock_call(lock, TRANSACTION(exists, OWN_EVAL(lock, OWN_RELEASE), exists));
    if (reply->type != REPLY_ARRAY)
        return RELEASE_ERROR;
    if (reply_says_yes(&reply->items[0]) && !reply_says_yes(&reply->items[2]))
        lock->effect = EFFECT_FREED;
    return release_from(&reply->items[1]);
}

static bool check(const Scenario *scenario, GError **error)
{
    const OwnLock *own = scenario->own_lock;
    if (scenario->update == UPDATE_FENCED && own->lacks_tokens)
        return bad_input(error,
                         "update fenced: %s issues no fencing token; have it return a number that "
                         "rises with each grant, or use --update versioned or --lock set-lua",
                         own->scripts[OWN_ACQUIRE].path);
    if (own->scripts[OWN_RENEW].text)
        return true;
    const char *need = scenario->on_lost_lock == ON_LOST_ABORT           ? "on_lost_lock abort"
                       : scenario_has_fault(scenario, FAULT_RENEW_ERROR) ? "fault renew-error"
                                                                         : NULL;
    return !need || bad_input(error, "%s: it needs %s, and there is none; add that script", need,
                              own->scripts[OWN_RENEW].path);
}

#define SCRIPTED_LOCK(more_flags)                                                                  \
    OWN_LOCK(LOCK_CHECKS_OWNER | (more_flags)), .check = check, .attempt = attempt,                \
                                                .release = release, .inspect = inspect_by_taking

const LockType lock_own_scripts = {SCRIPTED_LOCK(0)};

/* A renewal that says yes is also the only way to ask such a lock whether it is still ours. */
const LockType lock_own_renewing_scripts = {
    SCRIPTED_LOCK(LOCK_RENEWS_BY_DEFAULT),
    .renew = renew,
    .owned = renew,
};
