#include "support.h"

#include "base/random.h"
#include "result/tally.h"

#include <math.h>

static Outcome random_outcome(int64_t seed, int bits)
{
    Random random = random_stream(seed, RANDOM_SEARCH, 0);
    Outcome outcome = {.seed = seed, .verdict = random_below(&random, VERDICT_COUNT)};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        outcome.values[measure] = random_below(&random, INT64_C(1) << random_below(&random, bits));
    outcome.values[TOTAL_STOCK_DRIFT] -= random_below(&random, INT64_C(1) << bits);
    return outcome;
}

static void assert_same_spread(const Spread *one, const Spread *other)
{
    assert_memory_equal(one, other, offsetof(Spread, bins));
    assert_int_equal(one->bins->len, other->bins->len);
    assert_memory_equal(one->bins->data, other->bins->data, one->bins->len * sizeof(Bin));
}

TEST(neither_order_nor_sharing_out_changes_a_summary)
{
    enum { SALES = 300, WORKERS = 7 };
    for (int bits = 1; bits <= 61; bits += 4) {
        g_autoptr(Tally) forwards = tally_new(), merged = tally_new();
        for (int seed = 0; seed < SALES; seed++) {
            Outcome outcome = random_outcome(seed, bits);
            tally_add(forwards, &outcome);
        }
        for (int worker = 0; worker < WORKERS; worker++) {
            g_autoptr(Tally) part = tally_new(), idle = tally_new();
            for (int seed = SALES - 1 - worker; seed >= 0; seed -= WORKERS) {
                Outcome outcome = random_outcome(seed, bits);
                tally_add(part, &outcome);
            }
            tally_merge(merged, idle);
            tally_merge(merged, part);
        }
        g_autoptr(Summary) one = tally_summarise(forwards), other = tally_summarise(merged);
        assert_int_equal(other->runs, SALES);
        assert_int_equal(one->worst_seed, other->worst_seed);
        assert_memory_equal(one->verdicts, other->verdicts, sizeof one->verdicts);
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            assert_same_spread(&one->spreads[measure], &other->spreads[measure]);
    }
}

TEST(bins_and_figures_equal_a_recount)
{
    enum { SALES = 500 };
    for (int bits = 2; bits <= 40; bits += 5) {
        int64_t values[SALES], sum = 0, max = 0, not_zero = 0, binned = 0;
        g_autoptr(Tally) tally = tally_new();
        for (int seed = 0; seed < SALES; seed++) {
            Outcome outcome = random_outcome(seed, bits);
            tally_add(tally, &outcome);
            values[seed] = outcome.values[TOTAL_STOCK_DRIFT];
            sum += values[seed];
            if (ABS(values[seed]) > ABS(max) || values[seed] == ABS(max))
                max = values[seed];
            not_zero += values[seed] != 0;
        }
        g_autoptr(Summary) summary = tally_summarise(tally);
        const Spread *spread = &summary->spreads[TOTAL_STOCK_DRIFT];
        assert_true(spread->mean == (double)sum / SALES);
        assert_true(spread->share == (double)not_zero / SALES);
        assert_int_equal(spread->max, max);
        assert_in_range(spread->bins->len, bits > 5 ? 16 : 2, 64);
        for (guint i = 0; i < spread->bins->len; i++) {
            Bin bin = g_array_index(spread->bins, Bin, i);
            int64_t inside = 0;
            for (int seed = 0; seed < SALES; seed++)
                inside += values[seed] >= bin.from && values[seed] <= bin.to;
            assert_int_equal(bin.sales, inside);
            binned += inside;
        }
        assert_int_equal(binned, SALES);
    }
}

TEST(the_worst_sale_is_by_verdict_then_harm_then_lowest_seed)
{
    const Outcome ever_worse[] = {
        {1, VERDICT_AT_RISK, .values[TOTAL_OVERLAPS] = 50},
        {2, VERDICT_STUCK, .values[TOTAL_OVERLAPS] = 0},
        {3, VERDICT_CORRUPT, .values[TOTAL_STOCK_DRIFT] = 1},
        {4, VERDICT_CORRUPT, .values[TOTAL_STOCK_DRIFT] = -2},
        {5, VERDICT_CORRUPT, .values[TOTAL_DUPLICATE_ITEMS] = 1},
        {7, VERDICT_CORRUPT, .values[TOTAL_OVERSOLD] = 1},
        {6, VERDICT_CORRUPT, .values[TOTAL_OVERSOLD] = 1},
    };
    g_autoptr(Tally) tally = tally_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ever_worse); i++) {
        tally_add(tally, &ever_worse[i]);
        tally_add(tally, &ever_worse[0]);
        g_autoptr(Summary) summary = tally_summarise(tally);
        assert_int_equal(summary->worst_seed, ever_worse[i].seed);
        assert_int_equal(summary->verdict, ever_worse[i].verdict);
    }
}

TEST(an_unknown_stock_is_left_out_of_the_mean)
{
    g_autoptr(Tally) tally = tally_new();
    tally_add(tally, &(Outcome){.values[TOTAL_FINAL_STOCK] = 8});
    tally_add(tally, &(Outcome){.stock_unknown = true});
    g_autoptr(Summary) summary = tally_summarise(tally);
    assert_true(summary->spreads[TOTAL_FINAL_STOCK].mean == 8);
}

TEST(intervals_solve_the_score_equation)
{
    double interval[2];
    share_interval(81, 263, interval);
    for (int end = 0; end < 2; end++) {
        double p = interval[end];
        assert_float_equal((p - 81.0 / 263) / sqrt(p * (1 - p) / 263), end ? 1.96 : -1.96, 1e-3);
    }
    share_interval(0, 1000, interval);
    assert_true(interval[0] == 0 && fabs(interval[1] - 0.003827) < 1e-6);
    share_interval(1000, 1000, interval);
    assert_true(interval[1] == 1 && fabs(interval[0] - 0.996173) < 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neither_order_nor_sharing_out_changes_a_summary),
        cmocka_unit_test(bins_and_figures_equal_a_recount),
        cmocka_unit_test(the_worst_sale_is_by_verdict_then_harm_then_lowest_seed),
        cmocka_unit_test(an_unknown_stock_is_left_out_of_the_mean),
        cmocka_unit_test(intervals_solve_the_score_equation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
