/* Every rule of the checker, on histories written by hand. scripts/mutate checks that none is
 * missed.
 */
#include "histories.h"
#include "support.h"

#include "history/state.h"

static Checker *checker;
static CheckerConfig config;
static Closing closing;
static Outcome outcome;
static Story *story;

static int open_checker(G_GNUC_UNUSED void **state)
{
    checker = checker_new();
    config = (CheckerConfig){
        .stock = 2, .purchases = 9, .lease = SECOND, .is_exclusive = true, .wants_story = true};
    closing = (Closing){0};
    return 0;
}

static int free_checker(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&story, story_free);
    checker_free(checker);
    return 0;
}

static void sell(const char *steps, int64_t final_stock)
{
    checker_open(checker, &config);
    checker_add_key(checker, NULL);
    checker_tell(checker, steps);
    checker_close(checker);
    if (!closing.stock_unknown)
        checker_set_final_stock(checker, 0, final_stock);
    outcome = checker_outcome(checker, &closing);
    g_clear_pointer(&story, story_free);
    story = checker_story(checker, &closing, &outcome);
}

/* `expected` is the verdict, and then each count that is not 0. */
static void check(const char *steps, int64_t final_stock, const char *expected)
{
    sell(steps, final_stock);
    g_autoptr(GString) found = g_string_new(verdict_names[outcome.verdict]);
    for (Measure total = 0; total <= TOTAL_GAVE_UP; total++)
        if (outcome.values[total] && total != TOTAL_FINAL_STOCK && total != TOTAL_UNSOLD)
            g_string_append_printf(found, " %s=%d", measures[total].name,
                                   (int)outcome.values[total]);
    assert_string_equal(found->str, expected);
}

static const Hold *hold(int32_t number)
{
    return &entry_of(checker, number)->hold;
}

/* The first of that kind. */
static const Finding *finding(FindingKind kind)
{
    for (guint i = 0; i < story->findings->len; i++)
        if (g_array_index(story->findings, Finding, i).kind == kind)
            return &g_array_index(story->findings, Finding, i);
    g_error("there is no %s finding", finding_kind_names[kind]);
}

/* Hold 1's lease lapses, and hold 2 reads the same stock. */
#define TWO_INSIDE "1 enters 2; at 1000; 2 enters 2; "

TEST(a_clean_sale_is_safe)
{
    check("", 2, "safe");
    check("1 buys 2; 2 buys 1; 3 enters 0; 3 frees ok; 0 leaves", 0, "safe orders=2");
    assert_int_equal(hold(3)->ending, ENDING_SOLD_OUT);
    assert_int_equal(outcome.values[TIMING_HOLD_COUNT], 3);
    check("1 enters 2; 1 rejected; 1 frees ok", 2, "safe rejected_writes=1");
    assert_true(hold(1)->item == NO_FIGURE && checker->standing_orders == 0);
    check("1 buys 2; 0 gives-up; 0 leaves; 0 gives-up", 1, "safe orders=1 gave_up=2");
    assert_int_equal(outcome.values[TOTAL_FINAL_STOCK], 1);
}

TEST(unsold_is_what_could_have_been_sold)
{
    sell("1 buys 2", 1);
    assert_int_equal(outcome.values[TOTAL_UNSOLD], 1);
    config.purchases = 1;
    sell("1 buys 2", 1);
    assert_int_equal(outcome.values[TOTAL_UNSOLD], 0);
    sell("1 buys 2; 2 buys 1", 0);
    assert_int_equal(outcome.values[TOTAL_UNSOLD], 0);
}

TEST(each_fault_in_the_books_is_corrupt_alone)
{
    check("1 buys 2; 2 buys 1; 3 enters 1; 3 orders 0; 3 frees ok", -1,
          "corrupt orders=3 oversold=1");
    assert_true(!hold(2)->oversold && hold(3)->oversold);
    check("1 buys 2; 2 buys 2", 0, "corrupt orders=2 duplicate_items=1");
    assert_true(hold(1)->duplicate_of == 0 && hold(2)->duplicate_of == 1);
    check("1 buys 2", 2, "corrupt orders=1 stock_drift=1");
    check("1 enters 2; 1 writes 1; 1 crashes", 1, "corrupt stock_drift=-1");
    config.update_is_guarded = true;
    check("1 buys 2", 0, "corrupt orders=1 stock_drift=-1");
}

