/* Commands, scripts and strikes on private Redis servers. */
#include "real_support.h"
#include "support.h"

#include <stdatomic.h>

static const Script count_up = {"count.lua", "return redis.call('INCRBY', KEYS[1], ARGV[1])"};
static const Script broken = {"broken.lua", "local a = 1\nreturn a.b.c"};
static const WorldNeeds one_server = {.buyers = 8, .lock_nodes = 1, .stock_redis = true};
static const WorldNeeds struck_server = {.buyers = 8,
                                         .lock_nodes = 1,
                                         .subscribes = true,
                                         .stock_redis = true,
                                         .server_faults = true,
                                         .failovers = true};

static int64_t number(Task *task, int role, const Command *command)
{
    const Reply *reply = redis_call(task, role, command);
    assert_true(reply_arrived(reply));
    return reply_number(reply);
}

static void converse(Task *task, G_GNUC_UNUSED void *context)
{
    const char *key = world_key(task, "n");
    assert_true(g_pattern_match_simple("flashlock:{*}:n", key));
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("DBSIZE")), 0);
    assert_int_equal(redis_call(task, ROLE_LOCK, COMMAND("GET", key))->type, REPLY_NIL);
    assert_int_equal(number(task, ROLE_LOCK, EVAL(&count_up, 1, key, "2")), 2);
    assert_int_equal(number(task, ROLE_STOCK, EVAL(&count_up, 1, key, "3")), 5);
    redis_call(task, ROLE_LOCK, COMMAND("SCRIPT", "FLUSH"));
    assert_int_equal(number(task, ROLE_LOCK, EVAL(&count_up, 1, key, "1")), 6);

    redis_call(task, ROLE_LOCK, COMMAND("SCRIPT", "FLUSH"));
    const Reply *steps = redis_call(
        task, ROLE_LOCK, TRANSACTION(EVAL(&count_up, 1, key, "1"), COMMAND("MGET", key, "none")));
    assert_int_equal(steps->length, 2);
    assert_int_equal(steps->items[0].integer, 7);
    assert_string_equal(steps->items[1].items[0].text, "7");
    assert_int_equal(steps->items[1].items[1].type, REPLY_NIL);

    g_autofree char *derived = g_strconcat(key, ":derived", NULL);
    g_autofree char *huge = g_strnfill(3000000, 'x');
    redis_call(task, ROLE_LOCK, COMMAND("SET", derived, huge));
    assert_string_equal(redis_call(task, ROLE_LOCK, COMMAND("GET", derived))->text, huge);
}

TEST(commands_scripts_and_transactions_work_and_each_sale_finds_no_keys)
{
    WorldNeeds needs = one_server;
    needs.derives_keys = true;
    g_autoptr(World) world = private_world(needs);
    run_soundly(world, converse, NULL);
    run_soundly(world, converse, NULL);
}

static void send_one(Task *task, void *command)
{
    assert_int_equal(redis_call(task, ROLE_LOCK, command)->type, REPLY_STOPPED);
}

TEST(an_error_reply_ends_the_sale_with_its_cause)
{
    g_autoptr(World) world = private_world(one_server);
    run_to_failure(world, send_one, (void *)EVAL(&broken, 0, "x"), "broken.lua:2");
    run_to_failure(world, send_one, (void *)TRANSACTION(COMMAND("PING"), COMMAND("NONSENSE")),
                   "NONSENSE");
    run_to_failure(world, send_one, (void *)COMMAND("SHUTDOWN"), "closed the connection");
}

static void ask_five_at_once(Task *task, G_GNUC_UNUSED void *context)
{
    admit_at_once(task, 0, NULL, NULL);
    const Command *count = COMMAND("INCR", world_key(task, "n"));
    for (int node = 0; node < 5; node++)
        redis_send(task, node, count);
    for (int node = 0; node < 5; node++)
        assert_int_equal(redis_receive(task, node)->integer, 1);
    assert_in_range(world_now(task), 500 * MILLISECOND, 1400 * MILLISECOND);
}

TEST(nodes_are_separate_servers_that_share_one_round_trip)
{
    g_autoptr(World) world = private_world((WorldNeeds){.lock_nodes = 5, .rtt = 500 * MILLISECOND});
    run_soundly(world, ask_five_at_once, NULL);
}

