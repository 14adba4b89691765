/* Scripts give the same replies on the model as on a real redis-server. */
#include "model_support.h"

static void assert_all_agree(const char *const *scripts)
{
    int differences = 0;
    for (; *scripts; scripts++) {
        flush_both(NULL);
        const Command *command = LUA(*scripts);
        if (strcmp(ask(command), ask_real(command)) != 0) {
            print_error("%s\nmodel: %s\nreal:  %s\n", *scripts, bench.text->str,
                        bench.real_text->str);
            differences++;
        }
    }
    assert_int_equal(differences, 0);
}

/* Long scripts are split over lines on purpose. NOLINTBEGIN(bugprone-suspicious-missing-comma) */
#define ASSERT_ALL_AGREE(...) assert_all_agree((const char *const[]){__VA_ARGS__, NULL})

TEST(lua_values_become_replies)
{
    ASSERT_ALL_AGREE("", "return nil", "return false", "return true", "return 0", "return 3.99",
                     "return -3.99", "return 2^53 + 2", "return 'text'", "return ''",
                     "return 'a\\0b'", "return 1, 2", "return {}",
                     "return {1, 'two', {3, {}}, true, false}", "return {1, nil, 3}",
                     "return {1, name = 2}", "return type", "return {type, 1}",
                     "return {ok = 'FINE'}", "return {err = 'MY fault'}", "return {err = 'lone'}",
                     "return {err = 'MY two\\nlines', ok = 'no'}", "return {ok = 'two\\r\\nlines'}",
                     "return {ok = 1, err = 2, 3}", "return {{ok = 'a'}, {err = 'B c'}}",
                     "return setmetatable({}, {__index = function() return 'hidden' end})",
                     "return {KEYS, ARGV, #KEYS, type(ARGV[2])}", "#!lua\nreturn KEYS[2]");
}

TEST(replies_become_lua_values)
{
    ASSERT_ALL_AGREE(
        "return redis.call('GET', 'none') == false", "return redis.call('SET', 'k', 'v').ok",
        "return type(redis.call('INCR', 'n'))",
        "redis.call('SET', 'k', 'v') return redis.call('SET', 'k', 'v', 'NX') == false",
        "local values = redis.call('MGET', 'a', 'b') return {#values, type(values[1])}",
        "if redis.call('EXISTS', 'none') then return 'zero is true' end",
        "return redis.call('LPOP', 'none', 2) == false",
        "redis.call('SET', 'a\\0b', 'c\\0d') return redis.call('MGET', 'a', 'a\\0b')",
        "redis.call('SET', 'n', '9007199254740993') return redis.call('INCRBY', 'n', 0)");
}

TEST(integers_are_read_and_written_as_on_redis)
{
    ASSERT_ALL_AGREE(
        "local read = {}\n"
        "for i, text in ipairs{'0', '-0', '-7', '007', ' 7', '1.5', '0x10', '7a', '', '7\\0x',\n"
        "  '9007199254740993', '9223372036854775807', '-9223372036854775809'} do\n"
        "  read[i] = tonumber(text) and string.format('%.17g', tonumber(text)) or 'none'\n"
        "end return read",
        "local written = {}\n"
        "for i, n in ipairs{0, 1, -7, 1.5, 2.5, '7', 1700000000000042, 2^63 - 1024, 2^63, 1/0} do\n"
        "  written[i] = string.format('%.0f', n)\n"
        "end return written",
        "return {tonumber('10', 16), tonumber(7), ('%.0f!'):format(7), ('%.0f'):format(7, 8)}",
        "return tonumber()", "return string.format('%.0f')", "return string.format({}, 7)");
}

TEST(numbers_become_arguments)
{
    ASSERT_ALL_AGREE("for _, n in ipairs{0, -0.0 * 1, 7, -7, 0.1, 1.5, 1e15 + 1, 2^53, 1e16, 1e17, "
                     "2^63, 1e300,\n"
                     "                   1e-7, 1/3, 1/0, -1/0} do\n"
                     "  redis.call('RPUSH', 'l', n, tostring(n), n .. '')\n"
                     "end return redis.call('LRANGE', 'l', 0, -1)",
                     "return redis.call('SET', 'k', 'v', 'PX', 1000 / 3)",
                     "return redis.call('SET', 'k', 'v', 'PX', ARGV[2] * 1000)",
                     "return redis.call('SET', 'k', true)", "return redis.call('SET', 'k', nil)",
                     "return redis.call('SET', 'k', {})",
                     "return redis.pcall('SET', 'k', ARGV[3])");
}

