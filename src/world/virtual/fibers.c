/* Actors and their stacks, cut from slabs: a guard page each would use up the kernel's mappings. */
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
    ACTOR_BYTES = (sizeof(Actor) + 63) / 64 * 64,
    PLOTS_IN_SLAB = 64,
    SLAB_BYTES = PLOT_BYTES * PLOTS_IN_SLAB,
};

static const uint64_t CANARY = UINT64_C(0x5afe57ac5afe57ac);

/* At the very bottom of its stack, and so on a page that the actor below has touched already. */
static uint64_t *canary_of(Actor *actor)
{
    return (uint64_t *)(void *)((char *)actor + ACTOR_BYTES - PLOT_BYTES);
}

static Actor *actor_new(Stage *stage, void (*main)(Coroutine *self))
{
    size_t number = stage->actors->len % PLOTS_IN_SLAB;
    if (number == 0) {
        void *slab = mmap(NULL, SLAB_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (slab == MAP_FAILED)
            g_error("failed to allocate stacks for %u buyers", stage->actors->len);
        madvise(slab, SLAB_BYTES, MADV_NOHUGEPAGE); /* most of each stack is never touched */
        g_ptr_array_add(stage->slabs, slab);
    }
    char *plot = (char *)stage->slabs->pdata[stage->slabs->len - 1] + number * PLOT_BYTES;
    Actor *actor = (Actor *)(void *)(plot + PLOT_BYTES - ACTOR_BYTES);
    *canary_of(actor) = CANARY;
    for (int i = 0; i < ROLE_COUNT; i++)
        actor->connections[i].actor = actor;
    coroutine_init(&actor->coroutine, plot, PLOT_BYTES - ACTOR_BYTES, main);
    g_ptr_array_add(stage->actors, actor);
    return actor;
}

Actor *actor_hire(Stage *stage, void (*main)(Coroutine *self))
{
    Actor *actor = stage->unused;
    if (!actor)
        return actor_new(stage, main);
    stage->unused = actor->next;
    if (actor->next)
        actor_warm(stage, actor->next);
    return actor;
}

void actor_dismiss(Stage *stage, Actor *actor)
{
    actor->state = ACTOR_UNUSED;
    actor->next = stage->unused;
    stage->unused = actor;
}

/* Thousands of stacks outgrow the processor's caches, so fetch one a little before its turn. */
void actor_warm(const Stage *stage, const Actor *actor)
{
    enum { MANY_ACTORS = 1024, USUAL_DEPTH = 1088, CACHE_LINE = 64 };
    if (stage->actors->len < MANY_ACTORS)
        return;
    for (int offset = -USUAL_DEPTH; offset < (int)offsetof(Actor, connections[3]);
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)actor + offset);
}

/* The next sale hires them in the order of their addresses, which memory serves best. */
void actors_reset(Stage *stage)
{
    stage->unused = NULL;
    for (guint i = stage->actors->len; i-- > 0;) {
        g_assert(*canary_of(stage->actors->pdata[i]) == CANARY);
        actor_dismiss(stage, stage->actors->pdata[i]);
    }
}

void actors_free(Stage *stage)
{
    for (guint i = 0; i < stage->actors->len; i++)
        coroutine_destroy(&((Actor *)stage->actors->pdata[i])->coroutine);
    for (guint i = 0; i < stage->slabs->len; i++)
        munmap(stage->slabs->pdata[i], SLAB_BYTES);
    g_ptr_array_unref(stage->actors);
    g_ptr_array_unref(stage->slabs);
}