static void listen_in(Task *task, G_GNUC_UNUSED void *context)
{
    admit_at_once(task, 0, NULL, NULL);
    redis_call(task, ROLE_SUBSCRIBER, COMMAND("SUBSCRIBE", "news"));
    assert_int_equal(redis_await_message(task, 5 * MILLISECOND)->type, REPLY_TIMED_OUT);
    assert_true(world_now(task) >= 5 * MILLISECOND);
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("PUBLISH", "news", "free")), 1);
    assert_string_equal(redis_await_message(task, FOREVER)->items[2].text, "free");
    world_mark_grant(task, "lock");
    world_inject(task, 0, &(Fault){.kind = FAULT_FAILOVER}, "lock");
    assert_int_equal(redis_await_message(task, FOREVER)->type, REPLY_FAILED);
    assert_true(reply_arrived(redis_call(task, ROLE_SUBSCRIBER, COMMAND("SUBSCRIBE", "news"))));
}

TEST(a_subscriber_hears_messages_and_learns_that_it_was_dropped)
{
    g_autoptr(World) world = private_world(struck_server);
    run_soundly(world, listen_in, NULL);
}

typedef struct {
    Fault fault;
    bool lock_stays, other_stays, drops;
    ReplyType blocked_reply;
} Injection;

static void block_on_a_list(Task *task, void *context, G_GNUC_UNUSED int buyer)
{
    world_await_start(task);
    ((Injection *)context)->blocked_reply =
        redis_call(task, ROLE_LOCK, BLOCKING(FOREVER, "BLPOP", "list", "0"))->type;
}

static void strike_and_look(Task *task, void *context)
{
    Injection *strike = context;
    const char *lock = world_key(task, "lock");
    const char *other = world_key(task, "other");
    redis_call(task, ROLE_LOCK, COMMAND("SET", other, "1"));
    redis_call(task, ROLE_LOCK, COMMAND("SET", lock, "me", "PX", "600000"));
    world_mark_grant(task, lock);
    redis_call(task, ROLE_STOCK, COMMAND("SET", lock, "20"));
    admit_at_once(task, 1, block_on_a_list, strike);
    while (!g_strrstr(redis_call(task, ROLE_LOCK, COMMAND("INFO"))->text, "blocked_clients:1"))
        g_usleep(MILLISECOND);

    world_inject(task, 0, &strike->fault, lock);
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("EXISTS", lock)), strike->lock_stays);
    assert_true(number(task, ROLE_LOCK, COMMAND("PTTL", lock)) <= 300000);
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("EXISTS", other)), strike->other_stays);
    assert_int_equal(number(task, ROLE_STOCK, COMMAND("GET", lock)), 20);
    redis_call(task, ROLE_LOCK, COMMAND("RPUSH", "list", "go"));
    world_join(task);
    redis_call(task, ROLE_LOCK, COMMAND("DEL", "list"));
    assert_int_equal(strike->blocked_reply, strike->drops ? REPLY_FAILED : REPLY_ARRAY);
}

TEST(each_strike_takes_what_it_should_and_leaves_the_stock)
{
    Injection injections[] = {
        {{.kind = FAULT_EVICT}, .other_stays = true},
        {{.kind = FAULT_RESTART}, .drops = true},
        {{.kind = FAULT_FAILOVER}, .other_stays = true, .drops = true},
        {{.kind = FAULT_CLOCK_JUMP, .length = 5 * MINUTE}, .lock_stays = true, .other_stays = true},
        {{.kind = FAULT_CLOCK_JUMP, .length = 1000 * HOUR}, .other_stays = true},
    };
    g_autoptr(World) world = private_world(struck_server);
    for (size_t i = 0; i < G_N_ELEMENTS(injections); i++)
        run_soundly(world, strike_and_look, &injections[i]);
}

static const Script fill = {"fill.lua",
                            "redis.call('SET', KEYS[1], '\\0\\255\\200', 'PX', 600000)\n"
                            "return redis.call('RPUSH', KEYS[2], 'a', 'b')"};