TEST(errors_carry_their_line)
{
    ASSERT_ALL_AGREE(
        "\n\nerror('mine')", "error('bare', 0)", "error({err = 'MY own'})", "error()", "error(7)",
        "error(true)", "\nreturn 1 + {}", "return ARGV[3] .. 'x'", "return ARGV[2] < 8",
        "assert(false, 'why')", "\nreturn (", "return redis.call()",
        "redis.call('SET', 'k', 'v')\nreturn redis.call('INCR', 'k')",
        "local function inner()\n  redis.call('GET')\nend\ninner()", "#!lua\nerror('x')",
        "return redis.call('SUBSCRIBE', 'c')", "return redis.call('BLPOP', 'l', 0)",
        "return redis.pcall('XREAD', 'BLOCK', 0, 'STREAMS', 'x', '$')",
        "return redis.cal('GET', 'k')", "local function deep() return 1 + deep() end deep()",
        "return string.rep()");
    assert_contains(ask(LUA("\n\nredis.call('GET')")), "on @user_script:3.");
}

TEST(errors_can_be_caught)
{
    ASSERT_ALL_AGREE(
        "return redis.pcall('GET')", "return redis.pcall('GET').err", "return redis.pcall()",
        "return {pcall(redis.call, 'GET')}", "return {pcall(redis.call, 'PING')}",
        "return {pcall(error, {err = 'MY own'})}", "return {pcall(error, {1, 2})}",
        "return {pcall(function() error('x') end)}", "return {pcall(function() return 1, 2 end)}",
        "return {xpcall(function() redis.call('GET') end, function(e) return e.err end)}",
        "return coroutine.wrap(function() coroutine.yield(redis.call('INCR', 'n')) end)()",
        "redis.call('SET', 'k', 'kept') pcall(error) return redis.call('GET', 'k')");
}

TEST(the_redis_table_has_its_helpers)
{
    ASSERT_ALL_AGREE(
        "return redis.status_reply('DONE')", "return redis.status_reply()",
        "return redis.error_reply('MY fault')", "return redis.error_reply('lone')",
        "return redis.error_reply('-MY fault\\r\\n')", "return redis.error_reply('')",
        "return redis.error_reply(1)", "return redis.sha1hex('')", "return redis.sha1hex(ARGV[1])",
        "return redis.sha1hex(12)", "return redis.sha1hex({})", "return redis.sha1hex()",
        "return redis.replicate_commands()", "return redis.log(redis.LOG_DEBUG, 'a', 1)",
        "return redis.log(redis.LOG_DEBUG)", "return redis.log('x', 'y')",
        "return redis.log(9, 'y')",
        "return {redis.LOG_VERBOSE, redis.LOG_NOTICE, redis.LOG_WARNING}");
}

TEST(time_has_seconds_and_microseconds)
{
    ASSERT_ALL_AGREE("local now = redis.call('TIME')\n"
                     "return {#now, type(now[1]), type(now[2]), #now[1], now[2] + 0 < 1e6,\n"
                     "        tostring(tonumber(now[2])) == now[2]}");
    bench.now = 1700000000 * SECOND + 42;
    assert_string_equal(ask(LUA("return redis.call('TIME')")), "[$1700000000 $42]");
}

TEST(libraries_agree)
{
    ASSERT_ALL_AGREE(
        "return cjson.encode({1, 'a/b\\n', true, {k = 1.5}, {}, cjson.null})",
        "return cjson.encode({owner = ARGV[1], count = 1, expires = 1700000000123})",
        "return cjson.encode({2^53, 1/3, 1700000000123456})", "return cjson.encode(0/0)",
        "return cjson.encode({[1] = 1, [1000] = 2})", "return cjson.encode(type)",
        "local t = {} t[1] = t return cjson.encode(t)", "return cjson.decode('{bad')",
        "return {pcall(cjson.decode, '')}", "return {pcall(cjson.decode, false)}",
        "return {pcall(cjson.encode, type)}",
        "local v = cjson.decode('{\"a\": [1, 2.5, null, \"\\\\u00e9\"]}').a\n"
        "return {v[1], tostring(v[2]), v[3] == cjson.null, v[4]}",
        "return {cjson.encode_number_precision(), cjson.encode_max_depth()}",
        "return {bit.band(12, 10), bit.bor(1, 2), bit.bxor(3, 1), bit.lshift(1, 31), "
        "bit.tohex(255)}",
        "return {string.format('%.0f %5s', 2^53, 'a'), ('a:b'):match('(.*):'), ('x'):rep(3)}",
        "local t = {3, 1} table.insert(t, 2) table.insert(t, 1, 9) table.sort(t)\n"
        "return {table.concat(t, ','), table.remove(t), select('#', unpack(t))}",
        "table.insert(nil, 1)", "table.insert({}, 1, 2, 3)", "return rawset({}, 1, 'v')",
        "return {math.floor(2.7), math.max(1, 2), tostring(math.huge), math.fmod(7, 3), _VERSION}",
        "return {math.random() < 1, math.random(1), math.random(5, 5)}", "return math.random(0)",
        "return math.random(2, 1)", "return math.random(1, 2, 3)",
        "return {tostring(nil), tostring(true), tostring({}):match('^table: 0x%x+$') ~= nil}",
        "local t = {} return {tostring(t) == tostring(t), tostring(t) == tostring({})}",
        "return tostring(setmetatable({}, {__tostring = function() return 'named' end}))",
        "return loadstring('return KEYS[1]')()", "return select(2, loadstring('('))");
}

