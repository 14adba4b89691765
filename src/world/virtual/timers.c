#include "world/virtual/timers.h"

static bool is_before(const Alarm *first, const Alarm *second)
{
    return first->due < second->due || (first->due == second->due && first->order < second->order);
}

static void put(Timers *timers, size_t place, Alarm alarm)
{
    timers->heap[place] = alarm;
    alarm.timer->place = place;
}

/* Fills the hole at `place` with `alarm`, moving it up or down to where it belongs. */
static inline void settle(Timers *timers, size_t place, Alarm alarm)
{
    Alarm *heap = timers->heap;
    for (; place > 1 && is_before(&alarm, &heap[place / 2]); place /= 2)
        put(timers, place, heap[place / 2]);
    for (size_t child = 0; (child = 2 * place) <= timers->count; place = child) {
        child += child < timers->count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &alarm))
            break;
        put(timers, place, heap[child]);
    }
    put(timers, place, alarm);
}

void timers_set(Timers *timers, Timer *timer, Micros due)
{
    if (!timer->place) {
        timer->place = ++timers->count;
        if (timers->count >= timers->room) {
            timers->room = 4 * timers->count;
            timers->heap = g_renew(Alarm, timers->heap, timers->room);
        }
    }
    settle(timers, timer->place, (Alarm){due, timers->ever_set++, timer});
}

void timers_remove(Timers *timers, Timer *timer)
{
    Alarm last = timers->heap[timers->count--];
    if (last.timer != timer)
        settle(timers, timer->place, last);
    timer->place = 0;
}
