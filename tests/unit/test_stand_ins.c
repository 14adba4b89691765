/* A stand-in must change nothing: the sale is the one in which every buyer starts when it comes. */
#include "sales.h"
#include "support.h"
#include "world/virtual/simulator.h"

static void add_one_of(GString *keys, const char *choice)
{
    g_string_append_printf(keys, " %s", choice);
}

static GString *some_sale(Random *random)
{
    GString *keys = g_string_new(NULL);
    g_string_printf(keys, "stock=%d buyers=%d ttl=6ms command_timeout=4ms",
                    1 + (int)random_below(random, 8), 2 + (int)random_below(random, 25));
    g_string_append_printf(keys, " lock=%s store=%s work=%s",
                           PICK(random, "set-lua", "set-lua", "setnx", "setnx-expire", "set-del",
                                "set-get-del", "redlock nodes=1", "queue"),
                           PICK(random, "memory", "memory", "redis"),
                           PICK(random, "0ms..9ms", "0ms..900us", "1ms"));
    add_one_of(keys, PICK(random, "", "", "wait=11ms", "tries=7", "tries=1", "limit=4ms"));
    add_one_of(keys, PICK(random, "", "", "update=decrement-first", "update=fenced", "renew=auto",
                          "update=check-decrement on_lost_lock=compensate", "owner=shared"));
    add_one_of(keys, PICK(random, "", "", "", "purchases=2", "purchases=2", "products=2",
                          "precheck=true", "local_lock=true"));
    if (random_below(random, 2))
        g_string_append_printf(keys, " fault=chance=30%%,kind=%s",
                               PICK(random, "pause,for=9ms", "crash", "release-error", "lost-reply",
                                    "partition,for=9ms", "disconnect,for=9ms", "late-reply,by=7ms",
                                    "forgotten-release", "evict", "restart", "failover",
                                    "clock-jump,by=4ms"));
    return keys;
}

static bool are_same_holds(const Story *one, const Story *other)
{
    bool same = one->holds->len == other->holds->len;
    for (guint i = 0; same && i < one->holds->len; i++) {
        const Hold *a = &g_array_index(one->holds, Hold, i);
        const Hold *b = &g_array_index(other->holds, Hold, i);
        same = a->buyer == b->buyer && a->requested == b->requested && a->acquired == b->acquired &&
               a->released == b->released && a->item == b->item && a->ending == b->ending;
    }
    return same;
}

static bool are_same_sales(Shop *one, Shop *other, int seed)
{
    Outcome a = shop_sell(one, seed), b = shop_sell(other, seed);
    g_autoptr(Story) first = sale_story(one->sale, &a);
    g_autoptr(Story) second = sale_story(other->sale, &b);
    return a.verdict == b.verdict && memcmp(a.values, b.values, sizeof a.values) == 0 &&
           memcmp(a.waits_of_all, b.waits_of_all, sizeof a.waits_of_all) == 0 &&
           are_same_holds(first, second) && first->steps->len == second->steps->len &&
           g_str_equal(first->cause, second->cause);
}

/* Round times and a spin put many events in the same microsecond. Their order must stay too. */
TEST(stand_ins_change_no_sale)
{
    Random random = random_stream(1, RANDOM_SEARCH, 0);
    for (int seed = 0; seed < fewer_if_sanitized(1500);) {
        g_autoptr(GString) keys = some_sale(&random);
        add_one_of(keys, PICK(&random, "retry=0", "retry=0", "retry=1ms", "retry=0ms..2ms",
                              "retry=backoff(100us..2ms)"));
        add_one_of(keys, PICK(&random, "", "", "arrival=2000/s", "rtt=10us", "rtt=1ms"));
        g_autoptr(Shop) ours = shop_try(POLLS_PARKED, keys->str);
        g_autoptr(Shop) theirs = shop_try(POLLS_WITHOUT_STAND_INS, keys->str);
        for (int end = seed + 5; ours && seed < end; seed++)
            ASSERT_OF_SALE(ours, (Outcome){.seed = seed}, are_same_sales(ours, theirs, seed));
    }
}

TEST(stand_ins_change_no_sale_with_polls_always_in_flight)
{
    static const struct {
        const char *keys;
        int runs;
    } cases[] = {
        /* Now and then, a poll lands in the very microsecond in which the lease ends. */
        {"stock=40 buyers=300 ttl=1ms work=3ms retry=20ms store=memory", 30},
        /* It ends stuck while buyers still come. */
        {"buyers=800 arrival=1000/s rtt=9ms lock=setnx fault=kind=crash,hold=1", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Shop) ours = shop_open(POLLS_PARKED, "%s", cases[i].keys);
        g_autoptr(Shop) theirs = shop_open(POLLS_WITHOUT_STAND_INS, "%s", cases[i].keys);
        for (int seed = 0; seed < fewer_if_sanitized(cases[i].runs); seed++)
            ASSERT_OF_SALE(ours, (Outcome){.seed = seed}, are_same_sales(ours, theirs, seed));
    }
}

/* Parking may put two polls of one microsecond in another order, so these sales have few such. */
TEST(stand_ins_give_the_literal_sale)
{
    Random random = random_stream(2, RANDOM_SEARCH, 0);
    int runs = fewer_if_sanitized(500), different = 0;
    for (int seed = 0; seed < runs;) {
        g_autoptr(GString) keys = some_sale(&random);
        add_one_of(keys, PICK(&random, "retry=7013us", "retry=1ms..20ms"));
        add_one_of(keys, "arrival=900/s store=memory");
        g_autoptr(Shop) ours = shop_try(POLLS_PARKED, keys->str);
        g_autoptr(Shop) literal = shop_try(POLLS_LITERAL, keys->str);
        for (int end = seed + 5; ours && seed < end; seed++)
            different += !are_same_sales(ours, literal, seed);
    }
    assert_in_range(different, 0, runs / 100);
}

/* A fiber that has never run has never switched to another. */
TEST(buyers_who_never_win_never_start)
{
    static const char *const stores[] = {"memory", "redis"};
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        g_autoptr(Shop) shop = shop_open(POLLS_PARKED, "stock=5 buyers=100 store=%s", stores[i]);
        int64_t holds = shop_sell(shop, 1).values[TIMING_HOLD_COUNT];
        const GPtrArray *fibers = ((Simulator *)shop->world)->fibers.all;
        int started = 0;
        for (guint n = 0; n < fibers->len; n++)
            started += ((Fiber *)fibers->pdata[n])->coroutine.switched_to != NULL;
        assert_in_range(started, holds, holds + 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stand_ins_change_no_sale),
        cmocka_unit_test(stand_ins_change_no_sale_with_polls_always_in_flight),
        cmocka_unit_test(stand_ins_give_the_literal_sale),
        cmocka_unit_test(buyers_who_never_win_never_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