static void fail_over_and_look(Task *task, G_GNUC_UNUSED void *context)
{
    const char *lock = world_key(task, "lock"), *bytes = world_key(task, "bytes");
    const char *line = world_key(task, "line"), *later = world_key(task, "later");
    redis_call(task, ROLE_LOCK, EVAL(&fill, 2, bytes, line));
    redis_call(task, ROLE_LOCK, COMMAND("SET", lock, "earlier holder"));
    redis_call(task, ROLE_LOCK, TRANSACTION(COMMAND("SET", lock, "me"), COMMAND("LPOP", line)));
    redis_call(task, ROLE_LOCK, COMMAND("PEXPIRE", lock, "600000"));
    world_mark_grant(task, lock);
    redis_call(task, ROLE_LOCK, COMMAND("SET", lock, "next holder"));
    redis_call(task, ROLE_LOCK, COMMAND("SET", later, "1"));
    redis_call(task, ROLE_LOCK, COMMAND("DEL", bytes));
    g_usleep(20 * MILLISECOND);

    world_inject(task, 0, &(Fault){.kind = FAULT_FAILOVER}, lock);
    assert_string_equal(redis_call(task, ROLE_LOCK, COMMAND("GET", lock))->text, "earlier holder");
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("PTTL", lock)), -1);
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("LLEN", line)), 2);
    assert_int_equal(number(task, ROLE_LOCK, COMMAND("EXISTS", later)), 0);
    assert_memory_equal(redis_call(task, ROLE_LOCK, COMMAND("GET", bytes))->text, "\0\377\310", 4);
    assert_in_range(number(task, ROLE_LOCK, COMMAND("PTTL", bytes)), 500000, 599985);
}

TEST(a_failover_puts_every_key_back_as_it_was_before_the_grant)
{
    g_autoptr(World) world = private_world(struck_server);
    run_soundly(world, fail_over_and_look, NULL);
}

static void strike_at_random(Task *task, void *context, int buyer)
{
    Random random = random_stream(7, RANDOM_FAULT, buyer);
    world_await_start(task);
    for (int i = 0; i < 100; i++) {
        world_mark_grant(task, "lock");
        if (random_below(&random, 25) == 0)
            world_inject(task, 0, &(Fault){.kind = FAULT_EVICT + random_below(&random, 4)}, "lock");
        ReplyType type = redis_call(task, ROLE_LOCK, EVAL(&count_up, 1, "n", "1"))->type;
        *(atomic_int *)context += type == REPLY_INTEGER || type == REPLY_FAILED;
    }
}

static void supervise_storm(Task *task, void *context)
{
    admit_at_once(task, struck_server.buyers, strike_at_random, context);
    world_join(task);
    /* The thread that started this server has ended, and the server must not end with it. */
    assert_true(reply_arrived(redis_call(task, ROLE_LOCK, COMMAND("PING"))));
}

TEST(strikes_from_many_threads_are_never_taken_for_a_lost_server)
{
    g_autoptr(World) world = private_world(struck_server);
    atomic_int answered = 0;
    run_soundly(world, supervise_storm, &answered);
    assert_int_equal(answered, 100 * struck_server.buyers);
}

static void stop_in_flight(Task *task, void *context, G_GNUC_UNUSED int buyer)
{
    world_await_start(task);
    redis_call(task, ROLE_LOCK, COMMAND("CLIENT", "PAUSE", "100"));
    const Command *count = COMMAND("INCR", "n");
    redis_send(task, ROLE_LOCK, count);
    world_stop(task);
    *(int64_t *)context = reply_number(redis_receive(task, ROLE_LOCK));
}

static void supervise_stop_in_flight(Task *task, void *context)
{
    admit_at_once(task, 1, stop_in_flight, context);
    world_join(task);
}

TEST(a_command_sent_before_a_stop_still_gets_its_reply)
{
    g_autoptr(World) world = private_world(one_server);
    int64_t count = 0;
    run_soundly(world, supervise_stop_in_flight, &count);
    assert_int_equal(count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_scripts_and_transactions_work_and_each_sale_finds_no_keys),
        cmocka_unit_test(an_error_reply_ends_the_sale_with_its_cause),
        cmocka_unit_test(nodes_are_separate_servers_that_share_one_round_trip),
        cmocka_unit_test(a_subscriber_hears_messages_and_learns_that_it_was_dropped),
        cmocka_unit_test(each_strike_takes_what_it_should_and_leaves_the_stock),
        cmocka_unit_test(a_failover_puts_every_key_back_as_it_was_before_the_grant),
        cmocka_unit_test(strikes_from_many_threads_are_never_taken_for_a_lost_server),
        cmocka_unit_test(a_command_sent_before_a_stop_still_gets_its_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
