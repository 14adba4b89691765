#include "world/virtual/lua/script.h"

#include "world/virtual/lua/interpreter.h"

/* Notes the line while the stack still shows it, and makes the error into its text. */
static int on_error(lua_State *state)
{
    interpreter_of(state)->line = limits_current_line(state);
    if (lua_istable(state, 1)) {
        const char *text = convert_tagged_text(state, "err").text;
        lua_pushstring(state, text ? text : "ERR unknown error");
    } else if (lua_isboolean(state, 1)) {
        lua_pushstring(state, lua_toboolean(state, 1) ? "ERR true" : "ERR false");
    } else {
        lua_pushfstring(state, "ERR %s",
                        lua_isstring(state, 1) ? lua_tostring(state, 1) : luaL_typename(state, 1));
    }
    return 1;
}

static void open_state(ModelLua *lua)
{
    lua_State *state = lua->state = limits_new_state(lua);
    sandbox_open(state);
    lua_pushliteral(state, "KEYS");
    lua_pushliteral(state, "ARGV");
    lua_pushcfunction(state, on_error);
}

static void close_state(ModelLua *lua)
{
    g_clear_pointer(&lua->state, lua_close);
    pool_reset(&lua->heap);
    g_hash_table_remove_all(lua->compiled);
    lua->last_script = NULL;
    lua->objects_named = 0;
    lua->altered = false;
}

ModelLua *model_lua_new(void)
{
    ModelLua *lua = g_new0(ModelLua, 1);
    lua->compiled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return lua;
}

void model_lua_free(ModelLua *lua)
{
    if (!lua)
        return;
    close_state(lua);
    g_hash_table_unref(lua->compiled);
    pool_free(&lua->heap);
    pool_free(&lua->scratch);
    g_free(lua);
}

void model_lua_reset(ModelLua *lua)
{
    enum { ORDINARY_HEAP = 8 << 20 };
    lua->random = (Random){0};
    if (lua->altered || lua->heap.held > ORDINARY_HEAP)
        close_state(lua);
}

/* In Redis's words, so that the two engines report a failure alike. */
static Reply answer_failure(Call *call, const Script *script, const char *cause, int line)
{
    if (line <= 0)
        return answer_errorf(call, "%s", cause);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, script->text, -1);
    return answer_errorf(call, "%s script: %s, on " SCRIPT_CHUNK_NAME ":%d.", cause, digest, line);
}

static Reply evaluate(ModelLua *lua, const Script *script, int key_count)
{
    lua_State *state = lua->state;
    Call *call = lua->call;
    if (!compiled_push(lua, script, key_count))
        return answer_errorf(call, "ERR Error compiling script (new function): %s",
                             lua_tostring(state, -1));
    if (lua_pcall(state, 0, 1, SLOT_ERROR_HANDLER) != 0)
        return answer_failure(call, script, lua_tostring(state, -1), lua->line);
    return convert_to_reply(lua);
}

Reply script_run(ModelLua *lua, Call *call, const Script *script, int key_count)
{
    if (!lua->state)
        open_state(lua);
    lua->call = call;
    lua->line = 0;
    lua->cpu_started = 0;
    if (setjmp(lua->abandon) != 0) {
        lua->call = NULL;
        close_state(lua);
        call->fatal = true;
        return answer_failure(call, script, lua->cause.text, lua->line);
    }
    Reply reply = evaluate(lua, script, key_count);
    lua->call = NULL;
    lua_settop(lua->state, SLOT_COUNT);
    return reply;
}

bool script_is_shallow(ModelLua *lua, const Script *script)
{
    return compiled_is_ours(lua, script);
}
