/* What must hold of every sale, tried on seeded random ones. */
#include "sales.h"
#include "support.h"

static void add_crowd(GString *keys, Random *random)
{
    g_string_append_printf(keys,
                           " stock=%d buyers=%d purchases=%s store=%s arrival=%s retry=%s rtt=%s "
                           "ttl=100ms precheck=%s",
                           1 + (int)random_below(random, 8), 1 + (int)random_below(random, 10),
                           PICK(random, "1", "1", "3"), PICK(random, "redis", "memory"),
                           PICK(random, "at-once", "30/s"),
                           PICK(random, "0", "10ms", "1ms..40ms", "backoff(1ms..64ms)"),
                           PICK(random, "0", "0.2ms", "3ms"), PICK(random, "true", "false"));
}

static void add_faults(GString *keys, Random *random)
{
    g_string_append_printf(keys, " command_timeout=%s", PICK(random, "2s", "40ms"));
    for (int64_t left = random_below(random, 5); left > 0; left--) {
        const char *kind =
            PICK(random, "pause,for=250ms", "pause,for=60ms", "crash", "slowdown,for=200ms,times=4",
                 "release-error", "renew-error", "lost-reply", "partition,for=250ms",
                 "disconnect,for=250ms", "late-reply,by=150ms", "evict", "restart", "failover",
                 "clock-jump,by=80ms", "clock-jump,by=10s");
        g_string_append_printf(keys, " fault=kind=%s,chance=%s", kind, PICK(random, "10%", "40%"));
        if (!strstr(kind, "-reply"))
            g_string_append_printf(keys, ",at=%s",
                                   PICK(random, "after-read", "before-write", "before-release"));
    }
}

/* A random sale that can work, on one of these locks (or any, if NULL), with one of these updates.
 */
static Shop *rough_shop(Random *random, const char *lock, const char *update)
{
    for (;;) {
        g_autoptr(GString) keys = g_string_new(NULL);
        g_string_printf(keys, "lock=%s update=%s work=0ms..%s on_lost_lock=%s %s %s",
                        lock ? lock
                             : PICK(random, "none", "local", "setnx", "setnx-expire", "set-del",
                                    "set-get-del", "set-lua", "watchdog", "redlock", "queue"),
                        update ? update : update_names[random_below(random, UPDATE_COUNT)],
                        PICK(random, "30ms", "250ms"),
                        PICK(random, "ignore", "compensate", "abort"),
                        PICK(random, "", "", "wait=300ms", "tries=1", "tries=9"),
                        PICK(random, "", "", "renew=auto", "renew=off", "owner=shared"));
        add_crowd(keys, random);
        add_faults(keys, random);
        Shop *shop = shop_try(POLLS_PARKED, keys->str);
        if (shop)
            return shop;
    }
}

enum { SEEDS_A_SHOP = 25 };

static void assert_never_oversells(const char *lock, const char *update, int sales)
{
    Random random = random_stream(1, RANDOM_SEARCH, g_str_hash(update));
    for (int done = 0; done < fewer_if_sanitized(sales);) {
        g_autoptr(Shop) shop = rough_shop(&random, lock, update);
        for (int i = 0; i < SEEDS_A_SHOP; i++) {
            Outcome outcome = shop_sell(shop, done++);
            ASSERT_OF_SALE(shop, outcome, outcome.values[TOTAL_OVERSOLD] == 0);
            ASSERT_OF_SALE(shop, outcome,
                           outcome.verdict == VERDICT_SAFE || outcome.verdict == VERDICT_STUCK);
        }
    }
}

TEST(guarded_updates_never_oversell)
{
    assert_never_oversells(NULL, "atomic", 100000);
    assert_never_oversells(NULL, "fenced", 100000);
    assert_never_oversells(NULL, "versioned", 20000);
}

TEST(queue_is_never_stuck)
{
    Random random = random_stream(2, RANDOM_SEARCH, 0);
    for (int done = 0; done < fewer_if_sanitized(100000);) {
        g_autoptr(Shop) shop = rough_shop(&random, "queue", NULL);
        for (int i = 0; i < SEEDS_A_SHOP; i++) {
            Outcome outcome = shop_sell(shop, done++);
            ASSERT_OF_SALE(shop, outcome, !outcome.cut_short && outcome.verdict != VERDICT_STUCK);
            /* A dead holder costs about one TTL. A failover also brings back waiters who left. */
            ASSERT_OF_SALE(shop, outcome,
                           outcome.values[TIMING_STALL_MAX] < 250 * MILLISECOND ||
                               scenario_has_fault(shop->scenario, FAULT_FAILOVER) ||
                               shop->scenario->arrivals_per_second > 0 ||
                               shop->scenario->purchases > 1 || shop->scenario->wait < FOREVER);
        }
    }
}

