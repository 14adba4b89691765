/* The steps and spans of histories written by hand, with the events that only some sources give. */
#include "histories.h"
#include "support.h"

static Checker *checker;
static CheckerConfig config;
static Story *story;

static int open_checker(G_GNUC_UNUSED void **state)
{
    checker = checker_new();
    config =
        (CheckerConfig){.stock = 2, .lease = SECOND, .is_exclusive = true, .wants_story = true};
    return 0;
}

static int free_checker(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&story, story_free);
    checker_free(checker);
    return 0;
}

static void tell(int keys, const char *events)
{
    checker_open(checker, &config);
    for (int key = 0; key < keys; key++)
        checker_add_key(checker, keys > 1 ? label_printf("lock:%d", key).text : NULL);
    checker_tell(checker, events);
    checker_close(checker);
    Closing closing = {.duration = 9 * SECOND, .stock_unknown = true};
    Outcome outcome = checker_outcome(checker, &closing);
    g_clear_pointer(&story, story_free);
    story = checker_story(checker, &closing, &outcome);
}

static const Step *step(guint index)
{
    return &g_array_index(story->steps, Step, index);
}

/* `expected` has each step between the start and the end: its hold, its kind, and the holders. */
static void check_steps(const char *events, const char *expected)
{
    tell(1, events);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 1; i + 1 < story->steps->len; i++) {
        const HoldList *holders = &step(i)->state.lists[STATE_HOLDERS];
        g_string_append_printf(found, "%s%d %s", i > 1 ? "; " : "", step(i)->hold,
                               step_kind_names[step(i)->kind]);
        for (int j = 0; j < holders->count; j++)
            g_string_append_printf(found, " [%d]", holders->first[j]);
    }
    assert_string_equal(found->str, expected);
}

static void check_spans(int32_t hold, const char *expected)
{
    const GArray *spans = g_array_index(story->holds, Hold, hold - 1).spans;
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (span->kind > SPAN_LEASE)
            g_string_append_printf(found, "%s%s %g-%g", found->len ? ", " : "",
                                   span_kind_names[span->kind], duration_in_ms(span->from),
                                   duration_in_ms(span->to));
    }
    assert_string_equal(found->str, expected);
}

TEST(an_expiry_is_told_when_it_happened_and_not_when_it_was_found)
{
    check_steps(
        "1 enters 2; at 1200; 1 checks not; at 1500; 2 granted; 1 frees lost; 2 frees ok",
        "1 grant [1]; 1 read [1]; 1 expiry; 1 check; 2 grant [2]; 1 release [2]; 2 release");
    assert_int_equal(step(3)->at, SECOND);
    check_steps("1 granted; at 990; 2 granted; at 1500; 1 frees lost; 2 frees ok",
                "1 grant [1]; 1 expiry; 2 grant [2]; 1 release [2]; 2 release");
    check_spans(1, "held 0-990, lapsed 990-1500");
    check_steps("1 granted; at 5; 1 crashes", "1 grant [1]; 1 leave [1]; 1 expiry");
    check_spans(1, "held 0-5, left 5-1000");
}

TEST(a_lock_that_went_at_an_unknown_time_is_in_doubt)
{
    config.lease = 0;
    check_steps("1 granted; at 5; 1 crashes; at 50; 2 granted; 2 frees ok",
                "1 grant [1]; 1 leave [1]; 1 loss; 2 grant [2]; 2 release");
    assert_true(!step(1)->state.in_doubt && step(2)->state.in_doubt);
}

TEST(a_release_stands_between_the_grants_that_it_parts_in_any_order_of_records)
{
    check_steps("1 granted; 1 releasing; 2 granted; 1 released ok; 2 frees ok",
                "1 grant [1]; 1 release; 2 grant [2]; 2 release");
    const char *foreign = "1 grant [1]; 1 expiry; 2 grant [2]; 1 release; 3 grant [3]; "
                          "2 release [3]; 3 release";
    const char *orders[] = {"2 granted; 1 frees foreign; 3 granted",
                            "1 frees foreign; 2 granted; 3 granted",
                            "2 granted; 1 releasing; 3 granted; 1 released foreign"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_autofree char *events =
            g_strdup_printf("1 granted; at 1001; %s; 2 frees lost; 3 frees ok", orders[i]);
        check_steps(events, foreign);
        assert_int_equal(step(4)->other, 2);
    }
}

TEST(a_release_that_lands_late_frees_the_lock_only_then)
{
    check_steps("1 granted; at 5; 1 frees error; at 500; 1 removal freed",
                "1 grant [1]; 1 release [1]; 1 release");
    check_spans(1, "held 0-5, left 5-500");
    check_steps("1 granted; 1 frees error; at 1100; 2 granted; at 1200; 1 removal freed; "
                "at 1300; 2 frees lost",
                "1 grant [1]; 1 release [1]; 1 expiry; 2 grant [2]; 1 release; 2 release");
    check_spans(2, "held 1100-1200, taken 1200-1300");
}