TEST(globals_are_protected)
{
    ASSERT_ALL_AGREE(
        "leak = 1", "function helper() end", "return unknown", "KEYS = {}", "redis = nil",
        "redis.call = nil", "string.rep = nil", "math.extra = 1", "_G.leak = 1",
        "cjson.encode = nil", "rawset(_G, 'leak', 1)", "rawset(redis, 'call', 1)",
        "table.insert(math, 1)", "return (pcall(setmetatable, _G, nil))",
        "return (pcall(function() getmetatable('').__index = {} end))",
        "return (pcall(function() getmetatable('').__index.rep = nil end))", "return io",
        "return require", "return dofile", "return loadfile", "return debug", "return package",
        "return (pcall(function() os.execute('true') end))",
        "return loadstring(string.dump(function() end)) == nil", "return _G.KEYS[1]",
        "table.remove(ARGV, 1) KEYS.extra = 1 return ARGV", "return {ARGV, KEYS.extra}");
}

/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* Scripts of the kinds that lock libraries send, as two owners use them in turn. */
TEST(whole_locks_agree)
{
    const Script *steps[] = {
        script_of("if redis.call('exists', KEYS[1]) == 1 and\n"
                  "   redis.call('hexists', KEYS[1], ARGV[1]) == 0 then\n"
                  "  return redis.call('pttl', KEYS[1]) > 0\n"
                  "end\n"
                  "local depth = redis.call('hincrby', KEYS[1], ARGV[1], 1)\n"
                  "redis.call('pexpire', KEYS[1], ARGV[2])\n"
                  "return {depth, redis.call('incr', KEYS[1] .. ':token')}"),
        script_of("if not redis.call('hget', KEYS[1], ARGV[1]) then return nil end\n"
                  "if redis.call('hincrby', KEYS[1], ARGV[1], -1) > 0 then return 0 end\n"
                  "return {redis.call('unlink', KEYS[1]), redis.call('publish', 'free', 0)}"),
        script_of(
            "local line, deadlines = KEYS[1] .. ':line', KEYS[1] .. ':deadlines'\n"
            "local last = redis.call('lindex', line, -1)\n"
            "local after = last and tonumber(redis.call('zscore', deadlines, last)) or 17e11\n"
            "if redis.call('zadd', deadlines, after + ARGV[2], ARGV[1]) == 1 then\n"
            "  return redis.call('rpush', line, ARGV[1])\n"
            "end\n"
            "redis.call('zincrby', deadlines, -tonumber(ARGV[2]), last)\n"
            "return redis.call('zrange', deadlines, 0, -1, 'withscores')")};
    for (int i = 0; i < 60; i++)
        assert_int_not_equal(ask_both(EVAL(steps[i * i % 7 % 3], 1, "lock",
                                           i % 5 < 3 ? "ann" : "bob", "9000000"))[0],
                             '-');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lua_values_become_replies),
        cmocka_unit_test(replies_become_lua_values),
        cmocka_unit_test(integers_are_read_and_written_as_on_redis),
        cmocka_unit_test(numbers_become_arguments),
        cmocka_unit_test(errors_carry_their_line),
        cmocka_unit_test(errors_can_be_caught),
        cmocka_unit_test(the_redis_table_has_its_helpers),
        cmocka_unit_test(time_has_seconds_and_microseconds),
        cmocka_unit_test(libraries_agree),
        cmocka_unit_test(globals_are_protected),
        cmocka_unit_test(whole_locks_agree),
    };
    return cmocka_run_group_tests(tests, open_both, close_both);
}
