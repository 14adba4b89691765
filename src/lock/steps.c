#include "lock/steps.h"

#include <string.h>

bool reply_says_yes(const Reply *reply)
{
    if (reply->type == REPLY_INTEGER)
        return reply->integer != 0;
    return reply_arrived(reply) && reply->type != REPLY_NIL;
}

Attempt attempt_from(const Reply *reply)
{
    if (!reply_arrived(reply))
        return ATTEMPT_FAILED;
    return reply_says_yes(reply) ? ATTEMPT_GRANTED : ATTEMPT_REFUSED;
}

Owned owned_from(const Reply *reply)
{
    if (!reply_arrived(reply))
        return OWNED_UNKNOWN;
    return reply_says_yes(reply) ? OWNED_YES : OWNED_NO;
}

Release release_from(const Reply *reply)
{
    if (!reply_arrived(reply))
        return RELEASE_ERROR;
    return reply_says_yes(reply) ? RELEASE_OK : RELEASE_LOST;
}

bool reply_names_owner(const Reply *reply, const Lock *lock)
{
    return reply->type == REPLY_STRING && strcmp(reply->text, lock->owner.text) == 0;
}

Attempt set_nx_px(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    const SharedLock *shared = lock->shared;
    if (!shared->lease)
        return attempt_from(lock_call(lock, COMMAND("SET", shared->key, lock->owner.text, "NX")));
    return attempt_from(lock_call(
        lock, COMMAND("SET", shared->key, lock->owner.text, "NX", "PX", shared->ttl_ms.text)));
}

/* A plain DEL. The GET is for the checker alone, which wants to know whose lock was deleted. */
Release delete_blindly(Lock *lock)
{
    const char *key = lock->shared->key;
    const Reply *reply = lock_call(lock, TRANSACTION(COMMAND("GET", key), COMMAND("DEL", key)));
    if (reply->type != REPLY_ARRAY)
        return RELEASE_ERROR;
    if (!reply_says_yes(&reply->items[1]))
        return RELEASE_LOST;
    return reply_names_owner(&reply->items[0], lock) ? RELEASE_OK : RELEASE_FOREIGN;
}

Owned extend_if_owner(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    return owned_from(lock_call(lock, EVAL(&lock_extend_if_owner_lua, 1, shared->key,
                                           lock->owner.text, shared->ttl_ms.text)));
}

Owned get_and_compare(Lock *lock)
{
    const Reply *reply = lock_call(lock, COMMAND("GET", lock->shared->key));
    if (!reply_arrived(reply))
        return OWNED_UNKNOWN;
    return reply_names_owner(reply, lock) ? OWNED_YES : OWNED_NO;
}

Inspection inspect_key(Lock *lock)
{
    enum { NO_KEY = -2, NO_EXPIRY = -1 };
    switch (reply_number(lock_call(lock, COMMAND("PTTL", lock->shared->key)))) {
    case NO_KEY:
        return FOUND_FREE;
    case NO_EXPIRY:
        return FOUND_JAMMED;
    default:
        return FOUND_TAKEN;
    }
}