TEST(queue_serves_in_order_of_arrival)
{
    g_autoptr(Shop) shop = shop_open(POLLS_PARKED, "lock=queue buyers=40 stock=60 purchases=2 "
                                                   "arrival=50/s ttl=100ms work=0ms..300ms");
    for (int seed = 0; seed < fewer_if_sanitized(200); seed++) {
        Outcome outcome = shop_sell(shop, seed);
        g_autoptr(Story) story = sale_story(shop->sale, &outcome);
        assert_int_equal(outcome.verdict, VERDICT_SAFE);
        for (guint i = 1; i < story->holds->len; i++)
            assert_true(g_array_index(story->holds, Hold, i - 1).requested <=
                        g_array_index(story->holds, Hold, i).requested);
    }
}

TEST(a_correct_lock_with_no_lapse_is_safe)
{
    Random random = random_stream(3, RANDOM_SEARCH, 0);
    for (int seed = 0; seed < fewer_if_sanitized(2000); seed++) {
        g_autoptr(GString) keys = g_string_new(NULL);
        Update update = (Update)random_below(&random, UPDATE_COUNT);
        g_string_printf(keys, "lock=%s hosts=1 update=%s work=0ms..60ms",
                        PICK(&random, "local", "setnx", "setnx-expire", "set-del", "set-get-del",
                             "set-lua", "watchdog", "redlock", "queue"),
                        update_names[update]);
        add_crowd(keys, &random);
        g_autoptr(Shop) shop = update == UPDATE_RELEASE_FIRST || update == UPDATE_STALE_READ
                                   ? NULL
                                   : shop_try(POLLS_PARKED, keys->str);
        if (!shop)
            continue;
        Outcome outcome = shop_sell(shop, seed);
        ASSERT_OF_SALE(shop, outcome, outcome.verdict == VERDICT_SAFE);
        ASSERT_OF_SALE(shop, outcome,
                       outcome.values[TOTAL_OVERLAPS] + outcome.values[TOTAL_FAILED_RELEASES] == 0);
        ASSERT_OF_SALE(shop, outcome, outcome.values[TOTAL_UNSOLD] == 0);
    }
}

static Micros end_of_update(const Story *story, const Hold *hold)
{
    for (guint i = 0; hold->finished == NEVER && i < story->injections->len; i++) {
        const Injection *strike = &g_array_index(story->injections, Injection, i);
        if (strike->hold == hold->n && strike->kind == FAULT_CRASH)
            return strike->at;
    }
    return hold->finished;
}

/* The slow, obvious count. Events at one moment may go either way, so overlaps get two bounds. */
static void recount(const Story *story, int64_t *totals, int64_t *most_overlaps)
{
    int64_t distinct = 0;
    for (guint i = 0; i < story->holds->len; i++) {
        const Hold *hold = &g_array_index(story->holds, Hold, i);
        bool is_first = true, surely = false, maybe = false;
        for (guint j = 0; j < story->holds->len; j++) {
            const Hold *other = &g_array_index(story->holds, Hold, j);
            is_first &= j >= i || other->ending != ENDING_ORDERED || other->item != hold->item;
            if (j == i || hold->stock_read <= 0 || other->stock_read <= 0)
                continue;
            surely |= other->read < hold->read && hold->read < end_of_update(story, other);
            maybe |= other->read <= hold->read && hold->read <= end_of_update(story, other);
        }
        totals[TOTAL_OVERLAPS] += surely;
        *most_overlaps += maybe;
        totals[TOTAL_ORDERS] += hold->ending == ENDING_ORDERED;
        distinct += hold->ending == ENDING_ORDERED && is_first;
        totals[TOTAL_CANCELLED_ORDERS] += hold->ending == ENDING_CANCELLED;
        totals[TOTAL_FOREIGN_RELEASES] += hold->release == RELEASE_FOREIGN;
        totals[TOTAL_FAILED_RELEASES] +=
            hold->release != RELEASE_OK && hold->release != RELEASE_NONE;
        totals[TOTAL_REJECTED_WRITES] +=
            hold->ending == ENDING_REJECTED || hold->ending == ENDING_WITHHELD;
        totals[TIMING_WAIT_MAX] = MAX(totals[TIMING_WAIT_MAX], hold->acquired - hold->requested);
    }
    totals[TOTAL_DUPLICATE_ITEMS] =
        MAX(totals[TOTAL_ORDERS] - distinct - totals[TOTAL_CANCELLED_ORDERS], 0);
}