TEST(the_worst_verdict_wins)
{
    const char *lost = "1 enters 2; 1 orders 2; 1 frees lost";
    closing.cut_short = true;
    check(lost, 1, "at-risk orders=1 overruns=1 failed_releases=1");
    check(lost, 2, "corrupt orders=1 stock_drift=1 overruns=1 failed_releases=1");
    closing = (Closing){.stuck = true};
    check(lost, 1, "stuck orders=1 overruns=1 failed_releases=1");
    check(lost, 2, "corrupt orders=1 stock_drift=1 overruns=1 failed_releases=1");
}

TEST(a_release_is_judged_by_its_answer_and_the_grants_before_it)
{
    check("1 enters 0; 1 frees error", 2, "safe failed_releases=1");
    check("1 enters 0; 1 frees lost", 2, "at-risk overruns=1 failed_releases=1");
    check("1 enters 0; 1 releasing; 2 enters 0; 1 released ok; 2 frees ok", 2, "safe");
    const char *late = "1 enters 0; 2 enters 0; 1 frees ok; 2 frees ok";
    check(late, 2, "at-risk overruns=1 failed_releases=1");
    check("1 enters 0; 2 enters 0; 1 releasing; 1 released freed", 2,
          "at-risk overruns=1 failed_releases=1 foreign_releases=1");
    check("1 enters 0; 2 enters 0; 1 frees error", 2, "safe failed_releases=1");
    config.lease = 0;
    check(late, 2, "at-risk failed_releases=1");
    config.is_exclusive = false;
    check(late, 2, "safe");
}

TEST(an_overlap_is_a_read_during_anothers_update)
{
    config.is_exclusive = false;
    config.stock = 9;
    check("1 enters 9; 2 enters 9; 2 rejected; 3 enters 9; 3 rejected; 1 rejected; 4 buys 9", 8,
          "at-risk orders=1 overlaps=2 rejected_writes=3");
    assert_true(!hold(1)->overlapped && hold(2)->overlapped && hold(3)->overlapped);
    assert_int_equal(entry_of(checker, 3)->overlapping, 1);
    check("1 enters 9; 1 orders 9; 2 buys 8; 1 frees ok", 7, "safe orders=2");
    check("1 granted; 2 buys 9; 1 reads 8; 1 orders 8; 1 frees ok", 7, "safe orders=2");
    check("1 enters 9; 2 enters 0; 2 frees ok; 1 orders 9", 8, "safe orders=1");
    check("1 enters 9; 1 crashes; 2 buys 9", 8, "safe orders=1");
    check("1 enters 9; 1 orders 9; 1 crashes; 2 buys 8", 7, "safe orders=2");
    check("1 enters 9; 2 buys 9; 1 crashes", 8, "at-risk orders=1 overlaps=1");
    check("1 enters 9; 1 frees ok; 2 buys 9; 1 orders 8", 7, "at-risk orders=2 overlaps=1");
}

TEST(a_guarded_update_is_safe_whatever_the_lock_does)
{
    config.update_is_guarded = true;
    check(TWO_INSIDE "1 rejected; 1 frees lost; 2 orders 2; 2 frees ok", 1,
          "safe orders=1 overruns=1 overlaps=1 failed_releases=1 rejected_writes=1");
}

TEST(an_order_withheld_or_cancelled_does_not_count)
{
    check(TWO_INSIDE "1 withheld; 1 frees lost; 2 orders 2; 2 frees ok", 1,
          "safe orders=1 overruns=1 overlaps=1 failed_releases=1 rejected_writes=1");
    check(TWO_INSIDE "2 withheld; 2 frees lost; 1 orders 2; 1 crashes", 1,
          "safe orders=1 overruns=1 overlaps=1 failed_releases=1 rejected_writes=1");
    check(TWO_INSIDE "2 withheld; 3 buys 2; 1 orders 1", 0,
          "at-risk orders=2 overlaps=2 rejected_writes=1");
    check(TWO_INSIDE "1 orders 2; 1 frees lost; 2 orders 1; 2 frees ok; 3 buys 2; 1 cancelled", 0,
          "safe orders=2 overruns=1 overlaps=1 failed_releases=1 cancelled_orders=1");
    assert_false(hold(3)->oversold);
    assert_int_equal(checker->standing_orders, 2);
}

