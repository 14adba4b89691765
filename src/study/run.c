/* `flashlock run`: one sale told in full, or many summed up. */
#include "study/run.h"

#include "study/commands.h"
#include "study/evidence.h"

static Observer observer_for(const Plan *plan, const Watcher *watcher)
{
    if (plan->engine == ENGINE_VIRTUAL && !watcher->traced)
        return (Observer){.context = watcher->context, .progressed = watcher->progressed};
    bool has_lock = checker_lock_scope(&plan->checker) != SCOPE_NONE;
    return (Observer){.context = watcher->context,
                      .updated = watcher->updated,
                      .released = has_lock ? watcher->released : NULL,
                      .injected = watcher->injected,
                      .progressed = watcher->progressed,
                      .every = plan->engine == ENGINE_REAL ? SECOND / 20 : 0,
                      .traced = watcher->traced};
}

static void run_one(const Batch *batch, const StudyOptions *options, Report *report, GError **error)
{
    const Plan *plan = batch->plan;
    g_autoptr(World) world = world_for(plan, options, error);
    if (!world)
        return;
    g_autoptr(Sale) sale = sale_new();
    Observer observer = observer_for(plan, &options->watcher);
    Outcome outcome = sale_run(sale, plan, world, batch->first_seed, &observer, error);
    if (!sale_began(sale))
        return;
    report->story = sale_story(sale, &outcome);
    tally_add(batch->tally, &outcome);
    judge_sale(batch->judge, &outcome);
    note_add_all(batch->notes, world_notes(world));
}

static Report *start_report(const Plan *plan, int64_t runs, const StudyOptions *options)
{
    const Scenario *scenario = &plan->scenario;
    Report *report = report_new(REPORT_RUN, plan->engine, scenario->seed);
    report->scenario = scenario_to_json(scenario);
    report->repeat = command_to_run_all(plan, runs, options);
    if (scenario->work.measured)
        report->work_file = work_file_describe(scenario->work.measured);
    note_add_all(report->notes, scenario->notes);
    if (scenario->expect_note)
        note_add(report->notes, "%s", scenario->expect_note);
    plan_note_unused_keys(plan, report->notes);
    return report;
}

void run_set_answer(Report *report, const Summary *summary)
{
    report->no_answer = report->cut_short ? NULL : g_strdup(summary->no_answer);
    report->exit_code =
        report->cut_short ? cut_short_exit_code(summary) : judge_exit_code(report->checks, summary);
}

static void mark_untested(Story *story)
{
    story->outcome.verdict = VERDICT_INCONCLUSIVE;
    g_free(story->cause);
    story->cause = g_strdup("Nothing went wrong, but this sale did not test what you asked.");
}

static char *why_cut_short(const Scenario *scenario, const Summary *summary)
{
    if (summary->spreads[TOTAL_DURATION].max >= scenario->limit)
        return g_strdup_printf("the limit of %s was reached", duration_text(scenario->limit).text);
    return g_strdup("nobody got the lock for 100 TTLs, though nobody was using it; use a ttl that "
                    "is several times as long as a reply takes");
}

Report *study_run(const Scenario *scenario, const StudyOptions *options, GError **error)
{
    Plan plan;
    if (!plan_make(&plan, scenario, options->engine, error) ||
        !world_check_for(&plan, options, error))
        return NULL;
    g_autoptr(Judge) judge = judge_new(scenario->expect, error);
    if (!judge)
        return NULL;

    int64_t runs = MAX(options->runs, 1);
    plan.checker.wants_story = runs == 1;
    g_autoptr(Report) report = start_report(&plan, runs, options);
    if (options->watcher.started)
        options->watcher.started(options->watcher.context, report->scenario, plan.engine, runs);

    g_autoptr(Tally) tally = tally_new();
    g_autoptr(GError) trouble = NULL;
    Batch batch = {&plan, scenario->seed, runs, tally, judge, report->notes};
    if (runs == 1)
        run_one(&batch, options, report, &trouble);
    else
        batches_run(&batch, 1, options, &trouble);

    Conclusion found = batch_conclude(&batch);
    g_autoptr(Summary) summary = found.summary;
    report->checks = found.checks;
    if (summary->runs == 0) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    if (trouble)
        report->cut_short = g_strdup(trouble->message);
    else if (summary->cut_short)
        report->cut_short = why_cut_short(scenario, summary);
    run_set_answer(report, summary);
    if (report->no_answer && report->story && summary->verdict == VERDICT_INCONCLUSIVE)
        mark_untested(report->story);
    advise(report->advice, &plan, summary, options);
    if (runs > 1) {
        report->replay = command_to_run(&plan, summary->worst_seed, options, NULL);
        report->summary = g_steal_pointer(&summary);
    }
    return g_steal_pointer(&report);
}
