/* Stacks are cut from slabs, because a guard page for each would use up the kernel's mappings. */
#include "world/virtual/fibers.h"

#include <sys/mman.h>

enum {
#ifdef FLASHLOCK_FCONTEXT
    STACK_BYTES = 32 * 1024,
#else
    STACK_BYTES = 128 * 1024, /* the sanitizers' frames are far larger */
#endif
    /* An odd number of cache lines, or the tops of all the stacks would fight for the same sets. */
    SLOT_BYTES = STACK_BYTES + 27 * 64,
    FIBER_BYTES = (sizeof(Fiber) + 63) / 64 * 64,
    SLOTS_IN_SLAB = 64,
    SLAB_BYTES = SLOT_BYTES * SLOTS_IN_SLAB,
};

static const uint64_t CANARY = UINT64_C(0x5afe57ac5afe57ac);

/* At the very bottom of its stack, and so on a page that the fiber below has touched already. */
static uint64_t *canary_of(Fiber *fiber)
{
    return (uint64_t *)(void *)((char *)fiber + FIBER_BYTES - SLOT_BYTES);
}

static Fiber *fiber_new(Fibers *fibers)
{
    size_t number = fibers->all->len % SLOTS_IN_SLAB;
    if (number == 0) {
        void *slab = mmap(NULL, SLAB_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (slab == MAP_FAILED)
            g_error("failed to allocate stacks for %u buyers", fibers->all->len);
        madvise(slab, SLAB_BYTES, MADV_NOHUGEPAGE); /* most of each stack is never touched */
        g_ptr_array_add(fibers->slabs, slab);
    }
    char *slot = (char *)fibers->slabs->pdata[fibers->slabs->len - 1] + number * SLOT_BYTES;
    Fiber *fiber = (Fiber *)(void *)(slot + SLOT_BYTES - FIBER_BYTES);
    *canary_of(fiber) = CANARY;
    for (int role = ROLE_STOCK; role < MOST_NODES; role++)
        *connection_for(fiber, role) = (Connection){.fiber = fiber, .role = role};
    coroutine_init(&fiber->coroutine, slot, SLOT_BYTES - FIBER_BYTES, fibers->main);
    g_ptr_array_add(fibers->all, fiber);
    return fiber;
}

Fiber *fiber_take(Fibers *fibers)
{
    Fiber *fiber = fibers->unused;
    if (!fiber)
        return fiber_new(fibers);
    fibers->unused = fiber->next;
    if (fiber->next)
        fiber_prefetch(fibers, fiber->next);
    return fiber;
}

void fiber_recycle(Fibers *fibers, Fiber *fiber)
{
    fiber->state = FIBER_UNUSED;
    fiber->next = fibers->unused;
    fibers->unused = fiber;
}

void fibers_append_ready(Fibers *fibers, Fiber *fiber)
{
    fiber->state = FIBER_RUNNABLE;
    fiber->next = NULL;
    *(fibers->first_ready ? &fibers->last_ready->next : &fibers->first_ready) = fiber;
    fibers->last_ready = fiber;
}

void fibers_prepend_ready(Fibers *fibers, Fiber *fiber)
{
    fiber->state = FIBER_RUNNABLE;
    fiber->next = fibers->first_ready;
    if (!fibers->first_ready)
        fibers->last_ready = fiber;
    fibers->first_ready = fiber;
}

Fiber *fibers_take_ready(Fibers *fibers)
{
    Fiber *fiber = fibers->first_ready;
    fibers->first_ready = fiber->next;
    if (fiber->next)
        fiber_prefetch(fibers, fiber->next);
    return fiber;
}

void fiber_wait(Fiber *fiber, FiberState state, Micros until)
{
    Simulator *sim = simulator_of(&fiber->task);
    if (until < FOREVER)
        timers_set(&sim->timers, &fiber->timer, MAX(until, sim->now));
    fiber->state = state;
    fiber->since = sim->now;
}

void fiber_wake(Fiber *fiber, Io why)
{
    Simulator *sim = simulator_of(&fiber->task);
    timers_cancel(&sim->timers, &fiber->timer);
    if (fiber->state == FIBER_PARKED)
        parking_remove(&polling_of(&fiber->task)->parking, &fiber->parked);
    fiber->woken_by = why;
    fibers_append_ready(&sim->fibers, fiber);
}

void fiber_prefetch(const Fibers *fibers, const Fiber *fiber)
{
    enum { USUAL_DEPTH = 1088, CACHE_LINE = 64 };
    if (!fibers_are_many(fibers))
        return;
    for (int offset = -USUAL_DEPTH; offset < (int)offsetof(Fiber, connections[3]);
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)fiber + offset);
}

void fibers_init(Fibers *fibers)
{
    *fibers = (Fibers){.all = g_ptr_array_new(), .slabs = g_ptr_array_new()};
}

/* The next sale takes them in the order of their addresses, which memory serves best. */
void fibers_reset(Fibers *fibers)
{
    fibers->unused = NULL;
    for (guint i = fibers->all->len; i-- > 0;) {
        g_assert(*canary_of(fibers->all->pdata[i]) == CANARY);
        fiber_recycle(fibers, fibers->all->pdata[i]);
    }
}

void fibers_clear(Fibers *fibers)
{
    for (guint i = 0; i < fibers->all->len; i++) {
        Fiber *fiber = fibers->all->pdata[i];
        coroutine_destroy(&fiber->coroutine);
        for (int role = ROLE_LOCK; role < MOST_NODES; role++)
            kept_reply_clear(&connection_for(fiber, role)->kept);
    }
    for (guint i = 0; i < fibers->slabs->len; i++)
        munmap(fibers->slabs->pdata[i], SLAB_BYTES);
    g_ptr_array_unref(fibers->all);
    g_ptr_array_unref(fibers->slabs);
}
