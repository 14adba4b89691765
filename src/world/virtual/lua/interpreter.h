/* What the parts of the Lua interpreter share. */
#pragma once

#include "base/random.h"
#include "world/virtual/redis/call.h"

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

/* Redis calls every script this, and scripts can see it in error messages. */
#define SCRIPT_CHUNK_NAME "@user_script"

/* The bottom of the main stack holds what every run needs. */
enum { SLOT_GLOBALS = 1, SLOT_KEYS_NAME, SLOT_ARGV_NAME, SLOT_ERROR_HANDLER, SLOT_COUNT = 4 };

struct ModelLua {
    lua_State *state;          /* NULL until a script needs it */
    Pool heap;                 /* all of the state's memory */
    Pool scratch;              /* the words and the reply of one redis.call */
    GHashTable *compiled;      /* from a Script to what compiled.c keeps of it */
    const Script *last_script; /* that was looked up there, or NULL */
    void *last_compiled;
    Random random;
    int objects_named; /* by tostring */
    bool altered;      /* a script left something in the state that a later one could see */

    Call *call; /* the script that is running, or NULL */
    jmp_buf abandon;
    Reply cause; /* of abandoning it */
    int line;    /* at which it failed; 0 if unknown */
    struct timespec last_tick;
    Micros cpu_started; /* 0 until its first look at the clock */
};

static inline ModelLua *interpreter_of(lua_State *state)
{
    void *lua;
    lua_getallocf(state, &lua);
    return lua;
}

/* ---- limits.c ---- */

/* A bare state, whose memory is watched. */
lua_State *limits_new_state(ModelLua *lua);
void limits_check_memory(ModelLua *lua, size_t bytes);

/* Slows every instruction from now on, so it waits for the first script that is not ours. */
void limits_watch_loops(lua_State *state);

/* Ends the script at once, past every pcall and coroutine. The state is then thrown away. */
G_NORETURN void limits_abandon(ModelLua *lua, lua_State *state, Reply cause);

/* The line that the script has reached; 0 if unknown. */
int limits_current_line(lua_State *state);

/* ---- sandbox.c ---- */

/* Opens the libraries that Redis has, and pushes the table behind the read-only globals. */
void sandbox_open(lua_State *state);

/* As luaL_loadbuffer, but it never takes bytecode. */
int sandbox_load(lua_State *state, Word source, const char *name);

/* ---- compiled.c ---- */

/* Whether it is one of ours, and has been compiled. */
bool compiled_is_ours(ModelLua *lua, const Script *script);

/* Pushes the script's function, ready to run the present call; or else why it does not compile. */
bool compiled_push(ModelLua *lua, const Script *script, int key_count);

/* ---- redis_library.c ---- */

/* Pushes the `redis` table. */
void redis_library_open(lua_State *state);

/* ---- convert.c ---- */

void convert_push_reply(lua_State *state, const Reply *reply);

/* Pushes a table such as {err = text}. */
void convert_push_tagged(lua_State *state, const char *tag, Word text);

/* The string under `tag` in the table on top of the stack; no text if there is none. */
Word convert_tagged_text(lua_State *state, const char *tag);

/* The reply for the value on top of the stack. */
Reply convert_to_reply(ModelLua *lua);

static inline Word convert_to_word(lua_State *state, int index)
{
    Word word;
    word.text = lua_tolstring(state, index, &word.length);
    return word;
}
