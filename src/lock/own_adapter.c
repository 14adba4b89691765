/* --lock-command: a process for each lock of a buyer, which is asked to acquire and release. */
#include "lock/own.h"
#include "world/adapter.h"

typedef struct {
    Adapter *adapter; /* NULL if it could not be started */
    const char *key;
    bool has_tried, reply_is_lost, release_fails;
} State;

static void await_greeting(Adapter *adapter)
{
    const char *greeting = adapter_receive(adapter);
    if (greeting && !g_str_equal(greeting, "ready"))
        adapter_fail(adapter, "printed \"%s\" and not \"ready\"; send all else to standard error",
                     greeting);
}

static void open_adapter(Lock *lock)
{
    const SharedLock *shared = lock->shared;
    State *state = lock->state = g_new0(State, 1);
    state->adapter = adapter_start(lock->task, shared->scenario->own_lock->command, shared->key,
                                   shared->ttl_ms.text);
    state->key = shared->key;
    if (state->adapter)
        await_greeting(state->adapter);
}

/* An adapter learns its key when it starts, so another key needs another process. */
static void move(Lock *lock)
{
    State *state = lock->state;
    if (!state->adapter || state->key == lock->shared->key)
        return;
    state->key = lock->shared->key;
    adapter_restart(state->adapter, state->key);
    await_greeting(state->adapter);
}

/* A buyer who crashes leaves at once, so this is its SIGKILL too. */
static void close_adapter(Lock *lock)
{
    g_autofree State *state = g_steal_pointer(&lock->state);
    g_clear_pointer(&state->adapter, adapter_free);
}

static void freeze(Lock *lock, bool is_frozen)
{
    const State *state = lock->state;
    adapter_freeze(state->adapter, is_frozen);
}

static void watch_renewals(Lock *lock, void (*renewed)(void *lock))
{
    const State *state = lock->state;
    adapter_watch_renewals(state->adapter, renewed, lock);
}

static void inject(Lock *lock, const Fault *fault)
{
    State *state = lock->state;
    Micros until = world_now(lock->task) + fault->length;
    if (!adapter_uses_proxy(state->adapter) && state->has_tried)
        adapter_fail(state->adapter,
                     "has sent nothing to FLASHLOCK_REDIS, so the fault %s cannot reach it",
                     fault_kind_names[fault->kind]);
    else if (fault->kind == FAULT_PARTITION)
        adapter_partition(state->adapter, until);
    else if (fault->kind == FAULT_DISCONNECT)
        adapter_disconnect(state->adapter, until);
    else if (fault->kind == FAULT_RENEW_ERROR) /* until the release, all that it sends is renewal */
        adapter_reject(state->adapter, true);
    else if (fault->kind == FAULT_LATE_REPLY)
        world_sleep_until(lock->task, until);
    state->reply_is_lost |= fault->kind == FAULT_LOST_REPLY;
    state->release_fails |= fault->kind == FAULT_RELEASE_ERROR;
}

/* NULL if the sale has stopped, or a fault made the library fail. */
static const char *answer_of(Adapter *adapter)
{
    const char *answer = adapter_receive(adapter);
    if (g_strcmp0(answer, "error") != 0)
        return answer;
    if (!adapter_may_fail(adapter))
        adapter_fail(adapter, "answered \"error\", but no fault had hit it");
    return NULL;
}

static bool has_either(const Lock *lock, FaultKind one, FaultKind other)
{
    const Scenario *scenario = lock->shared->scenario;
    return lock->buyer &&
           (scenario_has_fault(scenario, one) || scenario_has_fault(scenario, other));
}

/* A fault on the grant's reply strikes while the proxy holds that back, so the library meets it. */
static const char *ask_to_acquire(Lock *lock, State *state)
{
    Adapter *adapter = state->adapter;
    bool awaits_grant = has_either(lock, FAULT_LATE_REPLY, FAULT_LOST_REPLY);
    bool saw_grant = awaits_grant && adapter_send_until_grant(adapter, "acquire");
    if (saw_grant) {
        state->reply_is_lost = false;
        if (!lock->failpoint(lock, AT_GRANT))
            return NULL;
        adapter_pass_grant(adapter, state->reply_is_lost);
    } else if (!awaits_grant) {
        adapter_send(adapter, "acquire");
    }
    const char *answer = answer_of(adapter);
    bool is_out_of_reach =
        (awaits_grant && !saw_grant) ||
        (has_either(lock, FAULT_EVICT, FAULT_FAILOVER) && !adapter_lock_is_known(adapter));
    if (!answer || !g_str_has_prefix(answer, "ok") || !is_out_of_reach)
        return answer;
    adapter_fail(adapter, "answered \"ok\", but created no key whose name ends in FLASHLOCK_KEY, "
                          "so the fault cannot reach its lock");
    return NULL;
}

static Attempt attempt(Lock *lock, G_GNUC_UNUSED Micros deadline)
{
    State *state = lock->state;
    state->has_tried = true;
    const char *answer = state->adapter ? ask_to_acquire(lock, state) : NULL;
    if (!answer)
        return ATTEMPT_FAILED;
    if (g_str_equal(answer, "no"))
        return ATTEMPT_REFUSED;
    if (!g_str_equal(answer, "ok") && !g_str_has_prefix(answer, "ok "))
        adapter_fail(state->adapter, "answered \"acquire\" with \"%s\", and not \"ok\" or \"no\"",
                     answer);
    else if (!own_take_token(lock, answer[2] ? answer + 3 : ""))
        adapter_fail(state->adapter,
                     "answered \"%s\", but update fenced needs \"ok TOKEN\", with a number from 1 "
                     "to 2^53 that rises with each grant",
                     answer);
    else
        return ATTEMPT_GRANTED;
    return ATTEMPT_FAILED;
}

static Release release(Lock *lock)
{
    State *state = lock->state;
    adapter_reject(state->adapter, state->release_fails);
    adapter_send(state->adapter, "release");
    const char *answer = answer_of(state->adapter);
    adapter_reject(state->adapter, false);
    state->release_fails = false;
    if (adapter_removed_lock(state->adapter))
        lock->effect = EFFECT_FREED;
    if (answer && g_str_equal(answer, "ok"))
        return RELEASE_OK;
    if (answer && g_str_equal(answer, "lost"))
        return RELEASE_LOST;
    if (answer)
        adapter_fail(state->adapter, "answered \"release\" with \"%s\", and not \"ok\" or \"lost\"",
                     answer);
    return RELEASE_ERROR;
}

static bool check(const Scenario *scenario, GError **error)
{
    if (scenario->on_lost_lock == ON_LOST_ABORT)
        return bad_input(error, "on_lost_lock abort: an adapter cannot be asked whether it still "
                                "has the lock; use compensate, or --lock-script with a renew.lua");
    return true;
}

const LockType lock_own_adapter = {
    OWN_LOCK(LOCK_IN_ADAPTER),
    .check = check,
    .open = open_adapter,
    .move = move,
    .close = close_adapter,
    .freeze = freeze,
    .inject = inject,
    .attempt = attempt,
    .release = release,
    .inspect = inspect_by_taking,
    .watch_renewals = watch_renewals,
};
