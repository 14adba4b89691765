/* The parts of the sandbox that need C. sandbox.lua puts them together. */
#include "world/virtual/lua/interpreter.h"

#include <lua-bitop.h>
#include <lua-cjson.h>
#include <lualib.h>
#include <math.h>

extern const TextFile world_virtual_lua_sandbox_lua;

int sandbox_load(lua_State *state, Word source, const char *name)
{
    if (source.text[0] != LUA_SIGNATURE[0])
        return luaL_loadbuffer(state, source.text, source.length, name);
    lua_pushliteral(state, "compiled Lua cannot be loaded");
    return LUA_ERRSYNTAX;
}

static int load_string(lua_State *state)
{
    const char *source = luaL_checkstring(state, 1);
    if (sandbox_load(state, convert_to_word(state, 1), luaL_optstring(state, 2, source)) == 0)
        return 1;
    lua_pushnil(state);
    lua_insert(state, -2);
    return 2;
}

/* Redis's pcall gives the text of a command's error, and not its table. */
static int protected_call(lua_State *state)
{
    luaL_checkany(state, 1);
    bool passed = lua_pcall(state, lua_gettop(state) - 1, LUA_MULTRET, 0) == 0;
    Word error = !passed && lua_istable(state, -1) ? convert_tagged_text(state, "err") : (Word){0};
    if (error.text) {
        lua_pushlstring(state, error.text, error.length);
        lua_replace(state, -2);
    }
    lua_pushboolean(state, passed);
    lua_insert(state, 1);
    return lua_gettop(state);
}

static int lack(lua_State *state)
{
    ModelLua *lua = interpreter_of(state);
    limits_abandon(lua, state, answer_lacking(lua->call, "Lua name", lua_tostring(state, 1)));
}

/* ---- Chance ---- */

static int random_number(lua_State *state)
{
    ModelLua *lua = interpreter_of(state);
    lua->call->db->activity.clock_reads++;
    lua->call->db->activity.free_inputs++;
    double number = random_fraction(&lua->random);
    int count = lua_gettop(state);
    if (count > 2)
        return luaL_error(state, "wrong number of arguments");
    if (count > 0) {
        double least = count == 2 ? luaL_checkint(state, 1) : 1;
        double most = luaL_checkint(state, count);
        luaL_argcheck(state, least <= most, count, "interval is empty");
        number = least + floor(number * (most - least + 1));
    }
    lua_pushnumber(state, number);
    return 1;
}

static int random_seed(lua_State *state)
{
    interpreter_of(state)->random = (Random){(uint64_t)luaL_checkint(state, 1)};
    return 0;
}

/* ---- Wrappers. Each has the function that it wraps as its first upvalue. ---- */

static int call_wrapped(lua_State *state)
{
    /* A plain C call keeps the function's own name and place in its error messages. */
    return lua_tocfunction(state, lua_upvalueindex(1))(state);
}

/* For a function that has upvalues of its own. */
static int call_wrapped_closure(lua_State *state)
{
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    if (lua_pcall(state, lua_gettop(state) - 1, LUA_MULTRET, 0) != 0)
        return luaL_error(state, "%s", lua_tostring(state, -1));
    return lua_gettop(state);
}

static int altering(lua_State *state)
{
    interpreter_of(state)->altered = true;
    return call_wrapped_closure(state);
}

static int refusing_views(lua_State *state)
{
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_pushvalue(state, 1);
    lua_rawget(state, lua_upvalueindex(2));
    if (!lua_isnil(state, -1)) {
        lua_pushliteral(state, "Attempt to modify a readonly table");
        return lua_error(state);
    }
    lua_pop(state, 1);
    return call_wrapped(state);
}

/* Numbers tables and functions in the order in which they are named. */
static int hiding_addresses(lua_State *state)
{
    luaL_checkany(state, 1);
    if (!lua_topointer(state, 1) || luaL_getmetafield(state, 1, "__tostring"))
        return call_wrapped(state);
    lua_pushvalue(state, 1);
    lua_rawget(state, lua_upvalueindex(2));
    if (lua_isnil(state, -1)) {
        ModelLua *lua = interpreter_of(state);
        lua->altered = true;
        lua_pushstring(
            state, label_printf("%s: 0x%08x", luaL_typename(state, 1), ++lua->objects_named).text);
        lua_pushvalue(state, 1);
        lua_pushvalue(state, -2);
        lua_rawset(state, lua_upvalueindex(2));
    }
    return 1;
}

