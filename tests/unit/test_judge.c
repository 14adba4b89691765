#include "support.h"

#include "result/judge.h"
#include "scenario/value.h"

static const Outcome safe = {.values = {[TOTAL_ORDERS] = 20, [TIMING_WAIT_P99] = 2 * SECOND}};
static const Outcome at_risk = {.verdict = VERDICT_AT_RISK, .values[TOTAL_OVERLAPS] = 3};
static const Outcome stuck = {.verdict = VERDICT_STUCK};
static const Outcome oversold = {.verdict = VERDICT_CORRUPT, .values[TOTAL_OVERSOLD] = 14};
static const Outcome leaked = {.verdict = VERDICT_CORRUPT, .values[TOTAL_STOCK_DRIFT] = -1};
static const Outcome gained = {.verdict = VERDICT_CORRUPT, .values[TOTAL_STOCK_DRIFT] = 5};
static const Outcome repeated = {.verdict = VERDICT_CORRUPT, .values[TOTAL_REPEAT_ORDERS] = 1};
static const Outcome gained_and_repeated = {
    .verdict = VERDICT_CORRUPT, .values = {[TOTAL_STOCK_DRIFT] = 5, [TOTAL_REPEAT_ORDERS] = 1}};

/* `members` are those of the expect, with ' for ". */
static Judge *judge_of(const char *members, GError **error)
{
    g_autofree char *text = g_strdelimit(g_strdup_printf("{%s}", members), "'", '"');
    g_autoptr(cJSON) expect = cJSON_Parse(text);
    assert_non_null(expect);
    return judge_new(expect, error);
}

/* Judges `odd_ones` sales like `odd` among safe ones, shared out between two threads' judges. */
static ExitCode judge_sales(const char *members, int sales, int odd_ones, Outcome odd, char **found)
{
    g_autoptr(Judge) judge = judge_of(members, NULL);
    assert_non_null(judge);
    g_autoptr(Judge) fork = judge_fork(judge);
    g_autoptr(Tally) tally = tally_new();
    for (int run = 0; run < sales; run++) {
        Outcome outcome = run < sales - odd_ones ? safe : odd;
        outcome.seed = run;
        judge_sale(run % 2 ? fork : judge, &outcome);
        tally_add(tally, &outcome);
    }
    judge_merge(judge, fork);
    g_autoptr(Summary) summary = tally_summarise(tally);
    g_autoptr(GArray) checks = judge_checks(judge, summary);
    if (found)
        *found = g_strdup(g_array_index(checks, Check, 0).found);
    return judge_exit_code(checks, summary);
}

typedef struct {
    const char *members;
    const Outcome *outcome;
    ExitCode code;
} Case;

static void assert_cases(const Case *cases, size_t count)
{
    for (const Case *one = cases; one < cases + count; one++)
        if (judge_sales(one->members, 1, 1, *one->outcome, NULL) != one->code)
            fail_msg("{%s} should exit %d on a sale that is %s", one->members, one->code,
                     verdict_names[one->outcome->verdict]);
}

