/*
 * Compiles each script once, and hands it its KEYS and ARGV.
 *
 * A user's script gets new tables for each run, as on Redis. Ours never change theirs, so they keep
 * them, and only the words that differ from the last run's are put in.
 */
#include "world/virtual/lua/interpreter.h"
#include "world/virtual/lua/syntax.h"

enum { MOST_KEPT_WORDS = 64 };

/* Lua reaches an upvalue faster than a global. */
#define UPVALUES "KEYS, ARGV, redis, tonumber, unpack"

typedef struct {
    int function, lists[2];      /* places in the registry; the lists are KEYS and ARGV */
    int word_count;              /* of the kept lists; -1 if it keeps none */
    Word words[MOST_KEPT_WORDS]; /* Lua's own copies, alive while they are in those lists */
} Compiled;

static const int list_names[2] = {SLOT_KEYS_NAME, SLOT_ARGV_NAME};

static bool is_ours(const Script *script)
{
    for (const TextFile *const *file = embedded_files; *file; file++)
        if (*file == script)
            return true;
    return false;
}

/* Lua's setfenv, with which a script of ours runs a function of the user's. */
static int confine(lua_State *state)
{
    limits_watch_loops(state);
    lua_setfenv(state, 1);
    return 1;
}

/* Gives the function on the stack globals of its own, which it finds without the sandbox's guards.
 */
static void keep_lists(lua_State *state, Compiled *compiled)
{
    lua_newtable(state);
    for (int list = 0; list < 2; list++) {
        lua_pushvalue(state, list_names[list]);
        lua_newtable(state);
        lua_pushvalue(state, -1);
        compiled->lists[list] = luaL_ref(state, LUA_REGISTRYINDEX);
        lua_rawset(state, -3);
    }
    redis_library_open(state);
    lua_setfield(state, -2, "redis");
    lua_pushcfunction(state, confine);
    lua_setfield(state, -2, "confine");
    lua_getmetatable(state, LUA_GLOBALSINDEX);
    lua_setmetatable(state, -2);
    lua_setfenv(state, -2);
}

static Compiled *compile(ModelLua *lua, const Script *script, int word_count)
{
    bool ours = is_ours(script), keeps_lists = ours && word_count <= MOST_KEPT_WORDS;
    const char *text = lua_pushfstring(
        lua->state,
        keeps_lists ? "local " UPVALUES " = " UPVALUES " return function() %s\nend" : "%s",
        script_body(script));
    if (sandbox_load(lua->state, word_of(text), SCRIPT_CHUNK_NAME) != 0)
        return NULL;

    if (!ours)
        limits_watch_loops(lua->state);
    Compiled *compiled = g_new0(Compiled, 1);
    g_hash_table_insert(lua->compiled, (void *)script, compiled);
    compiled->word_count = keeps_lists ? word_count : -1;
    if (keeps_lists) {
        keep_lists(lua->state, compiled);
        lua_call(lua->state, 0, 1);
    }
    compiled->function = luaL_ref(lua->state, LUA_REGISTRYINDEX);
    return compiled;
}

static void set_global_list(lua_State *state, int name_slot, const Word *words, int count)
{
    lua_pushvalue(state, name_slot);
    lua_createtable(state, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushlstring(state, words[i].text, words[i].length);
        lua_rawseti(state, -2, i + 1);
    }
    lua_rawset(state, SLOT_GLOBALS);
}

static void update_kept_lists(lua_State *state, Compiled *compiled, const Word *words,
                              int key_count)
{
    for (int i = 0; i < compiled->word_count; i++) {
        if (compiled->words[i].text && word_equals(compiled->words[i], words[i]))
            continue;
        lua_rawgeti(state, LUA_REGISTRYINDEX, compiled->lists[i >= key_count]);
        lua_pushlstring(state, words[i].text, words[i].length);
        compiled->words[i] = convert_to_word(state, -1);
        lua_rawseti(state, -2, 1 + (i >= key_count ? i - key_count : i));
        lua_pop(state, 1);
    }
}

/* A script for carts gets as many words as its cart needs. */
static void resize_kept_lists(lua_State *state, Compiled *compiled, int word_count)
{
    g_assert(word_count <= MOST_KEPT_WORDS);
    for (int list = 0; list < 2; list++) {
        lua_rawgeti(state, LUA_REGISTRYINDEX, compiled->lists[list]);
        for (int i = compiled->word_count; i > 0; i--) {
            lua_pushnil(state);
            lua_rawseti(state, -2, i);
            compiled->words[i - 1] = (Word){0};
        }
        lua_pop(state, 1);
    }
    compiled->word_count = word_count;
}

static Compiled *find(ModelLua *lua, const Script *script)
{
    if (script != lua->last_script || !lua->last_compiled) {
        lua->last_script = script;
        lua->last_compiled = g_hash_table_lookup(lua->compiled, script);
    }
    return lua->last_compiled;
}

bool compiled_is_ours(ModelLua *lua, const Script *script)
{
    const Compiled *compiled = find(lua, script);
    return compiled && compiled->word_count >= 0;
}

bool compiled_push(ModelLua *lua, const Script *script, int key_count)
{
    const Call *call = lua->call;
    Compiled *compiled = find(lua, script);
    if (!compiled && !(compiled = compile(lua, script, call->count)))
        return false;
    if (compiled->word_count < 0) {
        set_global_list(lua->state, SLOT_KEYS_NAME, call->words, key_count);
        set_global_list(lua->state, SLOT_ARGV_NAME, call->words + key_count,
                        call->count - key_count);
    } else {
        if (call->count != compiled->word_count)
            resize_kept_lists(lua->state, compiled, call->count);
        update_kept_lists(lua->state, compiled, call->words, key_count);
    }
    lua_rawgeti(lua->state, LUA_REGISTRYINDEX, compiled->function);
    return true;
}
