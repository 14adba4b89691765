#include "study/hunt/runner.h"

#include "world/virtual/virtual.h"

#include <stdlib.h>

Micros *case_time(Case *sale, size_t index)
{
    if (index < sale->arrival_count)
        return &sale->arrivals[index];
    index -= sale->arrival_count;
    if (index < sale->work_count)
        return &sale->work[index];
    Fault *fault = &sale->faults[index - sale->work_count];
    return fault->length ? &fault->length : NULL;
}

static int by_time(const void *first, const void *second)
{
    Micros one = *(const Micros *)first, other = *(const Micros *)second;
    return (one > other) - (one < other);
}

static Distribution list_of(Micros *times, size_t count)
{
    return (Distribution){DISTRIBUTION_LIST, .count = count, .times = times};
}

Scenario case_scenario(const SearchSpace *space, Case *sale)
{
    Scenario scenario = space->plan.scenario;
    scenario.stock = sale->stock;
    scenario.buyers = sale->buyers;
    scenario.purchases = sale->purchases;
    scenario.seed = sale->seed;
    shape_apply(&sale->shape, &scenario);
    scenario.faults = sale->faults;
    scenario.fault_count = sale->fault_count;
    scenario.schedule = sale->schedule;
    if (sale->arrival_count) {
        qsort(sale->arrivals, sale->arrival_count, sizeof(Micros), by_time);
        scenario.arrivals_per_second = 0;
        scenario.arrivals = list_of(sale->arrivals, sale->arrival_count);
    }
    if (sale->work_count) {
        scenario.work_metric = scenario.work_unit = NULL;
        scenario.work = sale->work_count == 1
                            ? (Distribution){DISTRIBUTION_FIXED, .low = sale->work[0]}
                            : list_of(sale->work, sale->work_count);
    }
    return scenario;
}

Runner runner_open(const SearchSpace *space)
{
    return (Runner){
        .space = space,
        .world = virtual_world_new(&space->plan.needs, POLLS_PARKED),
        .sale = sale_new(),
        .judge = space->judge ? judge_fork(space->judge) : NULL,
    };
}

void runner_close(Runner *runner)
{
    world_free(runner->world);
    sale_free(runner->sale);
    judge_free(runner->judge);
    g_clear_error(&runner->error);
}

bool runner_plan_fails(Runner *runner, const Plan *plan, Chooser *chooser)
{
    if (runner->error)
        return false;
    Outcome *outcome = &runner->outcome;
    virtual_world_refit(runner->world, &plan->needs);
    sale_steer(runner->sale, chooser);
    *outcome = sale_run(runner->sale, plan, runner->world, plan->scenario.seed, runner->observer,
                        &runner->error);
    if (runner->error || (outcome->verdict != VERDICT_CORRUPT && outcome->cut_short) ||
        outcome->verdict == VERDICT_INCONCLUSIVE)
        return false;
    return runner->judge ? !judge_sale(runner->judge, outcome)
                         : outcome->verdict >= runner->space->least_verdict;
}

bool runner_scenario_fails(Runner *runner, const Scenario *scenario)
{
    if (!plan_make(&runner->plan, scenario, ENGINE_VIRTUAL, NULL))
        return false;
    runner->plan.checker.wants_story = runner->wants_story;
    return runner_plan_fails(runner, &runner->plan, NULL);
}

bool runner_case_fails(Runner *runner, Case *sale)
{
    Scenario scenario = case_scenario(runner->space, sale);
    return runner_scenario_fails(runner, &scenario);
}

bool runner_must_fail(Runner *runner, Case *sale, GError **error)
{
    return runner_case_fails(runner, sale) ||
           no_answer(error, "%s",
                     runner->error ? runner->error->message
                                   : "a sale failed once and not again, so the lock's scripts "
                                     "depend on something that a seed does not replay");
}

GArray *runner_checks(const Runner *runner)
{
    if (!runner->judge)
        return checks_new();
    g_autoptr(Judge) judge = judge_fork(runner->judge);
    g_autoptr(Tally) tally = tally_new();
    judge_sale(judge, &runner->outcome);
    tally_add(tally, &runner->outcome);
    g_autoptr(Summary) summary = tally_summarise(tally);
    return judge_checks(judge, summary);
}