TEST(an_item_put_back_may_be_sold_again_once)
{
    config.stock = 3;
    const char *twice = "1 buys 3; 2 buys 2; 1 cancelled; 3 buys 2";
    check(twice, 1, "safe orders=2 cancelled_orders=1");
    g_autofree char *thrice = g_strconcat(twice, "; 4 buys 2", NULL);
    check(thrice, 0, "corrupt orders=3 duplicate_items=1 cancelled_orders=1");
    config.stock = 2;
    check("1 buys 2; 2 buys 1; 3 buys 0; 3 cancelled", 0, "safe orders=2 cancelled_orders=1");
    assert_false(hold(3)->oversold);
}

TEST(purchases_in_flight_are_not_drift)
{
    closing.cut_short = true;
    check("1 buys 2; 2 enters 1", 1, "inconclusive orders=1");
    check("1 buys 2; 2 enters 1", 0, "inconclusive orders=1");
    check("1 buys 2; 2 enters 1; 3 enters 1", 0, "at-risk orders=1 overlaps=1");
    check("1 buys 2; 2 enters 1", -1, "corrupt orders=1 stock_drift=-1");
    check("1 buys 2; 2 enters 1", 2, "corrupt orders=1 stock_drift=1");
    check("1 buys 2; 2 granted", 0, "corrupt orders=1 stock_drift=-1");
    check("1 enters 2; 1 crashes", 1, "corrupt stock_drift=-1");
    closing.stock_unknown = true;
    check("1 buys 2", 77, "inconclusive orders=1");
    closing = (Closing){0};
    check("1 enters 2", 1, "corrupt stock_drift=-1");
    /* The supervisor stops a stuck sale too, and a write after a release may be on its way. */
    closing.stuck = true;
    check("1 enters 2; 1 frees error", 1, "stuck failed_releases=1");
}

TEST(a_return_makes_room_only_for_later_orders)
{
    config.stock = 1;
    sell("1 buys 1; 1 compensating; 1 returned 1; 2 buys 1", 0);
    assert_int_equal(outcome.values[TOTAL_OVERSOLD], 0);
    assert_int_equal(outcome.verdict, VERDICT_SAFE);
    sell("1 buys 1; 2 buys 1; 1 compensating; 1 returned 0", 0);
    assert_int_equal(outcome.values[TOTAL_OVERSOLD], 1);
    assert_int_equal(outcome.verdict, VERDICT_CORRUPT);
}

TEST(an_order_that_awaits_its_cancelling_is_not_oversold_yet)
{
    const char *queued = "1 enters 2; 1 orders 2; 1 frees error; 1 compensating; 2 buys 2";
    const char *unreleased = "1 buys 2; 2 enters 2; 2 orders 2";
    closing.cut_short = config.compensates = true;
    check(queued, 1, "inconclusive orders=2 duplicate_items=1 failed_releases=1");
    check(queued, 2, "corrupt orders=2 duplicate_items=1 stock_drift=1 failed_releases=1");
    check(unreleased, 1, "inconclusive orders=2 duplicate_items=1");
    check(unreleased, 0, "inconclusive orders=2 duplicate_items=1");
    check("1 buys 2; 2 buys 2", 0, "corrupt orders=2 duplicate_items=1");
    check("1 buys 2; 2 buys 2; 3 enters 1", 0, "corrupt orders=2 duplicate_items=1");
    config.compensates = false;
    check(unreleased, 0, "corrupt orders=2 duplicate_items=1");
}

TEST(an_order_in_a_transaction_stands_once_committed)
{
    config.release_commits = true;
    check("1 buys 2; 2 enters 1; 2 crashes", 1, "safe orders=1");
    check("1 enters 2; 1 orders 2; 1 frees error; 2 buys 2", 1, "safe orders=1 failed_releases=1");
    check("1 enters 2; 1 writes 1; 1 orders 2; 1 crashes; 2 buys 2", 1, "safe orders=1");
    assert_true(hold(1)->ending == ENDING_ROLLED_BACK && hold(1)->item == NO_FIGURE);
    assert_int_equal(g_array_index(story->stock_changes, StockChange, 1).stock, 2);
    assert_int_equal(checker->standing_orders, 1);
    closing.cut_short = true;
    for (int64_t stock = 1; stock <= 2; stock++) /* the commit may or may not have landed */
        check("1 enters 2; 1 orders 2; 1 releasing", stock, "inconclusive");
}

