/*
 * --lock-script: the user's Lua, called as its calls.json says. The buyer believes each script's
 * reply. The checker is told what the call did to the key, where the key shows that.
 */
#include "lock/own.h"
#include "lock/own_call.h"
#include "lock/steps.h"
#include "scenario/cart.h"

#include <stdatomic.h>

static const OwnLock *own_of(const Lock *lock)
{
    return lock->shared->scenario->own_lock;
}

static bool shows_owner(const Lock *lock)
{
    return own_of(lock)->shows_owner && lock->shared->scenario->owner != OWNER_SHARED;
}

bool own_lock_is_proven(const Scenario *scenario)
{
    const OwnProof *proof = &scenario->own_lock->proof;
    /* Such a script may read keys that all the products share. */
    if (proof->kind == PROOF_OF_IDLE_REFUSALS)
        return shelf_count(scenario) == 1;
    return proof->kind != PROOF_NONE && !(proof->looks_for_name && scenario->owner == OWNER_SHARED);
}

typedef struct {
    bool tells_time;
    _Atomic Micros clock_ahead; /* the buyers' clock, which counts from 1970, less the sale's */
    bool uses_proof;
    Label winner; /* of the last grant, unless it has polled since. Only for the proof */
} State;

static void set_up(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    const OwnLock *own = shared->scenario->own_lock;
    State *state = shared->state = g_new0(State, 1);
    state->tells_time = own_lock_tells_time(own);
    state->uses_proof = shared->has_one_thread && own_lock_is_proven(shared->scenario);
    if (own->takes_whole_seconds) { /* The user cannot give such a TTL, but a study may try one. */
        shared->lease = (shared->lease + SECOND - 1) / SECOND * SECOND;
        shared->ttl_ms = integer_text(shared->lease / MILLISECOND);
    }
}

static void tear_down(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    g_clear_pointer(&shared->state, g_free);
}

/* The buyers' clock is set once, by the server's. A later jump of the server's clock leaves it. */
static Micros buyers_clock(Lock *lock)
{
    State *state = lock->shared->state;
    _Atomic Micros *ahead = state->tells_time ? &state->clock_ahead : NULL;
    const Reply *time = ahead && !*ahead ? lock_call(lock, COMMAND("TIME")) : NULL;
    if (time && time->type == REPLY_ARRAY)
        *ahead = reply_number(&time->items[0]) * SECOND + reply_number(&time->items[1]) -
                 world_now(lock->task);
    return ahead ? *ahead + world_now(lock->task) : 0;
}

static const Reply *run_on_server(void *lock, const Command *command)
{
    return lock_call(lock, command);
}

static CallResult call(Lock *lock, OwnScript which)
{
    const SharedLock *shared = lock->shared;
    CallValues values = {shared->key, lock->owner.text, shared->ttl_ms.text, shared->lease,
                         buyers_clock(lock)};
    lock->effect = EFFECT_AS_TOLD;
    CallResult result = own_call(own_of(lock), which, &values, run_on_server, lock);
    lock->lease_seen = own_of(lock)->has_other_lease ? result.after.expires_in : 0;
    return result;
}

static bool says_yes(const Lock *lock, OwnScript which, const CallResult *result)
{
    return call_says_yes(&own_of(lock)->calls[which], result->reply);
}

