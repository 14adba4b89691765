/* --lock-command: a process for each buyer, which is asked to acquire and to release. */
#include "lock/own.h"
#include "world/adapter.h"

static void open_adapter(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    Adapter *adapter = lock->state = adapter_start(lock->task, shared->scenario->own_lock->command,
                                                   shared->key, shared->ttl_ms.text);
    const char *greeting = adapter ? adapter_ask(adapter, NULL) : NULL;
    if (greeting && !g_str_equal(greeting, "ready"))
        adapter_fail(adapter, "printed \"%s\" and not \"ready\"; send all else to standard error",
                     greeting);
}

/* A buyer who crashes leaves at once, so this is its SIGKILL too. */
static void close_adapter(Lock *lock)
{
    g_clear_pointer(&lock->state, adapter_free);
}

static void freeze(Lock *lock, bool is_frozen)
{
    adapter_freeze(lock->state, is_frozen);
}

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    const char *answer = lock->state ? adapter_ask(lock->state, "acquire") : NULL;
    if (!answer)
        return ATTEMPT_FAILED;
    if (g_str_equal(answer, "no"))
        return ATTEMPT_REFUSED;
    if (!g_str_equal(answer, "ok") && !g_str_has_prefix(answer, "ok "))
        adapter_fail(lock->state, "answered \"acquire\" with \"%s\", and not \"ok\" or \"no\"",
                     answer);
    else if (!own_take_token(lock, answer[2] ? answer + 3 : ""))
        adapter_fail(lock->state,
                     "answered \"%s\", but update fenced needs \"ok TOKEN\", with a number from 1 "
                     "to 2^53 that rises with each grant",
                     answer);
    else
        return ATTEMPT_GRANTED;
    return ATTEMPT_FAILED;
}

static Release release(Lock *lock)
{
    const char *answer = adapter_ask(lock->state, "release");
    if (answer && g_str_equal(answer, "ok"))
        return RELEASE_OK;
    if (answer && g_str_equal(answer, "lost"))
        return RELEASE_LOST;
    if (answer)
        adapter_fail(lock->state, "answered \"release\" with \"%s\", and not \"ok\" or \"lost\"",
                     answer);
    return RELEASE_ERROR;
}

static bool check(const Scenario *scenario, GError **error)
{
    static const FaultKind on_its_connection[] = {FAULT_RELEASE_ERROR, FAULT_RENEW_ERROR,
                                                  FAULT_LOST_REPLY, FAULT_PARTITION};
    for (size_t i = 0; i < G_N_ELEMENTS(on_its_connection); i++)
        if (scenario_has_fault(scenario, on_its_connection[i]))
            return bad_input(error,
                             "fault %s: flashlock cannot come between an adapter and its server; "
                             "use a pause or a crash, or --lock-script",
                             fault_kind_names[on_its_connection[i]]);
    if (scenario->on_lost_lock == ON_LOST_ABORT)
        return bad_input(error, "on_lost_lock abort: an adapter cannot be asked whether it still "
                                "has the lock; use compensate, or --lock-script with a renew.lua");
    return true;
}

const LockType lock_own_adapter = {
    OWN_LOCK(LOCK_IN_ADAPTER), .check = check,
    .open = open_adapter,      .close = close_adapter,
    .freeze = freeze,          .attempt = attempt,
    .release = release,        .inspect = inspect_by_taking,
};
