/* One call of the user's script, with a look at the lock's key before it and after it. */
#pragma once

#include "scenario/own_lock.h"
#include "world/redis.h"

extern const CallKind own_call_kinds[OWN_SCRIPT_COUNT];

typedef enum {
    PLACEHOLDER_KEY,
    PLACEHOLDER_OWNER,
    PLACEHOLDER_TTL_MS,
    PLACEHOLDER_TTL_S,
    PLACEHOLDER_NOW_MS,
    PLACEHOLDER_NOW_S,
    PLACEHOLDER_COUNT,
} Placeholder;

bool own_lock_uses(const OwnLock *own, Placeholder placeholder);
bool own_lock_tells_time(const OwnLock *own);

/* What the placeholders stand for. */
typedef struct {
    const char *key, *owner, *ttl_ms;
    Micros ttl, now; /* `now` counts from 1970 */
} CallValues;

/* The key, at one look. */
typedef struct {
    bool exists, has_owner;
    guint hash;           /* of its content */
    Micros expires_in;    /* FOREVER if never. It is 0 unless the lock or its proof needs it */
    const Reply *content; /* borrowed, as any reply is */
} Sight;

typedef struct {
    const Reply *reply; /* the script's; or why none came, and then there are no sights */
    Sight before, after;
} CallResult;

/* Whether the key names no buyer but this owner, which may be empty. */
bool sight_names_only(const Sight *sight, const char *owner);

typedef const Reply *CommandRunner(void *context, const Command *command);

/* All in one transaction. An acquire has no look before it. */
CallResult own_call(const OwnLock *own, OwnScript which, const CallValues *values,
                    CommandRunner *run, void *context);

/* As the library reads the reply, which must have arrived. */
bool call_says_yes(const ScriptCall *call, const Reply *reply);