TEST(a_lock_that_a_fault_took_is_no_overrun)
{
    const char *taken = "at-risk failed_releases=1",
               *overran = "at-risk overruns=1 failed_releases=1";
    check("1 enters 0; at 500; 1 loses-to evict; at 2000; 1 frees lost", 2, taken);
    assert_contains(finding(FINDING_LOCK_LOST)->text,
                    "an eviction removed hold 1's lock at 500 ms");
    check("1 enters 0; at 5; 1 loses-to evict; at 9; 1 loses-to restart; 1 frees lost", 2, taken);
    assert_contains(finding(FINDING_LOCK_LOST)->text, "an eviction removed hold 1's lock at 5 ms");
    check("1 enters 0; 1 survives evict; at 2000; 1 frees lost", 2, overran);
    check("1 enters 0; at 1500; 1 loses-to evict; 1 frees lost", 2, overran);
    check("1 enters 0; at 900; 1 renews; at 1500; 1 loses-to evict; 1 frees lost", 2, taken);
    check("1 enters 0; at 900; 1 renews not; at 1500; 1 loses-to evict; 1 frees lost", 2, overran);
    check("1 enters 0; at 1500; 2 enters 0; 1 loses-to restart; 2 frees lost", 2, taken);
    check("1 enters 0; 2 enters 0; 2 frees lost; 1 loses-to restart", 2, overran);
    check("1 enters 0; at 100; 1 loses-to clock-jump 600; at 500; 1 frees lost", 2, taken);
    assert_int_equal(hold(1)->lost, 400 * MILLISECOND);
    check("1 enters 0; 1 loses-to clock-jump 600; 1 renews; at 5000; 1 frees lost", 2, overran);
    check("1 enters 0; 1 loses-to clock-jump 600; 1 frees ok", 2, "safe");
    assert_int_equal(hold(1)->lost, NEVER);
}

static void check_theft(const char *steps, int32_t victim)
{
    sell(steps, 2);
    assert_true(hold(1)->overran && !hold(victim)->overran);
    assert_int_equal(hold(victim)->release, RELEASE_LOST);
    assert_int_equal(finding(FINDING_FOREIGN_RELEASE)->holds[1], victim);
    assert_contains(finding(FINDING_LOCK_LOST)->text, "hold 1's late release freed");
}

TEST(a_lock_that_a_release_took_is_no_overrun_in_any_order_of_records)
{
    check_theft("1 granted; 2 granted; 1 frees foreign; 2 frees lost", 2);
    check_theft("1 granted; 2 granted; 1 releasing; 2 frees lost; 1 released foreign", 2);
    check_theft("1 granted; 1 releasing; 2 granted; 1 released foreign; 2 frees lost", 2);
    check_theft("1 granted; 1 frees foreign; 2 granted; 2 frees lost", 2);
    check_theft("1 granted; 1 frees foreign; 3 granted; 2 granted; 2 frees lost", 2);
    check_theft("1 granted; 1 releasing; 3 granted; 1 released foreign; 2 granted; 2 frees lost",
                2);
    check_theft("1 granted; 2 granted; 2 crashes; 3 granted; 1 frees foreign; 3 frees lost", 3);
    check_theft("1 granted; 1 releasing; 2 granted; 2 frees ok; 3 granted; 3 frees ok; 4 granted; "
                "1 released foreign; 4 frees lost",
                4);
    check_theft("1 granted; 2 granted; 2 frees lost; 1 releasing; 3 granted; 1 released foreign; "
                "3 frees lost",
                3);
    assert_true(hold(2)->overran);
    sell("1 granted; 2 granted; 1 loses-to evict; 1 releasing; 3 granted; 1 released foreign", 2);
    assert_int_equal(finding(FINDING_FOREIGN_RELEASE)->holds[1], 3);
    check("1 granted; 2 granted; 1 frees foreign; 2 crashes; 3 granted; 3 frees lost", 2,
          "at-risk overruns=2 failed_releases=2 foreign_releases=1");
}

TEST(what_a_release_did_at_the_server_outranks_the_order_of_grants)
{
    const char *lost = "at-risk failed_releases=1";
    check("1 granted; 2 admitted; 1 frees ok; 2 frees lost", 2, lost);
    check("1 granted; 2 granted; 2 frees ok; 1 frees own", 2, "safe");
    check("1 granted; at 2000; 1 frees missed", 2, lost);
    check("1 granted; 1 frees unnested; at 900; 2 granted", 2, "safe");
    assert_int_equal(outcome.values[TIMING_STALL_MAX], 900 * MILLISECOND);
    check("1 granted; 1 frees error; 1 removal freed", 2, "safe failed_releases=1");
    check("1 granted; 1 frees error; 2 granted; 1 removal freed; 2 frees lost", 2,
          "at-risk overruns=1 failed_releases=2 foreign_releases=1");
}

