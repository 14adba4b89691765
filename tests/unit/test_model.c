/* What the model promises beyond Redis's replies: exact times, its counts, its limits. */
#include "model_support.h"

#define MODEL_TEST(name) cmocka_unit_test_setup_teardown(name, open_model, close_model)

TEST(a_key_lives_through_its_last_millisecond)
{
    Micros start = bench.now;
    bench.now += 999;
    ask(COMMAND("SET", "k", "v", "PX", "10"));
    ask(COMMAND("SET", "later", "v", "EX", "2"));
    assert_int_equal(model_next_expiry(bench.model, bench.now), start + 11 * MILLISECOND);
    bench.now = start + 11 * MILLISECOND - 1;
    assert_string_equal(ask(COMMAND("PTTL", "k")), ":0");
    uint64_t changes = model_activity(bench.model)->changes;
    bench.now++;
    /* Asking removes nothing: a key's expiring is counted by the next command. */
    assert_int_equal(model_next_expiry(bench.model, bench.now), start + 2001 * MILLISECOND);
    assert_int_equal(model_next_expiry(bench.model, start), bench.now);
    assert_int_equal(model_activity(bench.model)->changes, changes);
    assert_string_equal(ask(COMMAND("GET", "k")), "nil");
    assert_true(model_activity(bench.model)->changes > changes);
    assert_int_equal(model_next_expiry(bench.model, bench.now), start + 2001 * MILLISECOND);
    assert_string_equal(ask(COMMAND("TTL", "later")), ":2");
    ask(COMMAND("RENAME", "later", "moved"));
    assert_string_equal(ask(COMMAND("PTTL", "moved")), ":1989");
    ask(COMMAND("PERSIST", "moved"));
    assert_int_equal(model_next_expiry(bench.model, bench.now), FOREVER);
}

