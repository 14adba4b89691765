#include "world/virtual/coroutine.h"

#include <glib.h>

#ifdef FLASHLOCK_FCONTEXT

/* From boost/context/detail/fcontext.hpp, which is C++. The functions have C linkage. */
typedef struct {
    void *context, *data;
} Transfer;
Transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(Transfer));

static void enter(Transfer transfer)
{
    Coroutine *from = transfer.data;
    from->context = transfer.context;
    from->switched_to->main(from->switched_to);
}

void coroutine_init(Coroutine *coroutine, void *stack, size_t size, void (*main)(Coroutine *self))
{
    coroutine->main = main;
    coroutine->context = make_fcontext((char *)stack + size, size, enter);
}

void coroutine_destroy(G_GNUC_UNUSED Coroutine *coroutine)
{
}

void coroutine_switch(Coroutine *self, Coroutine *to)
{
    self->switched_to = to;
    Transfer back = jump_fcontext(to->context, self);
    ((Coroutine *)back.data)->context = back.context;
}

#else

/* The sanitizers must be told of every change of stack. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define IF_ASAN(...) __VA_ARGS__
#else
#define IF_ASAN(...)
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define IF_TSAN(...) __VA_ARGS__
#else
#define IF_TSAN(...)
#endif

/* makecontext can pass nothing as wide as a pointer. */
static _Thread_local Coroutine *last_left;

static void enter(void)
{
    IF_ASAN(__sanitizer_finish_switch_fiber(NULL, &last_left->stack, &last_left->size));
    last_left->switched_to->main(last_left->switched_to);
}

void coroutine_init(Coroutine *coroutine, void *stack, size_t size, void (*main)(Coroutine *self))
{
    *coroutine = (Coroutine){.main = main, .stack = stack, .size = size};
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(&coroutine->context, enter, 0);
    /* ASan's swapcontext would wipe the shadow of this whole stack at every switch. */
    coroutine->context.uc_stack = (stack_t){0};
    IF_TSAN(coroutine->fiber = __tsan_create_fiber(0));
}

void coroutine_destroy(G_GNUC_UNUSED Coroutine *coroutine)
{
    IF_ASAN(__asan_unpoison_memory_region(coroutine->stack, coroutine->size));
    IF_TSAN(__tsan_destroy_fiber(coroutine->fiber));
}

/* swapcontext, less the warning that ASan prints for it. */
__attribute__((no_sanitize("thread"))) static void switch_context(ucontext_t *from,
                                                                  const ucontext_t *to)
{
    volatile gboolean has_left = FALSE;
    getcontext(from);
    if (!has_left) {
        has_left = TRUE;
        setcontext(to);
    }
}

void coroutine_switch(Coroutine *self, Coroutine *to)
{
    last_left = self;
    self->switched_to = to;
    IF_ASAN(void *fake_stack = NULL);
    IF_ASAN(__sanitizer_start_switch_fiber(&fake_stack, to->stack, to->size));
    IF_TSAN(self->fiber = __tsan_get_current_fiber());
    IF_TSAN(__tsan_switch_to_fiber(to->fiber, 0));
    switch_context(&self->context, &to->context);
    IF_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &last_left->stack, &last_left->size));
}

#endif
