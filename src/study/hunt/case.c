#include "study/hunt/case.h"

#include "world/virtual/virtual.h"

Micros *case_time(Case *sale, size_t index)
{
    if (index < sale->work_count)
        return &sale->work[index];
    Fault *fault = &sale->faults[index - sale->work_count];
    return fault->length ? &fault->length : NULL;
}

Scenario case_scenario(const Ground *ground, Case *sale)
{
    Scenario scenario = ground->plan.scenario;
    scenario.stock = sale->stock;
    scenario.buyers = sale->buyers;
    scenario.purchases = sale->purchases;
    scenario.arrivals_per_second = sale->arrivals_per_second;
    scenario.seed = sale->seed;
    scenario.faults = sale->faults;
    scenario.fault_count = sale->fault_count;
    if (!sale->work_count)
        return scenario;
    scenario.work_metric = scenario.work_unit = NULL;
    scenario.work =
        sale->work_count == 1
            ? (Distribution){DISTRIBUTION_FIXED, .low = sale->work[0]}
            : (Distribution){DISTRIBUTION_LIST, .count = sale->work_count, .times = sale->work};
    return scenario;
}

Bench bench_open(const Ground *ground)
{
    return (Bench){
        .ground = ground,
        .world = virtual_world_new(&ground->plan.needs, POLLS_PARKED),
        .sale = sale_new(),
        .judge = ground->judge ? judge_fork(ground->judge) : NULL,
    };
}

void bench_close(Bench *bench)
{
    world_free(bench->world);
    sale_free(bench->sale);
    judge_free(bench->judge);
    g_clear_error(&bench->error);
}

bool bench_fails(Bench *bench, const Scenario *scenario)
{
    if (bench->error || !plan_make(&bench->plan, scenario, ENGINE_VIRTUAL, NULL))
        return false;
    bench->plan.checker.wants_story = true;
    Outcome *outcome = &bench->outcome;
    *outcome =
        sale_run(bench->sale, &bench->plan, bench->world, scenario->seed, NULL, &bench->error);
    if (bench->error || (outcome->cut_short && outcome->verdict != VERDICT_CORRUPT))
        return false;
    return bench->judge ? !judge_sale(bench->judge, outcome) : outcome->verdict >= VERDICT_STUCK;
}

bool bench_case_fails(Bench *bench, Case *sale)
{
    Scenario scenario = case_scenario(bench->ground, sale);
    return bench_fails(bench, &scenario);
}
