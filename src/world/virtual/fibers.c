/* Fibers and their stacks, cut from slabs: a guard page each would use up the kernel's mappings. */
#include "world/virtual/scheduler.h"

#include <sys/mman.h>

enum {
#ifdef FLASHLOCK_FCONTEXT
    STACK_BYTES = 32 * 1024,
#else
    STACK_BYTES = 128 * 1024, /* the sanitizers' frames are far larger */
#endif
    /* An odd number of cache lines, or the tops of all the stacks would fight for the same sets. */
    PLOT_BYTES = STACK_BYTES + 27 * 64,
    FIBER_BYTES = (sizeof(Fiber) + 63) / 64 * 64,
    PLOTS_IN_SLAB = 64,
    SLAB_BYTES = PLOT_BYTES * PLOTS_IN_SLAB,
};

static const uint64_t CANARY = UINT64_C(0x5afe57ac5afe57ac);

/* At the very bottom of its stack, and so on a page that the fiber below has touched already. */
static uint64_t *canary_of(Fiber *fiber)
{
    return (uint64_t *)(void *)((char *)fiber + FIBER_BYTES - PLOT_BYTES);
}

static Fiber *fiber_new(Simulator *sim, void (*main)(Coroutine *self))
{
    size_t number = sim->fibers->len % PLOTS_IN_SLAB;
    if (number == 0) {
        void *slab = mmap(NULL, SLAB_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (slab == MAP_FAILED)
            g_error("failed to allocate stacks for %u buyers", sim->fibers->len);
        madvise(slab, SLAB_BYTES, MADV_NOHUGEPAGE); /* most of each stack is never touched */
        g_ptr_array_add(sim->slabs, slab);
    }
    char *plot = (char *)sim->slabs->pdata[sim->slabs->len - 1] + number * PLOT_BYTES;
    Fiber *fiber = (Fiber *)(void *)(plot + PLOT_BYTES - FIBER_BYTES);
    *canary_of(fiber) = CANARY;
    for (int i = 0; i < ROLE_COUNT; i++)
        fiber->connections[i].fiber = fiber;
    coroutine_init(&fiber->coroutine, plot, PLOT_BYTES - FIBER_BYTES, main);
    g_ptr_array_add(sim->fibers, fiber);
    return fiber;
}

Fiber *fiber_take(Simulator *sim, void (*main)(Coroutine *self))
{
    Fiber *fiber = sim->unused;
    if (!fiber)
        return fiber_new(sim, main);
    sim->unused = fiber->next;
    if (fiber->next)
        fiber_warm(sim, fiber->next);
    return fiber;
}

void fiber_recycle(Simulator *sim, Fiber *fiber)
{
    fiber->state = FIBER_UNUSED;
    fiber->next = sim->unused;
    sim->unused = fiber;
}

/* Thousands of stacks outgrow the processor's caches, so fetch one a little before its turn. */
void fiber_warm(const Simulator *sim, const Fiber *fiber)
{
    enum { MANY_FIBERS = 1024, USUAL_DEPTH = 1088, CACHE_LINE = 64 };
    if (sim->fibers->len < MANY_FIBERS)
        return;
    for (int offset = -USUAL_DEPTH; offset < (int)offsetof(Fiber, connections[3]);
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)fiber + offset);
}

/* The next sale hires them in the order of their addresses, which memory serves best. */
void fibers_reset(Simulator *sim)
{
    sim->unused = NULL;
    for (guint i = sim->fibers->len; i-- > 0;) {
        g_assert(*canary_of(sim->fibers->pdata[i]) == CANARY);
        fiber_recycle(sim, sim->fibers->pdata[i]);
    }
}

void fibers_free(Simulator *sim)
{
    for (guint i = 0; i < sim->fibers->len; i++)
        coroutine_destroy(&((Fiber *)sim->fibers->pdata[i])->coroutine);
    for (guint i = 0; i < sim->slabs->len; i++)
        munmap(sim->slabs->pdata[i], SLAB_BYTES);
    g_ptr_array_unref(sim->fibers);
    g_ptr_array_unref(sim->slabs);
}