TEST(a_lock_that_a_renewal_brought_back_is_its_own)
{
    check("1 granted; at 1100; 2 granted; 2 frees ok; 1 regains revives; 1 frees own", 2,
          "at-risk overruns=1");
    check("1 granted; 1 loses-to evict; 1 regains revives; 1 frees own", 2, "at-risk");
    check("1 granted; at 1100; 2 granted; 1 regains takes-over; 1 frees own; 2 frees lost", 2,
          "at-risk overruns=1 failed_releases=2 foreign_releases=1");
    check("1 granted; at 1100; 2 granted; 1 regains takes-over; 2 frees lost; 1 frees own", 2,
          "at-risk overruns=1 failed_releases=1");
}

static void sell_two_keys(const char *steps, int64_t first_stock, int64_t second_stock)
{
    checker_open(checker, &config);
    checker_set_final_stock(checker, checker_add_key(checker, "a"), first_stock);
    checker_set_final_stock(checker, checker_add_key(checker, "b"), second_stock);
    checker_tell(checker, steps);
    checker_close(checker);
    outcome = checker_outcome(checker, &closing);
}

TEST(each_key_has_its_own_lock_and_books)
{
    const char *side_by_side = "1 enters 2; key 1; 2 enters 2; 1 orders 2; 2 orders 2; 1 frees ok; "
                               "2 frees ok";
    sell_two_keys(side_by_side, 1, 1);
    assert_true(outcome.verdict == VERDICT_SAFE && outcome.values[TOTAL_FINAL_STOCK] == 2);
    sell_two_keys(side_by_side, 2, 0);
    assert_true(outcome.verdict == VERDICT_CORRUPT && outcome.values[TOTAL_STOCK_DRIFT] == 2);
    sell_two_keys("1 buys 2; 2 buys 1; 3 buys 0", -1, 2);
    assert_int_equal(outcome.values[TOTAL_OVERSOLD], 1);
    sell_two_keys("1 granted; 1 frees foreign; key 1; 2 granted; key 0; 3 granted", 2, 2);
    assert_true(hold(2)->lost == NEVER && hold(3)->lost != NEVER);
}

TEST(grants_may_be_recorded_out_of_order)
{
    check("2 granted; 1 granted; 2 reads 2; 2 orders 2; 2 frees ok; 1 reads 1; 1 orders 1; "
          "1 frees lost",
          0, "at-risk orders=2 overruns=1 failed_releases=1");
    config.is_exclusive = false;
    check("3 buys 2; 1 enters 1; 1 orders 1; 2 enters 0; 2 frees ok; 1 frees ok", 0,
          "safe orders=2");
    assert_int_equal(checker_lock_status(checker, 0)->live_holds, 0);
}

TEST(times_are_ranked_and_a_stall_is_measured)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    for (int n = 1; n <= 201; n++) { /* waits of 1 to 201 ms, shuffled, and holds of twice that */
        int wait = n * 77 % 201 + 1, at = n * 1000;
        g_string_append_printf(steps, "at %d; %d granted %d; at %d; %d frees ok;", at, n, at - wait,
                               at + 2 * wait, n);
    }
    sell(steps->str, 2);
    const int64_t ranked[] = {101, 199, 201, 202, 398, 402};
    for (size_t i = 0; i < G_N_ELEMENTS(ranked); i++)
        assert_int_equal(outcome.values[TIMING_WAIT_P50 + i], ranked[i] * MILLISECOND);

    sell("1 granted; at 10; 1 crashes; at 1000; 2 enters 2; at 1200; 2 orders 2; 2 frees error; "
         "at 2000; 3 enters 1; at 2100; 3 rejected; 3 frees ok; at 9000; 4 granted",
         1);
    assert_int_equal(outcome.values[TIMING_STALL_MAX], 990 * MILLISECOND);
    assert_int_equal(outcome.values[TOTAL_LAST_ORDER], 1200 * MILLISECOND);
    assert_int_equal(outcome.values[TIMING_HOLD_P50], 100 * MILLISECOND);
    sell("1 granted; 2 granted; 1 crashes; 2 frees ok; at 9000; 3 granted", 2);
    assert_int_equal(outcome.values[TIMING_STALL_MAX], 0);
    sell("1 granted; 1 crashes; at 300; 0 gives-up; at 400; 0 leaves", 2);
    assert_int_equal(outcome.values[TIMING_STALL_MAX], SECOND);
    sell("1 granted; 1 crashes; at 5000; 0 gives-up", 2);
    assert_int_equal(outcome.values[TIMING_STALL_MAX], SECOND);
}

