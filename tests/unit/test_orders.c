/* Properties of sales with products, carts, quantities, repeats and returns. */
#include "sales.h"
#include "support.h"

static GString *some_orders(Random *random)
{
    GString *keys = g_string_new(NULL);
    g_string_printf(keys, "ttl=100ms stock=%d buyers=%d products=3 ",
                    6 + (int)random_below(random, 6), 2 + (int)random_below(random, 9));
    g_string_append_printf(keys, "cart=%s quantity=%s ", PICK(random, "1", "2", "1..3"),
                           PICK(random, "1", "1..3"));
    g_string_append_printf(keys, "segments=%s store=%s ", PICK(random, "1", "2"),
                           PICK(random, "redis", "memory"));
    g_string_append_printf(
        keys, "lock=%s ",
        PICK(random, "none", "local", "set-del", "set-lua", "watchdog", "redlock", "queue"));
    g_string_append_printf(
        keys, "%s ", PICK(random, "", "purchases=2", "popularity=zipf(2)", "local_lock=true"));
    g_string_append_printf(keys, "%s ", PICK(random, "", "wait=150ms", "tries=1", "renew=auto"));
    return keys;
}

static void add_faults(GString *keys, Random *random)
{
    for (int64_t left = random_below(random, 4); left > 0; left--)
        g_string_append_printf(
            keys, " fault=chance=20%%,kind=%s",
            PICK(random, "pause,for=250ms", "crash", "crash,at=before-release", "release-error",
                 "lost-reply", "partition,for=250ms", "disconnect,for=250ms", "late-reply,by=150ms",
                 "evict", "restart", "failover", "clock-jump,by=80ms", "forgotten-release",
                 "repeat", "repeat,after=90ms", "repeat,at=return"));
}

TEST(guarded_updates_conserve_each_products_units)
{
    Random random = random_stream(1, RANDOM_SEARCH, 0);
    int64_t returned = 0, deadlocks = 0;
    for (int seed = 0; seed < fewer_if_sanitized(6000);) {
        g_autoptr(GString) keys = some_orders(&random);
        g_string_append_printf(
            keys,
            "work=0ms..150ms dedupe=atomic restock=locked unpaid=40%% return_after=60ms "
            "command_timeout=40ms update=%s",
            PICK(&random, "atomic", "fenced"));
        g_string_append_printf(
            keys, " %s",
            PICK(&random, "", "client_timeout=80ms resends=2", "on_lost_lock=compensate"));
        add_faults(keys, &random);
        g_autoptr(Shop) shop = shop_try(POLLS_PARKED, keys->str);
        for (int end = seed + 10; shop && seed < end; seed++) {
            Outcome outcome = shop_sell(shop, seed);
            const int64_t *totals = outcome.values;
            ASSERT_OF_SALE(shop, outcome, outcome.verdict != VERDICT_CORRUPT && !outcome.cut_short);
            ASSERT_OF_SALE(shop, outcome,
                           outcome.jammed || totals[TOTAL_UNITS_SOLD] + totals[TOTAL_FINAL_STOCK] ==
                                                 3 * shop->scenario->stock);
            story_free(sale_story(shop->sale, &outcome));
            returned += totals[TOTAL_RETURNED_ORDERS];
            deadlocks += totals[TOTAL_DEADLOCKS];
        }
    }
    assert_true(returned > 0 && deadlocks > 0);
}

TEST(sorted_locks_never_deadlock)
{
    Random random = random_stream(2, RANDOM_SEARCH, 0);
    for (int seed = 0; seed < fewer_if_sanitized(3000);) {
        g_autoptr(GString) keys = some_orders(&random);
        g_string_append(keys, "work=0ms..150ms update=atomic lock_order=sorted");
        g_autoptr(Shop) shop = shop_try(POLLS_PARKED, keys->str);
        for (int end = seed + 10; shop && seed < end; seed++) {
            Outcome outcome = shop_sell(shop, seed);
            ASSERT_OF_SALE(shop, outcome,
                           outcome.values[TOTAL_DEADLOCKS] == 0 && outcome.verdict == VERDICT_SAFE);
        }
    }
}

TEST(a_sound_lock_keeps_every_order_right)
{
    Random random = random_stream(3, RANDOM_SEARCH, 0);
    for (int seed = 0; seed < fewer_if_sanitized(2000);) {
        g_autoptr(GString) keys = some_orders(&random);
        g_string_append_printf(
            keys,
            "lock=queue work=0ms..150ms lock_order=sorted unpaid=30%% restock=locked "
            "return_after=50ms update=%s",
            PICK(&random, "read-write", "decrement-first", "work-first", "check-decrement",
                 "versioned"));
        g_autoptr(Shop) shop = shop_try(POLLS_PARKED, keys->str);
        for (int end = seed + 10; shop && seed < end; seed++) {
            Outcome outcome = shop_sell(shop, seed);
            ASSERT_OF_SALE(shop, outcome, outcome.verdict == VERDICT_SAFE);
        }
    }
}

/* Two polls in the same microsecond may go either way, so the dense crowd has a slow clock. */
TEST(parked_polls_for_many_locks_give_the_very_sale_that_literal_polls_do)
{
    static const char *const cases[] = {
        "products=5 stock=3 buyers=30",
        "products=5 stock=3 buyers=30 retry=1ms..20ms tries=9",
        "products=4 stock=6 buyers=20 cart=1..2 quantity=1..3 wait=200ms",
        "segments=3 stock=10 buyers=20 lock=set-del unpaid=30% restock=locked return_after=71ms",
        "products=3 stock=9 buyers=15 renew=auto client_timeout=101ms fault=kind=crash,chance=10%",
        "products=4 stock=6 buyers=12 cart=1..3 lock=set-del fault=kind=evict,chance=30%",
        ("products=3 stock=9 buyers=15 lock=setnx-expire "
         "fault=kind=pause,chance=30%,at=mid-acquire,for=70ms"),
        ("products=2 popularity=zipf(9) stock=4 buyers=200 arrival=5/s ttl=60s work=0s..90s "
         "retry=7013001us"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) keys =
            g_string_new("ttl=60ms work=0ms..90ms arrival=300/s retry=7013us ");
        g_string_append(keys, cases[i]);
        g_autoptr(Shop) parked = shop_open(POLLS_PARKED, "%s", keys->str);
        g_autoptr(Shop) literal = shop_open(POLLS_LITERAL, "%s", keys->str);
        int runs = fewer_if_sanitized(60), same = 0;
        for (int seed = 0; seed < runs; seed++) {
            Outcome ours = shop_sell(parked, seed), theirs = shop_sell(literal, seed);
            ours.values[TOTAL_LOCK_ROUND_TRIPS] = theirs.values[TOTAL_LOCK_ROUND_TRIPS];
            same += memcmp(ours.values, theirs.values, sizeof ours.values) == 0;
        }
        assert_int_equal(same, runs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guarded_updates_conserve_each_products_units),
        cmocka_unit_test(sorted_locks_never_deadlock),
        cmocka_unit_test(a_sound_lock_keeps_every_order_right),
        cmocka_unit_test(parked_polls_for_many_locks_give_the_very_sale_that_literal_polls_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
