#include "lock/lock.h"

// clang-format off
#define EVERY_LOCK(LOCK) \
    LOCK(lock_none) \
    LOCK(lock_local) \
    LOCK(lock_setnx) \
    LOCK(lock_setnx_expire) \
    LOCK(lock_set_del) \
    LOCK(lock_set_get_del) \
    LOCK(lock_set_lua) \
    LOCK(lock_watchdog) \
    LOCK(lock_redlock) \
    LOCK(lock_queue) \
    LOCK(lock_postgres_row) \
    LOCK(lock_postgres_advisory) \
    LOCK(lock_postgres_lease) \
    LOCK(lock_zookeeper) \
    LOCK(lock_own)
// clang-format on

#define DECLARE(type) extern const LockType type;
#define POINT_TO(type) &(type),

EVERY_LOCK(DECLARE)

const LockType *const lock_types[] = {EVERY_LOCK(POINT_TO) NULL};

const LockType *lock_type_named(const char *name)
{
    for (const LockType *const *type = lock_types; *type; type++)
        if (g_ascii_strcasecmp((*type)->name, name) == 0)
            return *type;
    return NULL;
}

const LockType *lock_type_picked(LockPick pick)
{
    const LockType *const *type = lock_types;
    while ((*type)->opinion.pick != pick)
        type++;
    return *type;
}
