/*
 * Stops a script that runs or grows without end. A Lua error would not do, since the script could
 * catch it, so the way out is a jump over the whole interpreter.
 */
#include "world/virtual/lua/interpreter.h"

#include <time.h>

enum { MOST_SECONDS = 1, MOST_SCRIPT_MEGABYTES = 64 };
enum { INSTRUCTIONS_PER_LOOK = 100, NOTABLE_BLOCK = 512 };

int limits_current_line(lua_State *state)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(state, level, &frame); level++)
        if (lua_getinfo(state, "Sl", &frame) && strcmp(frame.source, SCRIPT_CHUNK_NAME) == 0)
            return frame.currentline;
    return 0;
}

void limits_abandon(ModelLua *lua, lua_State *state, Reply cause)
{
    lua->cause = cause;
    lua->line = limits_current_line(state);
    longjmp(lua->abandon, 1);
}

/* Processor time, so that a busy machine stops no honest script. It is read once a kernel tick. */
static void check_time(ModelLua *lua, lua_State *state)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec == lua->last_tick.tv_nsec && now.tv_sec == lua->last_tick.tv_sec)
        return;
    lua->last_tick = now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    Micros used = now.tv_sec * SECOND + now.tv_nsec / 1000;
    if (lua->cpu_started == 0)
        lua->cpu_started = used;
    if (used - lua->cpu_started > MOST_SECONDS * SECOND)
        limits_abandon(lua, state,
                       answer_errorf(lua->call,
                                     "ERR the script was stopped after running for %d s; look for "
                                     "an endless loop (time does not pass while a script runs)",
                                     MOST_SECONDS));
}

void limits_check_memory(ModelLua *lua, size_t bytes)
{
    if (bytes > (size_t)MOST_SCRIPT_MEGABYTES << 20)
        limits_abandon(lua, lua->state,
                       answer_errorf(lua->call,
                                     "ERR the script was stopped for using over %d MB of memory; "
                                     "look for a table or a string that grows without end",
                                     MOST_SCRIPT_MEGABYTES));
}

static void on_instructions(lua_State *state, G_GNUC_UNUSED lua_Debug *frame)
{
    ModelLua *lua = interpreter_of(state);
    if (lua->call)
        check_time(lua, state);
}

static void *reallocate(void *context, void *old, size_t old_size, size_t size)
{
    ModelLua *lua = context;
    void *block = NULL;
    if (size > 0) {
        if (size > old_size && lua->call) {
            limits_check_memory(lua, lua->heap.held + size);
            /* Long strings and short-lived coroutines take time that the hook does not count. */
            if (size >= NOTABLE_BLOCK)
                check_time(lua, lua->state);
        }
        block = pool_take(&lua->heap, size);
        if (old)
            memcpy(block, old, MIN(old_size, size));
    }
    if (old)
        pool_give(&lua->heap, old, old_size);
    return block;
}

lua_State *limits_new_state(ModelLua *lua)
{
    return lua_newstate(reallocate, lua);
}

void limits_watch_loops(lua_State *state)
{
    lua_sethook(state, on_instructions, LUA_MASKCOUNT, INSTRUCTIONS_PER_LOOK);
}