/* The steps must tell the same sale as the totals do. */
static void assert_steps_agree(Shop *shop, const Story *story)
{
    Outcome outcome = story->outcome;
    bool admits_one = story->lock_scope == SCOPE_ALL && shop->scenario->owner != OWNER_SHARED;
    int64_t overlaps = 0;
    const Step *steps = (const Step *)story->steps->data;
    for (guint i = 1; i + 1 < story->steps->len; i++) {
        const HoldList *lists = steps[i].state.lists;
        ASSERT_OF_SALE(shop, outcome, steps[i].at >= steps[i - 1].at);
        ASSERT_OF_SALE(shop, outcome, !admits_one || lists[STATE_HOLDERS].count <= 1);
        int32_t were_working = steps[i - 1].state.lists[STATE_WORKING].count;
        overlaps += were_working && lists[STATE_WORKING].count > were_working;
    }
    const StepState *last = &steps[story->steps->len - 2].state;
    ASSERT_OF_SALE(shop, outcome, overlaps == outcome.values[TOTAL_OVERLAPS]);
    ASSERT_OF_SALE(shop, outcome, last->orders == outcome.values[TOTAL_ORDERS]);
    ASSERT_OF_SALE(shop, outcome, last->stock == outcome.values[TOTAL_FINAL_STOCK]);
}

static void assert_recount_agrees(Shop *shop, int64_t seed)
{
    static const Measure exact[] = {TOTAL_ORDERS,           TOTAL_FINAL_STOCK,
                                    TOTAL_OVERSOLD,         TOTAL_DUPLICATE_ITEMS,
                                    TOTAL_STOCK_DRIFT,      TOTAL_FAILED_RELEASES,
                                    TOTAL_REJECTED_WRITES,  TOTAL_FOREIGN_RELEASES,
                                    TOTAL_CANCELLED_ORDERS, TIMING_WAIT_MAX};
    Outcome outcome = shop_sell(shop, seed);
    g_autoptr(Story) story = sale_story(shop->sale, &outcome);
    int64_t totals[MEASURE_COUNT] = {0}, most_overlaps = 0, stock = shop->scenario->stock;
    recount(story, totals, &most_overlaps);
    const GArray *changes = story->stock_changes;
    totals[TOTAL_FINAL_STOCK] =
        changes->len ? g_array_index(changes, StockChange, changes->len - 1).stock : stock;
    totals[TOTAL_OVERSOLD] = MAX(totals[TOTAL_ORDERS] - stock, 0);
    totals[TOTAL_STOCK_DRIFT] = totals[TOTAL_FINAL_STOCK] - (stock - totals[TOTAL_ORDERS]);

    for (size_t i = 0; i < G_N_ELEMENTS(exact); i++)
        ASSERT_OF_SALE(shop, outcome, outcome.values[exact[i]] == totals[exact[i]]);
    ASSERT_OF_SALE(shop, outcome, outcome.values[TOTAL_OVERLAPS] >= totals[TOTAL_OVERLAPS]);
    ASSERT_OF_SALE(shop, outcome, outcome.values[TOTAL_OVERLAPS] <= most_overlaps);
    bool is_corrupt =
        totals[TOTAL_OVERSOLD] || totals[TOTAL_DUPLICATE_ITEMS] || totals[TOTAL_STOCK_DRIFT];
    ASSERT_OF_SALE(shop, outcome, (outcome.verdict == VERDICT_CORRUPT) == is_corrupt);
    ASSERT_OF_SALE(shop, outcome, story->cause[0] != '\0');
    assert_steps_agree(shop, story);
}

TEST(the_checker_agrees_with_a_recount)
{
    Random random = random_stream(4, RANDOM_SEARCH, 0);
    for (int done = 0; done < fewer_if_sanitized(30000);) {
        g_autoptr(Shop) shop = rough_shop(&random, NULL, NULL);
        for (int i = 0; i < 10; i++)
            assert_recount_agrees(shop, done++);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guarded_updates_never_oversell),
        cmocka_unit_test(queue_is_never_stuck),
        cmocka_unit_test(queue_serves_in_order_of_arrival),
        cmocka_unit_test(a_correct_lock_with_no_lapse_is_safe),
        cmocka_unit_test(the_checker_agrees_with_a_recount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
