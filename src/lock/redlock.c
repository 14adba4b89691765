/*
 * Redlock: set_lua.c on several independent servers at once. It is held by whoever has a majority.
 *
 * It survives the loss of any keys beyond that majority, so a holder with all five can lose two.
 * Against slow work or a pause it is no better than one server, and it has no fencing token.
 */
#include "lock/steps.h"
#include "world/choice.h"

/* Where the libraries part from the published algorithm, and from each other. */
typedef struct {
    bool checks_validity; /* a majority that came too late is no grant */
    Micros fixed_drift;   /* allowed for the servers' clocks, besides 1% of the TTL */
    /* Which failed attempts are followed by a release. */
    enum { UNDO_IF_ANY_GRANTED, UNDO_EACH, UNDO_LAST } undo;
} Style;

static const Style styles[] = {
    [REDLOCK_STANDARD] = {true, 2 * MILLISECOND, UNDO_IF_ANY_GRANTED},
    [REDLOCK_REDSYNC] = {true, 0, UNDO_EACH},
    [REDLOCK_NODE] = {false, 0, UNDO_LAST},
};

static const Style *style_of(const Lock *lock)
{
    return &styles[lock->shared->scenario->redlock_style];
}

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

/* How soon a majority must come: the TTL, less what the servers' clocks may drift. */
static Micros validity(const Scenario *scenario)
{
    const Style *style = &styles[scenario->redlock_style];
    if (!style->checks_validity)
        return FOREVER;
    return scenario->ttl - scenario->ttl / 100 - style->fixed_drift;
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
    Micros valid_until = world_now(lock->task) + validity(shared->scenario);
    Votes votes = ask_all(
        lock, COMMAND("SET", shared->key, lock->owner.text, "NX", "PX", shared->ttl_ms.text));
    lock->nodes_held = votes.yes_nodes;
    if (majority(lock, votes) == OWNED_YES) {
        world_show_deadline(lock->task, valid_until);
        bool is_in_time = lock->failpoint(lock, AT_GRANT) && world_now(lock->task) < valid_until;
        world_show_deadline(lock->task, FOREVER);
        return is_in_time ? ATTEMPT_GRANTED : ATTEMPT_FAILED;
    }
    if (votes.yes + votes.no == 0)
        return ATTEMPT_FAILED;

    /* A minority is no use to us, and may keep others from a majority. */
    const Style *style = style_of(lock);
    if (style->undo == UNDO_EACH ||
        (style->undo == UNDO_IF_ANY_GRANTED && votes.no < shared->nodes))
        release(lock);
    return ATTEMPT_REFUSED;
}

/* An attempt that got no answer in time may have been granted all the same. */
static void abandon(Lock *lock)
{
    if (style_of(lock)->undo != UNDO_LAST)
        release(lock);
}

static void stop_polling(Lock *lock)
{
    if (style_of(lock)->undo == UNDO_LAST)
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

static void set_up(SharedLock *shared, G_GNUC_UNUSED Task *supervisor)
{
    const Scenario *scenario = shared->scenario;
    bool undoes_any_refusal = styles[scenario->redlock_style].undo != UNDO_IF_ANY_GRANTED;
    shared->losers_free_it =
        scenario->owner == OWNER_SHARED && (shared->nodes > 1 || undoes_any_refusal);
}

static bool check(const Scenario *scenario, GError **error)
{
    if (validity(scenario) > scenario->rtt)
        return true;
    return bad_input(error,
                     "ttl: Redlock could never be granted: %s is not longer than a round trip plus "
                     "the margin for clock drift; use a longer ttl",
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
    .validity = validity,
    .set_up = set_up,
    .attempt = attempt,
    .stop_polling = stop_polling,
    .abandon = abandon,
    .renew = renew,
    .owned = owned,
    .release = release,
    .inspect = inspect,
};
