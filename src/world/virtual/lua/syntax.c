#include "world/virtual/lua/syntax.h"

#include "world/virtual/lua/interpreter.h"

bool script_check_syntax(const Script *script, GError **error)
{
    const char *body = script_body(script);
    if (body[0] == LUA_SIGNATURE[0])
        return bad_input(error, "%s is compiled Lua; give its source", script->path);

    /* With no name for the chunk, Lua's message begins at the ":LINE:". */
    lua_State *state = luaL_newstate();
    bool compiles = luaL_loadbuffer(state, body, strlen(body), "=") == 0 ||
                    bad_input(error, "%s%s; fix the script. Redis runs Lua 5.1", script->path,
                              lua_tostring(state, -1));
    lua_close(state);
    return compiles;
}
