/*
 * Our own lock, and the one that we recommend: first come first served, renewed and fenced.
 *
 * Waiters stand in a line and sleep on a mailbox each. A release hands the lock straight to the
 * first, so it never lies idle and nobody polls. A pause can still outlast the lease, as with every
 * lock that expires, so use its token: `update fenced`. queue.lua is the other half.
 */
#include "lock/steps.h"

extern const Script lock_queue_lua;

static const Reply *ask(Lock *lock, const char *action)
{
    const SharedLock *shared = lock->shared;
    const char *line_key = shared->state;
    return lock_call(lock, EVAL(&lock_queue_lua, 3, shared->key, shared->token_key, line_key,
                                action, lock->owner.text, shared->ttl_ms.text,
                                world_key_life(lock->task), shared->fenced ? "fenced" : ""));
}

/* The mailbox's name and a message, or nil at the time-out. */
static const Reply *await_mail(Lock *lock, Micros until)
{
    /* A time-out that Redis rounded down to 0 would block for ever. */
    int64_t ms = MAX((until - world_now(lock->task) + MILLISECOND - 1) / MILLISECOND, 2);
    Label seconds = integer_text(ms);
    g_strlcat(seconds.text, "e-3", sizeof seconds.text);

    char mailbox[128];
    g_strlcpy(mailbox, lock->shared->key, sizeof mailbox);
    g_strlcat(mailbox, ":", sizeof mailbox);
    g_strlcat(mailbox, lock->owner.text, sizeof mailbox);
    return lock_call(lock, BLOCKING(ms * MILLISECOND, "BLPOP", mailbox, seconds.text));
}

/* A message is a token, or minus the ms after which to look at the lock again. */
static bool is_grant(Lock *lock, const Reply *message, Micros *look_at)
{
    int64_t number = reply_number(message);
    if (number > 0)
        lock->token = number;
    else /* a key still lives in its last millisecond */
        *look_at = MIN(*look_at, world_now(lock->task) + MIN(1 - number, INT32_MAX) * MILLISECOND);
    return number > 0;
}

/* A refusal before the deadline means that it is time to ask again. We keep our place in line. */
static Attempt attempt(Lock *lock, Micros deadline)
{
    Micros look_at = deadline;
    const Reply *reply = ask(lock, "acquire");
    while (reply_arrived(reply) && reply->type != REPLY_NIL) {
        if (is_grant(lock, reply->type == REPLY_ARRAY ? &reply->items[1] : reply, &look_at))
            return ATTEMPT_GRANTED;
        if (world_now(lock->task) >= deadline)
            return ATTEMPT_REFUSED;
        reply = await_mail(lock, look_at);
    }
    return reply_arrived(reply) ? ATTEMPT_REFUSED : ATTEMPT_FAILED;
}

static void abandon(Lock *lock)
{
    ask(lock, "leave");
}

static Release release(Lock *lock)
{
    return release_from(ask(lock, "leave"));
}

static void set_up(SharedLock *shared, Task *supervisor)
{
    shared->state =
        (void *)world_key(supervisor, label_printf("lock%s:line", shared->suffix.text).text);
}

const LockType lock_queue = {
    .name = "queue",
    .summary = "first come first served, renewed and fenced, with no polling",
    .backend = BACKEND_REDIS,
    .redis = {.derives_keys = true},
    .flags = LOCK_EXPIRES | LOCK_RENEWS_BY_DEFAULT | LOCK_FENCES | LOCK_BLOCKS,
    .opinion = {.is_fit_for_use = true, .pick = PICK_FAIR},
    .set_up = set_up,
    .attempt = attempt,
    .abandon = abandon,
    .renew = extend_if_owner,
    .owned = get_and_compare,
    .release = release,
    .inspect = inspect_key,
};
