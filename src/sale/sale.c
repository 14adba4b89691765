#include "sale/own_update.h"
#include "sale/supervisor.h"

Sale *sale_new(void)
{
    Sale *sale = g_new0(Sale, 1);
    sale->history = history_new();
    sale->checker = checker_new();
    return sale;
}

void sale_free(Sale *sale)
{
    history_free(sale->history);
    checker_free(sale->checker);
    g_free(sale->shelves);
    g_free(sale);
}

static size_t hazard_count(const Sale *sale)
{
    return sale->is_plain ? sale->scenario->fault_count : MOST_HAZARDS;
}

static void reset(Sale *sale, const Plan *plan, int64_t seed, const Observer *observer)
{
    sale->plan = plan;
    sale->scenario = &plan->scenario;
    sale->seed = seed;
    sale->observer = observer;
    sale->holds = sale->works_drawn = 0;
    sale->failed_attempts = sale->entries = sale->exits = 0;
    sale->is_closing = false;
    sale->is_plain = scenario_is_plain(&plan->scenario);
    sale->shares_owner =
        plan->scenario.owner == OWNER_SHARED && lock_is(plan->lock, LOCK_CHECKS_OWNER);
    sale->buyers_to_come = (int)plan->scenario.buyers;
    sale->is_suspect = lock_is(plan->lock, LOCK_OPAQUE);
    sale->can_jam = sale->is_suspect || plan->scenario.fault_count > 0;
    for (size_t i = 0; i < hazard_count(sale); i++) {
        atomic_init(&sale->faults[i].was_injected, false);
        atomic_init(&sale->faults[i].was_tested, false);
        atomic_init(&sale->faults[i].slow_until, 0);
    }
    sale->is_stuck = false;
    sale->supervisor = NULL;
    sale->closing = (Closing){.seed = seed, .cut_short = true, .stock_unknown = true};
    sale->began = false;
    sale->has_open_work = false;
    sale->arrivals = arrivals_start(&plan->scenario, seed);
}

Outcome sale_run(Sale *sale, const Plan *plan, World *world, int64_t seed, const Observer *observer,
                 GError **error)
{
    reset(sale, plan, seed, observer);
    own_update_open(sale);
    world_run(world, seed, supervisor_main, sale, error);
    own_update_close(sale);
    if (!sale->supervisor) { /* It never ran, so the checker still has the sale before. */
        checker_open(sale->checker, &plan->checker);
        checker_add_key(sale->checker, NULL);
    }
    Outcome outcome = checker_outcome(sale->checker, &sale->closing);
    for (size_t i = 0; i < hazard_count(sale); i++) {
        if (sale->faults[i].was_injected)
            fault_set_add(&outcome.injected, i);
        if (sale->faults[i].was_tested)
            fault_set_add(&outcome.tested, i);
    }
    outcome.may_be_stuck = sale->closing.may_be_stuck;
    outcome.open_work = sale->has_open_work;
    if (outcome.open_work && !plan_survives_any_work(plan))
        outcome.verdict = MAX(outcome.verdict, VERDICT_INCONCLUSIVE);
    return outcome;
}

Story *sale_story(const Sale *sale, const Outcome *outcome)
{
    return checker_story(sale->checker, &sale->closing, outcome);
}

bool sale_began(const Sale *sale)
{
    return sale->began;
}
