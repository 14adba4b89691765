/* A model that goes back to an earlier version must be exactly as it was then. */
#include "base/random.h"
#include "model_support.h"

static const char *const keys[] = {"a", "b", "c"};

/* Every key's type, expiry and content. A command on a key of another type only gives an error. */
static char *dump(void)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *key = keys[i];
        const Command *looks[] = {COMMAND("TYPE", key),
                                  COMMAND("PTTL", key),
                                  COMMAND("GET", key),
                                  COMMAND("HGETALL", key),
                                  COMMAND("HGET", key, "1"),
                                  COMMAND("LRANGE", key, "0", "-1"),
                                  COMMAND("SISMEMBER", key, "1"),
                                  COMMAND("SCARD", key),
                                  COMMAND("ZRANGE", key, "0", "-1", "WITHSCORES")};
        for (size_t j = 0; j < G_N_ELEMENTS(looks); j++)
            g_string_append_printf(text, "%s\n", ask(looks[j]));
    }
    return g_string_free(text, FALSE);
}

static void change_something(Random *random)
{
    const char *key = keys[random_below(random, 3)], *other = keys[random_below(random, 3)];
    Label one = integer_text(random_below(random, 3)), two = integer_text(random_below(random, 9));
    const Command *changes[] = {
        COMMAND("SET", key, one.text, "PX", "5"),
        COMMAND("INCR", key),
        COMMAND("DEL", key),
        COMMAND("PEXPIRE", key, two.text),
        COMMAND("PERSIST", key),
        COMMAND("RENAME", key, other),
        COMMAND("HSET", key, one.text, two.text),
        COMMAND("HDEL", key, one.text),
        COMMAND("RPUSH", key, one.text, two.text),
        COMMAND("LPOP", key),
        COMMAND("LREM", key, "0", one.text),
        COMMAND("SADD", key, one.text),
        COMMAND("SREM", key, one.text),
        COMMAND("ZADD", key, two.text, one.text),
        COMMAND("ZREM", key, one.text),
    };
    ask(changes[random_below(random, G_N_ELEMENTS(changes))]);
}

TEST(every_kind_of_change_is_undone)
{
    Random random = random_stream(1, RANDOM_SEARCH, 0);
    model_keep_journal(bench.model, true);
    int differed = 0;
    for (int round = 0; round < 3000; round++) {
        for (int64_t left = random_below(&random, 6); left > 0; left--)
            change_something(&random);
        g_autofree char *before = dump();
        uint64_t version = model_activity(bench.model)->changes;
        Micros then = bench.now;
        for (int64_t left = random_below(&random, 20); left > 0; left--) {
            bench.now += random_below(&random, 2) * MILLISECOND;
            change_something(&random);
        }
        g_autofree char *changed = dump();
        differed += !g_str_equal(before, changed);
        if (round % 3 == 0)
            model_forget_before(bench.model, version);

        model_roll_back(bench.model, version);
        bench.now = then;
        g_autofree char *after = dump();
        assert_string_equal(after, before);
    }
    assert_true(differed > 2000);
}

TEST(a_hand_over_is_undone_with_all_that_its_command_wrote)
{
    model_keep_journal(bench.model, true);
    ask(COMMAND("SET", "lock", "first"));
    ask(COMMAND("RPUSH", "line", "second"));
    ask(TRANSACTION(COMMAND("LPOP", "line"), COMMAND("SET", "lock", "second")));
    ask(COMMAND("INCR", "later"));
    model_roll_back(bench.model, model_version_before_write(bench.model, "lock"));
    assert_string_equal(
        ask(TRANSACTION(COMMAND("GET", "lock"), COMMAND("LRANGE", "line", "0", "-1"),
                        COMMAND("GET", "later"))),
        "[$first [$second] nil]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_kind_of_change_is_undone, open_model, close_model),
        cmocka_unit_test_setup_teardown(a_hand_over_is_undone_with_all_that_its_command_wrote,
                                        open_model, close_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
