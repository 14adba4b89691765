/* Every sale ends, and never with a wrong verdict, however ttl, rtt and renew compare. */
#include "sales.h"
#include "support.h"

#include <unistd.h>

static const char *const locks[] = {"setnx-expire", "set-del", "set-get-del", "set-lua",
                                    "watchdog",     "redlock", "queue",       "queue"};
static const char *const styles[] = {"standard", "redsync", "node-redlock"};
static const char *const renewals[] = {"off", "auto", "0.3ms", "7ms", "10ms", "1s"};
static const char *const times[] = {"1ms", "2.5ms", "3ms", "10ms", "11ms", "20ms", "100ms"};

#define ANY(random, list) (list)[random_below(random, G_N_ELEMENTS(list))]

static char *odd_sale(Random *random)
{
    GString *keys = g_string_new(NULL);
    g_string_append_printf(keys, "stock=5 buyers=%d", 1 + (int)random_below(random, 6));
    g_string_append_printf(keys, " lock=%s", ANY(random, locks));
    g_string_append_printf(keys, " redlock_style=%s", ANY(random, styles));
    g_string_append_printf(keys, " renew=%s", ANY(random, renewals));
    g_string_append_printf(keys, " ttl=%s", ANY(random, times));
    g_string_append_printf(keys, " rtt=%s", ANY(random, times));
    g_string_append_printf(keys, " work=%s", ANY(random, times));
    g_string_append(keys, random_below(random, 2) ? " arrival=100/s" : "");
    g_string_append(keys, random_below(random, 4) ? "" : " local_lock=true");
    g_string_append(keys, random_below(random, 4) ? "" : " owner=shared");
    g_string_append(keys, random_below(random, 4) ? "" : " fault=kind=crash,chance=20%");
    return g_string_free(keys, FALSE);
}

TEST(a_sale_ends_and_is_cut_short_only_if_its_lease_is_too_short)
{
    alarm(300); /* a sale that never ends must fail the test */
    Random random = random_stream(6, 0, 0);
    int livelocks = 0;
    for (int seed = 0; seed < 1500; seed++) {
        g_autofree char *keys = odd_sale(&random);
        g_autoptr(Shop) shop = shop_try(POLLS_PARKED, keys);
        if (!shop)
            continue;
        Outcome outcome = shop_sell(shop, seed);
        const Scenario *scenario = shop->scenario;
        bool lease_is_short = scenario->ttl <= 2 * scenario->rtt;
        if (outcome.verdict == VERDICT_STUCK ||
            (outcome.cut_short && (outcome.verdict == VERDICT_SAFE || !lease_is_short)))
            fail_msg("wrong: flashlock run --engine virtual %s --seed %d", scenario->arguments,
                     seed);
        livelocks += outcome.cut_short;
    }
    assert_true(livelocks > 0);
}

TEST(a_long_wait_behind_a_holder_or_a_fault_is_no_livelock)
{
    static const char *const sales[] = {
        "lock=queue work=20s", "lock=watchdog work=20s",
        "lock=queue work=1ms purchases=2 fault=kind=disconnect,hold=1,for=1m",
        "lock=set-lua work=1ms retry=1m",
        "buyers=300 work=1ms retry=1m fault=kind=lost-reply,chance=50%"};
    for (size_t i = 0; i < G_N_ELEMENTS(sales); i++) {
        g_autoptr(Shop) shop = shop_open(POLLS_LITERAL, "stock=9 buyers=3 ttl=10ms %s", sales[i]);
        assert_false(shop_sell(shop, 1).cut_short);
    }
}

TEST(grants_that_no_buyer_hears_of_are_no_progress)
{
    g_autoptr(Shop) shop =
        shop_open(POLLS_PARKED, "ttl=10ms fault=kind=lost-reply,chance=100%% limit=1000h");
    assert_int_equal(shop_sell(shop, 1).verdict, VERDICT_INCONCLUSIVE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sale_ends_and_is_cut_short_only_if_its_lease_is_too_short),
        cmocka_unit_test(a_long_wait_behind_a_holder_or_a_fault_is_no_livelock),
        cmocka_unit_test(grants_that_no_buyer_hears_of_are_no_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
