#include "support.h"

#include "scenario/draft.h"
#include "scenario/tail.h"
#include "study/tune/steps.h"

#include <math.h>

static Scenario *scenario_with(const char *work, const char *fault, const char *other_fault)
{
    g_autoptr(Draft) draft = draft_load(NULL, NULL);
    assert_true(draft_set(draft, "work", work, NULL));
    assert_true(!fault || draft_add_fault(draft, fault, NULL));
    assert_true(!other_fault || draft_add_fault(draft, other_fault, NULL));
    Scenario *scenario = draft_resolve(draft, NULL);
    assert_non_null(scenario);
    return scenario;
}

static double ttl_ms(const Scenario *scenario, double holds, double risk)
{
    RiskModel model = {.scenario = scenario, .holds = holds};
    risk_model_complete(&model, risk, 0);
    return duration_in_ms(risk_shortest_ttl(&model, risk_at, risk));
}

TEST(tails_agree_with_draws)
{
    enum { DRAWS = 40000 };
    static const char *const works[] = {"50ms",
                                        "20ms..2s",
                                        "exp(200ms)",
                                        "lognormal(median=120ms, p99=900ms)",
                                        "mix(90% 20ms..80ms, 10% exp(1s))",
                                        "30ms,700ms,90ms,5ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
        g_autoptr(Scenario) scenario = scenario_with(works[i], NULL, NULL);
        for (Micros time = 25 * MILLISECOND; time < 2 * SECOND; time *= 2) {
            Random random = {i};
            int longer = 0;
            for (int draw = 0; draw < DRAWS; draw++)
                longer += distribution_draw(&scenario->work, &random, draw) > time;
            double tail = distribution_tail(&scenario->work, time);
            assert_true(fabs(longer - tail * DRAWS) <= 5 * sqrt(tail * (1 - tail) * DRAWS));
        }
    }
}

TEST(ttls_match_closed_forms_to_the_millisecond)
{
    g_autoptr(Scenario) exponential = scenario_with("exp(200ms)", NULL, NULL);
    g_autoptr(Scenario) uniform = scenario_with("0ms..2s", NULL, NULL);
    g_autoptr(Scenario) mix = scenario_with("mix(50% 10ms, 50% exp(1s))", NULL, NULL);
    for (int digits = 1; digits <= 9; digits++) {
        double risk = pow(10, -digits), each = -expm1(log1p(-risk) / 20);
        assert_float_equal(ttl_ms(exponential, 20, risk), -200 * log(each) + 0.5, 0.51);
        assert_float_equal(ttl_ms(uniform, 20, risk), 2000 * (1 - each) + 0.5, 0.51);
        assert_float_equal(ttl_ms(mix, 20, risk), -1000 * log(2 * each) + 0.5, 0.51);
    }
    g_autoptr(Scenario) lognormal = scenario_with("lognormal(median=120ms, p99=900ms)", NULL, NULL);
    assert_float_equal(ttl_ms(lognormal, 1, 0.01), 900.5, 0.51);
}

TEST(a_list_counts_only_as_far_as_the_sale_gets)
{
    g_autoptr(Scenario) scenario = scenario_with("30ms,70ms,900ms", NULL, NULL);
    assert_float_equal(ttl_ms(scenario, 2, 0.5), 70, 0);
    assert_float_equal(ttl_ms(scenario, 3, 0.5), 900, 0);
}

TEST(pauses_add_up_only_where_they_may_meet)
{
    static const struct {
        const char *one, *other;
        double risk, ttl;
    } cases[] = {
        {"kind=pause,hold=1,for=1s", "kind=pause,hold=2,for=2s", 0.01, 2050},
        {"kind=pause,hold=2,for=1s", "kind=pause,hold=2,for=2s", 0.01, 3050},
        {"kind=pause,chance=0.001,for=1s", "kind=pause,chance=0.001,for=2s", 0.01, 2050},
        {"kind=pause,chance=0.001,for=1s", "kind=pause,chance=0.001,for=2s", 1e-5, 3050},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scenario) scenario = scenario_with("50ms", cases[i].one, cases[i].other);
        assert_float_equal(ttl_ms(scenario, 20, cases[i].risk), cases[i].ttl, 0);
    }
}

TEST(a_slowdown_counts_by_its_chance_and_reach)
{
    g_autoptr(Scenario) whole =
        scenario_with("exp(200ms)", "kind=slowdown,hold=1,for=1h,times=3", NULL);
    assert_float_equal(ttl_ms(whole, 20, 0.01), 3 * 1519.3, 2);
    g_autoptr(Scenario) rare =
        scenario_with("50ms", "kind=slowdown,chance=0.0001,for=1s,times=4", NULL);
    assert_float_equal(ttl_ms(rare, 20, 0.01), 50, 0);
    assert_float_equal(ttl_ms(rare, 20, 0.001), 200, 0);
}

TEST(luck_does_not_disprove_a_risk)
{
    assert_false(risk_is_disproved(0.01, 130, 10000));
    assert_true(risk_is_disproved(0.01, 170, 10000));
    assert_false(risk_is_disproved(1e-5, 2, 10000));
    assert_true(risk_is_disproved(1e-5, 6, 10000));
    assert_false(risk_is_disproved(0.01, 1, 1));
    assert_true(risk_is_disproved(0.01, 4, 4));
}

TEST(sales_overrule_a_ttl_that_is_too_short)
{
    g_autoptr(Scenario) scenario = scenario_with("0ms..1100ms", NULL, NULL);
    scenario->stock = scenario->buyers = 100;
    scenario->seed = 1;
    g_autoptr(Report) report = report_new(REPORT_TUNE, ENGINE_VIRTUAL, 1);
    report->tuning = tuning_new(0.01);
    report->tuning->ttl = 1090 * MILLISECOND;
    Tuner tuner = {.asked = &(TuneOptions){.pause = NEVER},
                   .options = &(StudyOptions){0},
                   .report = report,
                   .tuning = report->tuning};
    assert_true(plan_make(&tuner.plan, scenario, ENGINE_VIRTUAL, NULL));
    assert_true(tune_confirm(&tuner, NULL));
    assert_int_equal(report->tuning->ttl, 1200 * MILLISECOND);
    assert_int_equal(report->tuning->sales_overran, 0);
    assert_true(tuner.was_raised);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_agree_with_draws),
        cmocka_unit_test(ttls_match_closed_forms_to_the_millisecond),
        cmocka_unit_test(a_list_counts_only_as_far_as_the_sale_gets),
        cmocka_unit_test(pauses_add_up_only_where_they_may_meet),
        cmocka_unit_test(a_slowdown_counts_by_its_chance_and_reach),
        cmocka_unit_test(luck_does_not_disprove_a_risk),
        cmocka_unit_test(sales_overrule_a_ttl_that_is_too_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
