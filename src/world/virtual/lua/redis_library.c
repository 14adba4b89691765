/* The `redis` table that scripts see, with Redis 7.0's own error texts. */
#include "world/virtual/lua/interpreter.h"

enum { LOG_LEVELS = 4 };

static int raise_error(lua_State *state, const char *text)
{
    convert_push_tagged(state, "err", word_of(text));
    return lua_error(state);
}

/* NULL, or why the arguments are no command. */
static const char *read_words(lua_State *state, Call *call)
{
    if (call->count == 0)
        return "ERR Please specify at least one argument for this redis lib call";
    call->words = pool_take(call->scratch, (size_t)call->count * sizeof(Word));
    for (int i = 0; i < call->count; i++) {
        Word *word = &call->words[i];
        /* Lua's own conversion would keep only 14 digits. */
        if (lua_type(state, i + 1) == LUA_TNUMBER)
            *word = word_copy(call->scratch, word_of(double_text(lua_tonumber(state, i + 1)).text));
        else if (!(word->text = lua_tolstring(state, i + 1, &word->length)))
            return "ERR Lua redis lib command arguments must be strings or integers";
    }
    return NULL;
}

/* Pushes its reply. False if that is an error. */
static bool run_command(lua_State *state)
{
    ModelLua *lua = interpreter_of(state);
    pool_reset(&lua->scratch);
    Call call = {.db = lua->call->db,
                 .sessions = lua->call->sessions,
                 .scratch = &lua->scratch,
                 .count = lua_gettop(state),
                 .from_script = true};
    const char *error = read_words(state, &call);
    Reply reply = error ? answer_error(error) : call_run(&call);
    if (call.fatal)
        limits_abandon(lua, state, reply);
    convert_push_reply(state, &reply);
    return reply.type != REPLY_ERROR;
}

static int redis_pcall(lua_State *state)
{
    run_command(state);
    return 1;
}

static int redis_call_or_raise(lua_State *state)
{
    return run_command(state) ? 1 : lua_error(state);
}

static bool has_one_string(lua_State *state)
{
    if (lua_gettop(state) == 1 && lua_type(state, 1) == LUA_TSTRING)
        return true;
    convert_push_tagged(state, "err", word_of("ERR wrong number or type of arguments"));
    return false;
}

static int status_reply(lua_State *state)
{
    if (has_one_string(state))
        convert_push_tagged(state, "ok", convert_to_word(state, 1));
    return 1;
}

/* An error's first word is its code, so a lone word gets ERR before it. */
static int error_reply(lua_State *state)
{
    if (has_one_string(state)) {
        const char *text = lua_tostring(state, 1);
        text += text[0] == '-';
        Word error = word_of(lua_pushfstring(state, "%s%s", strchr(text, ' ') ? "" : "ERR ", text));
        while (strchr("\r\n", error.text[error.length - 1]))
            error.length--;
        convert_push_tagged(state, "err", error);
    }
    return 1;
}

static int sha1hex(lua_State *state)
{
    if (lua_gettop(state) != 1)
        return raise_error(state, "ERR wrong number of arguments");
    Word text = convert_to_word(state, 1);
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)text.text, text.length);
    Label copy = label_printf("%s", digest);
    g_free(digest);
    lua_pushstring(state, copy.text);
    return 1;
}

/* The model has no log, but a call that Redis would refuse is refused here too. */
static int write_log(lua_State *state)
{
    if (lua_gettop(state) < 2)
        return raise_error(state, "ERR redis.log() requires two arguments or more.");
    if (!lua_isnumber(state, 1))
        return raise_error(state, "ERR First argument must be a number (log level).");
    if (lua_tointeger(state, 1) < 0 || lua_tointeger(state, 1) >= LOG_LEVELS)
        return raise_error(state, "ERR Invalid debug level.");
    return 0;
}

/* Since Redis 7.0 it does nothing. */
static int replicate_commands(lua_State *state)
{
    lua_pushboolean(state, true);
    return 1;
}

void redis_library_open(lua_State *state)
{
    static const luaL_Reg functions[] = {
        {"call", redis_call_or_raise},
        {"pcall", redis_pcall},
        {"status_reply", status_reply},
        {"error_reply", error_reply},
        {"sha1hex", sha1hex},
        {"log", write_log},
        {"replicate_commands", replicate_commands},
        {0},
    };
    static const char *const levels[LOG_LEVELS] = {"LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE",
                                                   "LOG_WARNING"};
    lua_newtable(state);
    luaL_register(state, NULL, functions);
    for (int level = 0; level < LOG_LEVELS; level++) {
        lua_pushinteger(state, level);
        lua_setfield(state, -2, levels[level]);
    }
}