/* The next two are for speed alone: the C library is slow with a fencing token's 16 digits. */
static int reading_integers(lua_State *state)
{
    int64_t integer;
    if (lua_gettop(state) != 1 || lua_type(state, 1) != LUA_TSTRING ||
        !word_to_integer(convert_to_word(state, 1), &integer))
        return call_wrapped(state);
    lua_pushnumber(state, (lua_Number)integer);
    return 1;
}

static int writing_integers(lua_State *state)
{
    double number = lua_type(state, 2) == LUA_TNUMBER ? lua_tonumber(state, 2) : 0;
    bool is_whole = number >= 1 && number < 0x1p63 && number == floor(number);
    if (!is_whole || lua_type(state, 1) != LUA_TSTRING ||
        !word_equals(convert_to_word(state, 1), word_of("%.0f")))
        return call_wrapped(state);
    lua_pushstring(state, integer_text((int64_t)number).text);
    return 1;
}

/* Adds roughly the length of the JSON for the value on top. False if cjson will find it too deep.
 */
static bool measure(lua_State *state, int depth, size_t *size)
{
    enum { CJSON_DEEPEST = 1000, LEAST_SIZE = 4 };
    *size += LEAST_SIZE + (lua_type(state, -1) == LUA_TSTRING ? lua_objlen(state, -1) : 0);
    limits_check_memory(interpreter_of(state), *size);
    if (!lua_istable(state, -1))
        return true;
    if (depth > CJSON_DEEPEST || !lua_checkstack(state, LUA_MINSTACK))
        return false;
    for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1))
        if (!measure(state, depth + 1, size))
            return false;
    return true;
}

/* cjson's buffer is not Lua's memory, and tables that share tables can make it vast. */
static int measuring(lua_State *state)
{
    int count = lua_gettop(state);
    if (count > 0)
        measure(state, 0, &(size_t){0});
    lua_settop(state, count);
    return call_wrapped_closure(state);
}

/* Called as host.wrapper(f, ...), it gives the wrapper with those as its upvalues. */
static int wrap(lua_State *state)
{
    lua_pushcclosure(state, lua_tocfunction(state, lua_upvalueindex(1)), lua_gettop(state));
    return 1;
}

static void push_host(lua_State *state)
{
    static const luaL_Reg functions[] = {
        {"loadstring", load_string}, {"pcall", protected_call},   {"lack", lack},
        {"random", random_number},   {"randomseed", random_seed}, {0},
    };
    static const luaL_Reg wrappers[] = {
        {"altering", altering},
        {"refusing_views", refusing_views},
        {"hiding_addresses", hiding_addresses},
        {"measuring", measuring},
        {"reading_integers", reading_integers},
        {"writing_integers", writing_integers},
    };
    lua_newtable(state);
    luaL_register(state, NULL, functions);
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        lua_pushcfunction(state, wrappers[i].func);
        lua_pushcclosure(state, wrap, 1);
        lua_setfield(state, -2, wrappers[i].name);
    }
}

static void open_library(lua_State *state, lua_CFunction open, int results)
{
    lua_pushcfunction(state, open);
    lua_call(state, 0, results);
}

void sandbox_open(lua_State *state)
{
    open_library(state, luaopen_base, 0);
    open_library(state, luaopen_string, 0);
    open_library(state, luaopen_table, 0);
    open_library(state, luaopen_math, 0);

    if (sandbox_load(state, word_of(world_virtual_lua_sandbox_lua.text), "=sandbox") != 0)
        g_error("%s", lua_tostring(state, -1));
    push_host(state);
    redis_library_open(state);
    open_library(state, luaopen_cjson, 1);
    open_library(state, luaopen_bit, 1);
    lua_call(state, 4, 2);
    lua_replace(state, LUA_GLOBALSINDEX);
}