TEST(a_renewal_can_bring_a_lock_back_or_take_it)
{
    check_steps("1 granted; at 1100; 2 granted; 2 frees ok; at 1500; 1 regains revives; "
                "at 1600; 1 frees own",
                "1 grant [1]; 1 expiry; 2 grant [2]; 2 release; 1 renewal [1]; 1 release");
    check_spans(1, "held 0-1600, lapsed 1000-1500");
    check_steps("1 granted; at 1100; 2 granted; 1 regains takes-over; 2 frees lost; 1 frees own",
                "1 grant [1]; 1 expiry; 2 grant [2]; 1 renewal [1]; 2 release [1]; 1 release");
}

TEST(a_hold_that_was_only_told_yes_never_has_the_lock)
{
    check_steps("1 granted; 2 admitted; at 5; 1 frees own; 2 frees lost",
                "1 grant [1]; 2 admit [1]; 1 release; 2 release");
    assert_true(step(2)->state.is_wrong[STATE_BELIEVERS]);
    check_spans(2, "unlocked 0-5");
}

TEST(each_key_has_its_own_state_and_a_capture_its_lines)
{
    config.stock = NO_FIGURE;
    tell(2, "line 3; 1 granted; line 5; key 1; 2 granted; at 1200; "
            "line 9; 2 frees lost; line 12; 1 frees own");
    assert_string_equal(step(0)->text, "The capture begins, with 2 locks.");
    const Finding *overrun = &g_array_index(story->findings, Finding, 0);
    assert_true(story->findings->len == 1 && overrun->holds[0] == 2);
    assert_int_equal(step(overrun->step)->at, 1000 * MILLISECOND);
    assert_true(step(2)->line == 5 && step(2)->state.lists[STATE_HOLDERS].count == 1);
    assert_string_equal(step(2)->key, "lock:1");
    assert_string_equal(g_array_index(story->holds, Hold, 0).key, "lock:0");
}

TEST(the_tokens_of_a_key_are_ranked_and_a_stale_one_is_named)
{
    tell(1, "1 granted 0 70; 1 reads 2; at 1001; 2 granted 0 90; 2 reads 2; 1 rejected; "
            "3 granted 0 90");
    assert_int_equal(g_array_index(story->holds, Hold, 2).token_rank, 2);
    assert_contains(step(6)->text, "it has token 1, but the store has seen 2");
}

static void
a_thread_may_give_up_before_the_grant_that_refused_it_is_on_record(G_GNUC_UNUSED void **state)
{
    config.machine_can_stall = true;
    tell(1, "0 gives-up; 1 granted");
    assert_true(checker_lock_status(checker, 0)->gave_up_on_holder);
    tell(1, "0 gives-up; 1 granted; at 1001; 2 granted");
    assert_false(checker_lock_status(checker, 0)->gave_up_on_holder);
}

static void a_late_release_is_foreign_only_if_its_lease_had_run_out(G_GNUC_UNUSED void **state)
{
    config.machine_can_stall = true;
    tell(1, "1 granted; 1 released error; at 500; 2 granted; 1 removal freed");
    assert_int_equal(g_array_index(story->holds, Hold, 0).release, RELEASE_ERROR);
    tell(1, "1 granted; 1 released error; at 1500; 2 granted; 1 removal freed");
    assert_int_equal(g_array_index(story->holds, Hold, 0).release, RELEASE_FOREIGN);
}

#define ACCOUNT_TEST(name) cmocka_unit_test_setup_teardown(name, open_checker, free_checker)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ACCOUNT_TEST(an_expiry_is_told_when_it_happened_and_not_when_it_was_found),
        ACCOUNT_TEST(a_lock_that_went_at_an_unknown_time_is_in_doubt),
        ACCOUNT_TEST(a_release_stands_between_the_grants_that_it_parts_in_any_order_of_records),
        ACCOUNT_TEST(a_release_that_lands_late_frees_the_lock_only_then),
        ACCOUNT_TEST(a_renewal_can_bring_a_lock_back_or_take_it),
        ACCOUNT_TEST(a_hold_that_was_only_told_yes_never_has_the_lock),
        ACCOUNT_TEST(each_key_has_its_own_state_and_a_capture_its_lines),
        ACCOUNT_TEST(the_tokens_of_a_key_are_ranked_and_a_stale_one_is_named),
        ACCOUNT_TEST(a_thread_may_give_up_before_the_grant_that_refused_it_is_on_record),
        ACCOUNT_TEST(a_late_release_is_foreign_only_if_its_lease_had_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