TEST(values_ranges_and_verdicts_are_held_to)
{
    const Case cases[] = {
        {"", &safe, 0},
        {"", &at_risk, 1},
        {"'orders': 20", &safe, 0},
        {"'orders': '20'", &safe, 0},
        {"'orders': 19", &safe, 1},
        {"'orders': {'min': 20, 'max': 20}", &safe, 0},
        {"'orders': {'min': 21}", &safe, 1},
        {"'orders': 20, 'unsold': {'min': 1}", &safe, 1},
        {"'wait_ms.p99': {'max': '2s'}", &safe, 0},
        {"'wait_ms.p99': {'max': '1999.999 ms'}", &safe, 1},
        {"'duration_ms': 0", &safe, 0},
        {"'verdict': 'corrupt'", &safe, 1},
        {"'verdict': ['safe', 'At-Risk']", &at_risk, 0},
        {"'verdict': 'safe, at-risk'", &at_risk, 0},
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

TEST(an_expect_never_hides_a_worse_outcome)
{
    const Case cases[] = {
        {"'oversold': 0", &at_risk, 0},
        {"'oversold': 0", &stuck, 1},
        {"'oversold': {'min': 0}", &stuck, 1},
        {"'verdict': 'stuck'", &stuck, 0},
        {"'oversold': 0", &leaked, 1},
        {"'oversold': {'max': 0}", &leaked, 1},
        {"'stock_drift.share': {'max': '0%'}", &oversold, 1},
        {"'stock_drift.mean': 0", &oversold, 1},
        {"'overlaps': 0", &oversold, 1},
        {"'verdict': 'corrupt'", &oversold, 0},
        {"'oversold': 14", &oversold, 0},
        {"'oversold.share': {'min': '50%'}", &oversold, 0},
        {"'stock_drift': {'max': 0}", &leaked, 0},
        {"'stock_drift': -1", &leaked, 0},
        {"'oversold.share': {'max': '1%'}", &leaked, 1},
        {"'stock_drift': {'min': -1}", &leaked, 0},
        {"'stock_drift': {'min': -1}", &gained, 1},
        {"'stock_drift': {'max': 5}", &gained, 0},
        {"'repeat_orders': 1", &repeated, 0},
        {"'repeat_orders': 1", &gained_and_repeated, 1},
        {"'stock_drift': 5", &gained_and_repeated, 1},
        {"'stock_drift': 5, 'repeat_orders': 1", &gained_and_repeated, 0},
        {"'oversold': {'max': 3}, 'stock_drift': -1", &leaked, 0},
        {"'oversold': 14, 'verdict': 'safe'", &oversold, 1},
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

TEST(a_sale_cut_short_has_no_answer_unless_it_was_corrupt)
{
    const Case cases[] = {
        {"'verdict': 'inconclusive'", &(Outcome){0, VERDICT_INCONCLUSIVE, .cut_short = true}, 3},
        {"", &(Outcome){0, VERDICT_AT_RISK, .cut_short = true}, 3},
        {"'verdict': 'corrupt'", &(Outcome){0, VERDICT_CORRUPT, .cut_short = true}, 1},
        {"'final_stock': 0", &(Outcome){.stock_unknown = true}, 1},
        {"'final_stock.mean': 0", &(Outcome){.stock_unknown = true}, 1},
    };
    assert_cases(cases, G_N_ELEMENTS(cases));
}

TEST(shares_and_means_apply_across_the_sales)
{
    assert_int_equal(judge_sales("'oversold.share': {'max': '0.7%'}", 1000, 7, oversold, NULL), 0);
    assert_int_equal(judge_sales("'oversold.share': {'max': 0.007}", 1000, 8, oversold, NULL), 1);
    assert_int_equal(judge_sales("'oversold.mean': 0.14", 100, 1, oversold, NULL), 0);
    assert_int_equal(judge_sales("'oversold.share': {'max': '5%'}", 100, 1, stuck, NULL), 1);
    assert_int_equal(judge_sales("'wait_ms.p99.mean': '1s'", 10, 5, at_risk, NULL), 0);

    g_autofree char *found = NULL;
    assert_int_equal(judge_sales("'oversold': 0", 1000, 13, oversold, &found), 1);
    assert_string_equal(found, "0 to 14, out of bounds in 13 of 1,000 sales, first with seed 987");
}

TEST(a_slip_is_refused_with_its_fix)
{
    const char *const slips[][2] = {
        {"'oversld': 0", "did you mean \"oversold\""},
        {"'oversold.shar': 0", "did you mean \"oversold.share\""},
        {"'wait_ms.p95': '1s'", "did you mean \"wait_ms.p99\""},
        {"'verdict': 'save'", "did you mean \"safe\""},
        {"'verdict': []", "one or more"},
        {"'verdict': {'max': 'safe'}", "write a verdict"},
        {"'orders': {}", "checks nothing"},
        {"'orders': {'mx': 3}", "\"min\" or \"max\""},
        {"'orders': {'max': 3, 'max': 4}", "twice"},
        {"'orders': {'min': 5, 'max': 3}", "swap"},
        {"'orders': {'min': -1}", "negative"},
        {"'orders': null", "one value"},
        {"'orders': [1, 2]", "one value"},
        {"'orders': 'many'", "not a number"},
        {"'orders': {'max': 1e999}", "not a number"},
        {"'oversold': {'max': 0.01}", "oversold.mean"},
        {"'oversold': {'max': '1%'}", "oversold.share"},
        {"'oversold.share': {'max': 5}", "not a share"},
        {"'duration_ms': {'max': 2000}", "no unit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(judge_of(slips[i][0], &error));
        assert_int_equal(error->code, EXIT_BAD_INPUT);
        assert_contains(error->message, slips[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_ranges_and_verdicts_are_held_to),
        cmocka_unit_test(an_expect_never_hides_a_worse_outcome),
        cmocka_unit_test(a_sale_cut_short_has_no_answer_unless_it_was_corrupt),
        cmocka_unit_test(shares_and_means_apply_across_the_sales),
        cmocka_unit_test(a_slip_is_refused_with_its_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