TEST(a_block_ends_after_its_last_millisecond)
{
    static const struct {
        const char *seconds;
        int64_t ms;
    } cases[] = {{"1", 1000}, {"0.001", 1}, {"0.0001", 1}, {"2.007", 2007}, {"0.0015", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(ask(COMMAND("BLPOP", "l", cases[i].seconds)), "none");
        assert_int_equal(model_deadline(&bench.client),
                         bench.now + (cases[i].ms + 1) * MILLISECOND);
        assert_string_equal(spelled(model_time_out(bench.model, &bench.client)), "nil");
    }
    ask(COMMAND("BLPOP", "l", "0"));
    assert_int_equal(model_deadline(&bench.client), FOREVER);
    model_disconnect(bench.model, &bench.client);
    assert_null(bench.client.session);
    ask(COMMAND("RPUSH", "l", "v"));
    assert_int_equal(bench.woken->len, 0);
}

static void assert_activity(const Command *command, bool changes, bool reads_clock)
{
    ModelActivity before = *model_activity(bench.model);
    assert_int_not_equal(ask(command)[0], '-');
    assert_int_equal(model_activity(bench.model)->changes > before.changes, changes);
    assert_int_equal(model_activity(bench.model)->clock_reads > before.clock_reads, reads_clock);
}

TEST(activity_tells_a_futile_attempt)
{
    assert_activity(COMMAND("PTTL", "k1"), false, false);
    assert_activity(COMMAND("SET", "k1", "a", "NX", "PX", "10"), true, false);
    assert_activity(COMMAND("SET", "k1", "b", "NX", "PX", "10"), false, false);
    assert_activity(LUA("return redis.call('GET', KEYS[1]) == ARGV[1]"), false, false);
    assert_activity(COMMAND("PTTL", "k1"), false, true);
    assert_activity(COMMAND("TIME"), false, true);
    assert_activity(LUA("return math.random(9)"), false, true);
    assert_activity(COMMAND("PEXPIRE", "k1", "10"), false, true);
    assert_activity(COMMAND("PEXPIRE", "k1", "5", "GT"), false, true);
    assert_activity(COMMAND("PEXPIRE", "k1", "20"), true, false);
}

TEST(what_the_model_lacks_cannot_be_caught)
{
    const Command *commands[] = {
        COMMAND("GEOADD", "k", "1", "2", "m"),
        TRANSACTION(COMMAND("PING"), COMMAND("GEOADD", "k"), COMMAND("SET", "after", "1")),
        TRANSACTION(LUA("redis.pcall('GEOADD')"), COMMAND("SET", "after", "1")),
        LUA("redis.pcall('GEOADD') redis.call('SET', 'after', 1)"),
        LUA("pcall(redis.call, 'GEOADD') redis.call('SET', 'after', 1)"),
        LUA("coroutine.resume(coroutine.create(function() redis.call('GEOADD') end)) return 1"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_contains(ask(commands[i]),
                        "-ERR the virtual engine's Redis has no command 'GEOADD'");
        assert_contains(bench.text->str, "--engine real");
        assert_string_equal(ask(LUA("return redis.call('EXISTS', 'after')")), ":0");
    }
    assert_contains(ask(LUA("\npcall(function() return cmsgpack end)")), "'cmsgpack'");
    assert_contains(bench.text->str, "@user_script:2.");
    assert_contains(ask(LUA("pcall(function() redis.setresp(3) end)")), "'redis.setresp'");
    assert_contains(ask(LUA("return {double = 1.5}")), "'double'");
    assert_contains(ask(LUA("redis.pcall('ZRANGE', 'z', '-', '+', 'BYLEX')")), "'BYLEX'");
}

static void assert_stopped(const char *script, const char *cause)
{
    assert_contains(ask(LUA(script)), cause);
    assert_int_equal(bench.text->str[0], '-');
    model_flush(bench.model);
    assert_string_equal(ask(LUA("return redis.call('INCR', KEYS[1])")), ":1");
    model_flush(bench.model);
}

TEST(an_endless_loop_is_stopped)
{
    assert_stopped("local function spin() while true do end end\n"
                   "while true do pcall(coroutine.wrap(function() xpcall(spin, spin) end)) end",
                   "endless loop (time does not pass while a script runs) script:");
    /* No coroutine here lives long enough to meet the instruction hook. */
    assert_stopped("local function branch(depth)\n"
                   "  for _ = 1, depth > 0 and 3 or 0 do coroutine.wrap(branch)(depth - 1) end\n"
                   "end branch(60)",
                   "endless loop");
}

TEST(runaway_memory_is_stopped)
{
    /* Sanitizers slow a script so much that its time may run out first. */
    const char *cause = is_sanitized() ? "stopped" : "64 MB";
    assert_stopped("return ('x'):rep(1e3):rep(1e6)", cause);
    assert_stopped("local s = 'x' while true do pcall(function() s = s .. s end) end", cause);
    assert_stopped("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(9000) .. i end", "stopped");
    assert_stopped("local t = {} t[1] = t return t", "contains itself");
    assert_stopped("local t = {} for _ = 1, 60 do t = {t, t} end return t", cause);
    assert_stopped("local t = 'x' for _ = 1, 60 do t = {t, t} end cjson.encode(t)", cause);

    const Command *hoard = LUA("redis.pcall('RPUSH', 'l', ('x'):rep(1e3):rep(4e3))");
    for (int i = 0; i < 200 && ask(hoard)[0] != '-';)
        i++;
    assert_contains(bench.text->str, "512 MB");
}

TEST(a_sale_leaves_nothing_for_the_next)
{
    const Command *look = LUA("return {math.random(1e9), tostring({}), cjson.encode(1 / 3),\n"
                              "  collectgarbage('count'), redis.call('XADD', 'x', '*', 'f', 'v'),\n"
                              "  ARGV, ARGV.mark or 0, redis.call('TTL', 'left'), #math}");
    const Command *meddlers[] = {
        LUA("math.randomseed(5) redis.call('SET', 'left', 1, 'EX', 9)"),
        LUA("cjson.encode_number_precision(3)"),
        LUA("ARGV.mark = 1 ARGV[3] = 1 setmetatable(ARGV, {__index = type})"),
        LUA("pcall(table.insert, math, 1) pcall(rawset, math, 1, 1) tostring(type)"),
        look,
    };
    g_autofree char *first = g_strdup(ask(look));
    assert_int_equal(first[0], '[');
    for (size_t i = 0; i < G_N_ELEMENTS(meddlers); i++) {
        assert_int_not_equal(ask(meddlers[i])[0], '-');
        model_flush(bench.model);
        model_lua_reset(bench.lua);
        assert_int_equal(model_next_expiry(bench.model, bench.now), FOREVER);
        assert_string_equal(ask(look), first);
    }
}

/* Work that grew with the square of the crowd would take minutes. */
TEST(a_great_crowd_can_wait)
{
    enum { CROWD = 100000 };
    g_autofree ModelClient *clients = g_new0(ModelClient, CROWD);
    g_autofree ModelClient *listeners = g_new0(ModelClient, CROWD);
    for (int i = 0; i < CROWD; i++) {
        Label name = integer_text(i);
        assert_null(
            model_run(bench.model, &clients[i], COMMAND("BLPOP", name.text, "0"), bench.now));
        ask_as(&listeners[i], COMMAND("SUBSCRIBE", "news"));
        ask(COMMAND("ZADD", "line", name.text, name.text));
        ask(COMMAND("SET", integer_text(-1 - i).text, "v", "PX", integer_text(1 + i).text));
    }
    assert_string_equal(ask(COMMAND("ZRANK", "line", "77777")), ":77777");
    for (int i = 0; i < CROWD; i++) {
        ask(TRANSACTION(COMMAND("ZPOPMIN", "line"), COMMAND("RPUSH", integer_text(i).text, "go")));
        assert_ptr_equal(bench.woken->pdata[i], &clients[i]);
        assert_string_equal(model_take(bench.model, &clients[i])->items[1].text, "go");
        assert_int_equal(model_next_expiry(bench.model, bench.now),
                         bench.now + MILLISECOND * (i ? 1 : 2));
        bench.now += MILLISECOND * (i ? 1 : 2);
    }
    assert_string_equal(ask(COMMAND("PUBLISH", "news", "free")), ":100000");
    for (int i = CROWD - 1; i > 0; i--)
        model_disconnect(bench.model, &listeners[i]);
    assert_string_equal(ask(COMMAND("PUBLISH", "news", "again")), ":1");
    assert_string_equal(spelled(model_take(bench.model, listeners)), "[$message $news $free]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(a_key_lives_through_its_last_millisecond),
        MODEL_TEST(a_block_ends_after_its_last_millisecond),
        MODEL_TEST(activity_tells_a_futile_attempt),
        MODEL_TEST(what_the_model_lacks_cannot_be_caught),
        MODEL_TEST(an_endless_loop_is_stopped),
        MODEL_TEST(runaway_memory_is_stopped),
        MODEL_TEST(a_sale_leaves_nothing_for_the_next),
        MODEL_TEST(a_great_crowd_can_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