/* What the proof says of all who poll, with the key as an attempt has left it. */
static Likeness likeness(const Lock *lock, const Sight *key)
{
    const OwnProof *proof = &own_of(lock)->proof;
    const State *state = lock->shared->state;
    if (proof->kind == PROOF_OF_IDLE_REFUSALS)
        return ALIKE_IF_IDLE;
    bool is_covered = key->exists &&
                      !(proof->kind == PROOF_WHILE_KEY_EXPIRES && key->expires_in == FOREVER) &&
                      (!proof->looks_for_name || sight_names_only(key, state->winner.text));
    return is_covered ? ALIKE_NOW : ALIKE_UNKNOWN;
}

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    State *state = lock->shared->state;
    bool tracks_winner = state->uses_proof && own_of(lock)->proof.looks_for_name;
    if (tracks_winner && g_str_equal(state->winner.text, lock->owner.text))
        state->winner = (Label){""};
    CallResult result = call(lock, OWN_ACQUIRE);
    if (!reply_arrived(result.reply))
        return ATTEMPT_FAILED;
    bool is_granted = says_yes(lock, OWN_ACQUIRE, &result);
    if (tracks_winner && is_granted)
        state->winner = lock->owner;
    if (state->uses_proof)
        lock->likeness = likeness(lock, &result.after);
    if (!is_granted)
        return ATTEMPT_REFUSED;
    if (shows_owner(lock) && !result.after.has_owner)
        lock->effect = EFFECT_NONE;
    if (own_take_token(lock, integer_text(reply_number(result.reply)).text))
        return ATTEMPT_GRANTED;
    world_fail(lock->task,
               "%s granted the lock with no fencing token; for update fenced, return a number "
               "from 1 to 2^53 that rises with each grant",
               own_of(lock)->scripts[OWN_ACQUIRE].path);
    return ATTEMPT_FAILED;
}

static Effect effect_of_renewal(const Lock *lock, Sight before, Sight after)
{
    if (own_of(lock)->held_in == HELD_IN_UNKNOWN)
        return EFFECT_AS_TOLD;
    if (!before.exists)
        return after.exists ? EFFECT_REVIVED : EFFECT_NONE;
    /* A renewal that comes at once may rightly leave a whole lease as it is. */
    bool is_idle = ABS(after.expires_in - before.expires_in) <= MILLISECOND &&
                   after.expires_in > 0 && after.expires_in < lock->shared->lease - MILLISECOND;
    if (!shows_owner(lock) || before.has_owner)
        return is_idle ? EFFECT_NONE : EFFECT_AS_TOLD;
    return after.has_owner ? EFFECT_TOOK_OVER : EFFECT_NONE;
}

static Owned renew(Lock *lock)
{
    CallResult result = call(lock, OWN_RENEW);
    if (!reply_arrived(result.reply))
        return OWNED_UNKNOWN;
    lock->effect = effect_of_renewal(lock, result.before, result.after);
    return says_yes(lock, OWN_RENEW, &result) ? OWNED_YES : OWNED_NO;
}

static Effect effect_of_release(const Lock *lock, Sight before, Sight after)
{
    bool is_removed = before.exists && !after.exists, is_changed = before.hash != after.hash;
    if (!shows_owner(lock) && is_removed)
        return EFFECT_FREED;
    if (!shows_owner(lock))
        return own_of(lock)->held_in == HELD_IN_UNKNOWN || is_changed ? EFFECT_AS_TOLD
                                                                      : EFFECT_NONE;
    if (!before.has_owner)
        return is_removed ? EFFECT_FREED_ANOTHERS : EFFECT_NONE;
    if (!after.has_owner)
        return EFFECT_FREED_OWN;
    return is_changed ? EFFECT_UNNESTED : EFFECT_MISSED;
}

static Release release(Lock *lock)
{
    CallResult result = call(lock, OWN_RELEASE);
    if (!reply_arrived(result.reply))
        return RELEASE_ERROR;
    lock->effect = effect_of_release(lock, result.before, result.after);
    return says_yes(lock, OWN_RELEASE, &result) ? RELEASE_OK : RELEASE_LOST;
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
    OWN_LOCK(LOCK_CHECKS_OWNER | (more_flags)), .check = check, .set_up = set_up,                  \
                                                .tear_down = tear_down, .attempt = attempt,        \
                                                .release = release, .inspect = inspect_by_taking

const LockType lock_own_scripts = {SCRIPTED_LOCK(0)};

/* A renewal that says yes is also the only way to ask such a lock whether it is still ours. */
const LockType lock_own_renewing_scripts = {
    SCRIPTED_LOCK(LOCK_RENEWS_BY_DEFAULT),
    .renew = renew,
    .owned = renew,
};