TEST(holds_that_find_nothing_count_though_their_entries_are_dropped)
{
    g_autoptr(GString) steps = g_string_new("1 enters 2; 1 releasing;");
    for (int n = 2; n <= 12000; n++)
        g_string_append_printf(steps, "at %d; %d enters 0; %d frees ok;", n, n, n);
    g_string_append(steps, "12001 enters 2; 1 released foreign; 12001 orders 2; 12001 frees lost");
    check(steps->str, 1,
          "at-risk orders=1 overruns=1 overlaps=1 failed_releases=2 foreign_releases=1");
    assert_int_equal(hold(11000)->n, 0);
    assert_int_equal(outcome.values[TIMING_HOLD_COUNT], 12001);
    assert_int_equal(outcome.values[TIMING_WAIT_P99], 11881 * MILLISECOND);
}

static const char *overrun_of(const char *steps)
{
    sell(steps, 1);
    return finding(FINDING_OVERRUN)->text;
}

TEST(a_stall_of_the_machine_is_told_from_slow_work)
{
    const char *stalled = "1 enters 2; at 3000; 1 orders 2 50; 1 frees lost";
    const char *heard_late = "at 3000; 1 enters 2; at 3050; 1 orders 2 50; 1 frees lost";
    assert_contains(overrun_of(stalled), "plus its round trips");
    assert_contains(overrun_of(heard_late), "found its lock gone");
    config.machine_can_stall = true;
    assert_contains(overrun_of(stalled), "this machine stalled hold 1 past its 1,000 ms lease");
    assert_contains(overrun_of(heard_late), "this machine stalled it before it got");
    assert_contains(overrun_of("1 enters 2; at 3000; 1 orders 2 1500; 1 frees lost"),
                    "hold 1 worked 1,500 ms on a 1,000 ms lease");
    assert_contains(overrun_of("1 enters 2; at 1001; 1 orders 2 999; 1 frees lost"),
                    "plus its round trips");
    assert_contains(overrun_of("1 enters 2; at 50; 1 orders 2 50; 1 frees lost"),
                    "found its lock gone");
    config.renew = 300 * MILLISECOND;
    assert_contains(overrun_of("1 enters 2; at 1500; 1 renews not; at 2000; 1 orders 2 2000; "
                               "1 frees lost"),
                    "with no renewal in time");
}

#define CHECKER_TEST(name) cmocka_unit_test_setup_teardown(name, open_checker, free_checker)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHECKER_TEST(a_clean_sale_is_safe),
        CHECKER_TEST(unsold_is_what_could_have_been_sold),
        CHECKER_TEST(each_fault_in_the_books_is_corrupt_alone),
        CHECKER_TEST(the_worst_verdict_wins),
        CHECKER_TEST(a_release_is_judged_by_its_answer_and_the_grants_before_it),
        CHECKER_TEST(an_overlap_is_a_read_during_anothers_update),
        CHECKER_TEST(a_guarded_update_is_safe_whatever_the_lock_does),
        CHECKER_TEST(an_order_withheld_or_cancelled_does_not_count),
        CHECKER_TEST(an_item_put_back_may_be_sold_again_once),
        CHECKER_TEST(purchases_in_flight_are_not_drift),
        CHECKER_TEST(a_return_makes_room_only_for_later_orders),
        CHECKER_TEST(an_order_that_awaits_its_cancelling_is_not_oversold_yet),
        CHECKER_TEST(an_order_in_a_transaction_stands_once_committed),
        CHECKER_TEST(a_lock_that_a_fault_took_is_no_overrun),
        CHECKER_TEST(a_lock_that_a_release_took_is_no_overrun_in_any_order_of_records),
        CHECKER_TEST(what_a_release_did_at_the_server_outranks_the_order_of_grants),
        CHECKER_TEST(a_lock_that_a_renewal_brought_back_is_its_own),
        CHECKER_TEST(each_key_has_its_own_lock_and_books),
        CHECKER_TEST(grants_may_be_recorded_out_of_order),
        CHECKER_TEST(times_are_ranked_and_a_stall_is_measured),
        CHECKER_TEST(holds_that_find_nothing_count_though_their_entries_are_dropped),
        CHECKER_TEST(a_stall_of_the_machine_is_told_from_slow_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
