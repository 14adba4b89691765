/*
 * Redlock: set_lua.c on several independent servers at once. It is held by whoever has a majority.
 *
 * It survives the loss of any keys beyond that majority, so a holder with all five can lose two.
 * Against slow work or a pause it is no better than one server, and it has no fencing token.
 */
#include "lock/steps.h"

typedef struct {
    unsigned yes_nodes; /* a bit for each */
    int yes, no;        /* the rest did not answer */
} Votes;

static Votes ask_all(Lock *lock, const Command *command)
{
    Votes votes = {0};
    for (int node = 0; node < lock->shared->nodes; node++)
        redis_send(lock->task, node, command);
    for (int node = 0; node < lock->shared->nodes; node++) {
        const Reply *reply = redis_receive(lock->task, node);
        /* Only GET answers with a string. */
        if (reply->type == REPLY_STRING ? reply_names_owner(reply, lock) : reply_says_yes(reply)) {
            votes.yes_nodes |= 1U << node;
            votes.yes++;
        } else if (reply_arrived(reply)) {
            votes.no++;
        }
    }
    return votes;
}

static Owned majority(const Lock *lock, Votes votes)
{
    if (votes.yes >= lock_quorum(lock->shared))
        return OWNED_YES;
    return lock->shared->nodes - votes.no < lock_quorum(lock->shared) ? OWNED_NO : OWNED_UNKNOWN;
}

/* The TTL, less what the servers' clocks may drift: 1% and 2 ms, as node-redlock allows. */
static Micros validity(Micros ttl)
{
    return ttl - ttl / 100 - 2 * MILLISECOND;
}

static Release release(Lock *lock)
{
    Votes votes =
        ask_all(lock, EVAL(&lock_delete_if_owner_lua, 1, lock->shared->key, lock->owner.text));
    Owned was_owned = majority(lock, votes);
    if (was_owned == OWNED_UNKNOWN)
        return RELEASE_ERROR;
    return was_owned == OWNED_YES ? RELEASE_OK : RELEASE_LOST;
}

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    const SharedLock *shared = lock->shared;
    Micros valid_until = world_now(lock->task) + validity(shared->scenario->ttl);
    Votes votes = ask_all(
        lock, COMMAND("SET", shared->key, lock->owner.text, "NX", "PX", shared->ttl_ms.text));
    lock->nodes_held = votes.yes_nodes;
    if (majority(lock, votes) == OWNED_YES && world_now(lock->task) < valid_until)
        return ATTEMPT_GRANTED;

    if (votes.no < shared->nodes)
        release(lock); /* a minority is no use to us, and may keep others from a majority */
    return votes.yes + votes.no > 0 ? ATTEMPT_REFUSED : ATTEMPT_FAILED;
}

/* An attempt that got no answer may have been granted all the same. */
static void abandon(Lock *lock)
{
    release(lock);
}

static Owned renew(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    return majority(lock, ask_all(lock, EVAL(&lock_extend_if_owner_lua, 1, shared->key,
                                             lock->owner.text, shared->ttl_ms.text)));
}

static Owned owned(Lock *lock)
{
    return majority(lock, ask_all(lock, COMMAND("GET", lock->shared->key)));
}

static Inspection inspect(Lock *lock)
{
    Votes taken = ask_all(lock, COMMAND("EXISTS", lock->shared->key));
    return taken.no >= lock_quorum(lock->shared) ? FOUND_FREE : FOUND_TAKEN;
}

/* With an owner each, a split vote costs only a retry, so virtual time spares itself the work. */
static void set_up(SharedLock *shared, Task *supervisor)
{
    shared->losers_free_it = shared->scenario->owner == OWNER_SHARED && shared->nodes > 1;
    if (shared->losers_free_it)
        world_allow_split_votes(supervisor);
}

static bool check(const Scenario *scenario, GError **error)
{
    if (validity(scenario->ttl) > scenario->rtt)
        return true;
    return bad_input(error,
                     "ttl: Redlock could never be granted, since %s leaves nothing after a round "
                     "trip and the allowance for clock drift (1%% and 2ms); use a longer ttl",
                     duration_text(scenario->ttl).text);
}

const LockType lock_redlock = {
    .name = "redlock",
    .summary = "set-lua on a majority of several servers",
    .backend = BACKEND_REDIS,
    .redis = {.many_nodes = true},
    .flags = LOCK_EXPIRES | LOCK_CHECKS_OWNER,
    .opinion = {.is_fit_for_use = true, .pick = PICK_MAJORITY},
    .check = check,
    .set_up = set_up,
    .attempt = attempt,
    .abandon = abandon,
    .renew = renew,
    .owned = owned,
    .release = release,
    .inspect = inspect,
};
