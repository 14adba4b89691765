#include "world/real/io_timeout.h"

#include "base/interrupt.h"
#include "world/real/clock.h"

#include <poll.h>

#define TICK (250 * MILLISECOND)
#define TICK_AFTER_STOP (30 * MILLISECOND)
#define FORGOTTEN_AFTER MINUTE /* one connection goes unanswered while others are served */

void liveness_mark(Liveness *liveness)
{
    atomic_store_explicit(&liveness->last_heard, g_get_monotonic_time(), memory_order_relaxed);
    if (liveness->given_up)
        liveness->given_up = false;
}

static bool becomes_ready(int descriptor, short events, int stop_descriptor, Micros span)
{
    struct pollfd watched[] = {{descriptor, events, 0}, {stop_descriptor, POLLIN, 0}};
    struct timespec timeout = clock_timespec(span);
    return ppoll(watched, G_N_ELEMENTS(watched), &timeout, NULL) > 0 && watched[0].revents;
}

/*
 * A reply that is on its way keeps the books exact, but Ctrl-C must not wait long for it. A user's
 * server is awaited until it counts as hung: a command that we left could land after the clean-up.
 */
bool liveness_is_past_grace(Liveness *liveness, Micros silence)
{
    static const struct {
        Micros first, further;
    } graces[] = {{300 * MILLISECOND, 50 * MILLISECOND}, {HUNG_AFTER, SECOND}};
    bool kind = liveness->needs_clean_up;
    atomic_bool *is_spent = &liveness->stop->grace_spent[kind];
    if (!liveness->given_up && interrupt_requested() &&
        silence >= (*is_spent ? graces[kind].further : graces[kind].first))
        liveness->given_up = *is_spent = true;
    return liveness->given_up;
}

/*
 * Silence is counted in ticks that this thread saw go by, not by the clock. When the whole machine
 * stalls, or flashlock is suspended, that is one tick, and the server gets no blame.
 */
WaitEnd await_descriptor(int descriptor, short events, const Wait *wait, Liveness *liveness)
{
    Micros silence = 0;
    Micros overdue = 0;
    while (silence < HUNG_AFTER && overdue < FORGOTTEN_AFTER) {
        bool stopped = liveness->stop->at || interrupt_requested();
        if (stopped && wait->is_interruptible)
            return WAIT_STOPPED;

        Micros early = MAX(wait->due - g_get_monotonic_time(), 0);
        Micros tick = stopped ? TICK_AFTER_STOP : TICK;
        Micros span = early || wait->ends_when_due ? MIN(early, HOUR) : tick;
        Micros heard = liveness->last_heard;
        if (becomes_ready(descriptor, events, stopped ? -1 : liveness->stop->descriptor, span))
            return WAIT_READY;
        if (early)
            continue;
        if (wait->ends_when_due)
            return WAIT_TIMED_OUT;
        bool has_just_stopped = !stopped && liveness->stop->at;
        silence = heard == liveness->last_heard && !has_just_stopped ? silence + tick : 0;
        overdue += tick;
        if (stopped && liveness_is_past_grace(liveness, silence))
            return WAIT_STOPPED;
    }
    liveness->given_up = true;
    return WAIT_HUNG;
}
