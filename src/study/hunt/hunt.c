#include "study/hunt/hunt.h"

#include "result/outline.h"
#include "scenario/preset.h"
#include "study/commands.h"
#include "study/hunt/sample.h"
#include "study/hunt/search.h"
#include "study/hunt/shrink.h"

#include <inttypes.h>

enum { USUAL_RANDOM_SALES = 30000 };

/* Without --runs, the search ends after the first, and the random sales after the second. */
#define TIME_FOR_SEARCH (50 * SECOND)
#define TIME_FOR_ALL (60 * SECOND)

/* Whether the sale would be corrupt with a lock that never fails: one mutex for all. */
static bool is_corrupt_anyway(const SearchSpace *space, Case sale)
{
    Scenario scenario = case_scenario(space, &sale);
    scenario.lock = (char *)lock_type_picked(PICK_MUTEX)->name;
    scenario.hosts = 1;
    scenario.schedule = NULL;
    SearchSpace ideal = *space;
    if (!plan_make(&ideal.plan, &scenario, ENGINE_VIRTUAL, NULL))
        return false;
    g_auto(Runner) runner = runner_open(&ideal);
    runner_plan_fails(&runner, &ideal.plan, NULL);
    return runner.outcome.verdict == VERDICT_CORRUPT;
}

static Blame blame_for(const SearchSpace *space, const Case *sale, const Story *story)
{
    const Outcome *outcome = &story->outcome;
    if (outcome->verdict != VERDICT_CORRUPT)
        return outcome->verdict == VERDICT_STUCK ? BLAME_LOCK : BLAME_EXPECTATION;
    const CheckerConfig *config = &space->plan.checker;
    if (config->has_own_update && config->update_is_guarded && !config->compensates)
        return BLAME_UPDATE;
    bool lock_failed = outcome->values[TOTAL_OVERLAPS] > 0;
    list_each(const Hold, hold, story->holds)
        lock_failed |= release_lost_lock(hold->release);
    return lock_failed && !is_corrupt_anyway(space, *sale) ? BLAME_LOCK : BLAME_UPDATE;
}

/* NULL if the sale went wrong in one of our updates. */
static const char *cure_beside_update(const Story *story, const Scenario *scenario)
{
    list_each(const Finding, finding, story->findings)
        if (finding->kind == FINDING_DOUBLE_RETURN ||
            (finding->kind == FINDING_REPEAT_ORDER && scenario->update != UPDATE_OWN))
            return "Use --dedupe atomic.";
    if (scenario->update == UPDATE_OWN)
        return "Fix the script.";
    bool overwrites_return = story->outcome.values[TOTAL_RETURNED_ORDERS] &&
                             scenario->update == UPDATE_READ_WRITE &&
                             scenario->restock != RESTOCK_LOCKED;
    return overwrites_return ? "Use --restock locked." : NULL;
}

static void acquit_lock(Report *report, const Scenario *scenario)
{
    const char *cure = cure_beside_update(report->story, scenario);
    if (cure) {
        g_ptr_array_add(report->hunt->steps,
                        g_strconcat("No lock can prevent this by itself. ", cure, NULL));
        return;
    }
    const char *why =
        scenario->update == UPDATE_STALE_READ      ? "reads the stock before it has the lock"
        : scenario->update == UPDATE_RELEASE_FIRST ? "writes after it has released the lock"
        : scenario->update == UPDATE_DECREMENT_FIRST && scenario_has_fault(scenario, FAULT_CRASH)
            ? "takes an item before it has an order, so a crash in between loses the item"
        : scenario->on_lost_lock == ON_LOST_COMPENSATE
            ? "is not safe with a compensation, which puts an item back without the lock"
            : "goes wrong even with one buyer at a time";
    g_ptr_array_add(report->hunt->steps,
                    g_strdup_printf("No lock can prevent this: the %s update %s.",
                                    update_names[scenario->update], why));
    char *command =
        command_join("hunt", (const char *[]){scenario->arguments,
                                              "--update read-write --on-lost-lock ignore", NULL});
    g_array_append_val(report->advice, ((Advice){g_strdup("Test only the lock"), command}));
}

/* It uses a runner of its own, so that the story is of a first sale, as a replay's is. */
static bool tell_find(Report *report, const SearchSpace *space, Case sale, GError **error)
{
    g_auto(Runner) runner = runner_open(space);
    runner.wants_story = true;
    if (!runner_must_fail(&runner, &sale, error))
        return false;
    Scenario scenario = runner.plan.scenario;
    scenario.title = scenario.about = NULL;
    Hunt *hunt = report->hunt;
    report->exit_code = EXIT_FAILED;
    report->scenario = scenario_to_json(&scenario);
    report->story = sale_story(runner.sale, &runner.outcome);
    report->checks = runner_checks(&runner);
    story_outline(report->story, OUTLINE_WHOLE, hunt->steps);
    preset_note_faults(&scenario, report->notes);
    hunt->blame = blame_for(space, &sale, report->story);
    if (hunt->blame != BLAME_EXPECTATION)
        g_ptr_array_add(hunt->steps, g_strdup(report->story->cause));
    if (hunt->blame == BLAME_UPDATE)
        acquit_lock(report, &scenario);
    if (sale.schedule)
        note_add(report->notes, "This needs an exact order of commands, which the scenario's "
                                "schedule gives. A real run cannot follow it, and may miss it.");
    else if (!hunt->is_sturdy)
        note_add(report->notes,
                 "This needs exact timing: a change of %s, or another order of simultaneous "
                 "events, hides it. A real run may miss it.",
                 duration_words(STURDY_MARGIN).text);
    return true;
}

static void note_gaps(Report *report, const Search *search, bool has_clock)
{
    if (search->may_keep_time)
        note_add(report->notes, "Your scripts use TIME, math.random, or a key that expires beside "
                                "the stock. The search does not try all that those can do.");
    if (search->has_endless_sale)
        note_add(report->notes, "In some schedules no attempt ever got the lock, "
                                "so those sales have no verdict.");
    if (!search->is_exhausted)
        note_add(report->notes,
                 "The search ran out of %s. For a complete one, give fewer --hazards, a "
                 "lower --depth, or %s.",
                 has_clock ? "time" : "runs",
                 has_clock ? "--runs N, which removes the time limit" : "more --runs");
}

static bool try_schedules(Report *report, const SearchSpace *space, const StudyOptions *options,
                          Micros began, GError **error)
{
    Hunt *hunt = report->hunt;
    SearchLimits limits = {
        .most_schedules = options->runs ? options->runs : UNLIMITED,
        .deadline = options->runs ? FOREVER : began + TIME_FOR_SEARCH,
        .jobs = options->jobs,
        .watcher = &options->watcher,
    };
    g_auto(Search) search = {0};
    bool has_answer = search_run(space, &limits, &search, error);
    hunt->sales_tried = hunt->schedules_tried = search.tried;
    if (!has_answer)
        return false;
    if (!search.found) {
        hunt->is_complete = search_is_complete(&search);
        note_gaps(report, &search, !options->runs);
        return true;
    }
    g_auto(Runner) runner = runner_open(space);
    Case sale;
    hunt->is_sturdy =
        shrink_schedule(&runner, &search.transcript, search.verdict, SHRINK_FULLY, &sale);
    return tell_find(report, space, sale, error);
}

static bool try_random_sales(Report *report, const SearchSpace *space, const StudyOptions *options,
                             Micros began, GError **error)
{
    Hunt *hunt = report->hunt;
    Sample sample = {0};
    bool has_answer =
        sample_run(space, options->runs ? options->runs - hunt->sales_tried : USUAL_RANDOM_SALES,
                   options->runs ? FOREVER : began + TIME_FOR_ALL, options, &sample, error);
    hunt->sales_tried += sample.tried;
    if (!sample.found)
        return has_answer;
    g_auto(Runner) runner = runner_open(space);
    hunt->is_sturdy = shrink(&runner, &sample.sale);
    /* So small a find shows that some other bound kept the search from what it claims. */
    hunt->is_complete &= sample.sale.buyers > space->bounds.buyers;
    return tell_find(report, space, sample.sale, error);
}

/* A script that never sells breaks nothing, whatever strikes. */
static bool check_script_sells(const SearchSpace *space, GError **error)
{
    enum { FEW = 10 };
    Scenario calm = space->plan.scenario;
    if (calm.update != UPDATE_OWN || calm.stock == 0)
        return true;
    calm.buyers = MIN(calm.buyers, FEW);
    calm.purchases = 1;
    g_auto(Runner) runner = runner_open(space);
    runner_scenario_fails(&runner, &calm);
    const int64_t *totals = runner.outcome.values;
    return runner.error || totals[TOTAL_ORDERS] + totals[TOTAL_RETURNED_ORDERS] > 0 ||
           no_answer(error, "the script never said yes, so the stock was never at risk. Check its "
                            "keys, args and yes in calls.json");
}

static bool track_down(Report *report, const SearchSpace *space, const StudyOptions *options,
                       GError **error)
{
    Micros began = g_get_monotonic_time();
    if (!check_script_sells(space, error))
        return false;
    if (!space->is_searchable)
        note_add(report->notes, "The expectation is about the sale's size or its times, so only "
                                "random sales were tried, and no schedules.");
    else if (!try_schedules(report, space, options, began, error))
        return false;
    return report->story || try_random_sales(report, space, options, began, error);
}

static bool note_hazards(Report *report, const SearchSpace *space, GError **error)
{
    GPtrArray *tried = report->hunt->hazards, *refusals = space->refusals;
    if (space->hazards.slow)
        g_ptr_array_add(tried, g_strdup("slow"));
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (space->hazards.faults[kind])
            g_ptr_array_add(tried, g_strdup(fault_kind_names[kind]));
    for (guint i = 0; i < refusals->len; i++)
        note_add(report->notes, "Not tried: %s.", (char *)refusals->pdata[i]);
    if (space->plan.scenario.update == UPDATE_OWN && space->hazards.is_all &&
        !space->hazards.faults[FAULT_REPEAT])
        note_add(report->notes, "Not tried: a request that comes twice. Add --hazards all,repeat.");
    return tried->len || !refusals->len ||
           bad_input(error, "--hazards: %s", (char *)refusals->pdata[0]);
}

/* A hazard that cannot strike must not count as tried. */
static bool fit_to_depth(Hazards *hazards, int64_t depth, GError **error)
{
    for (FaultKind kind = 0; depth == 0 && kind < FAULT_KIND_COUNT; kind++) {
        if (hazards->faults[kind] && !hazards->is_all)
            return bad_input(error,
                             "--depth 0 allows no fault, so %s cannot happen; give --depth 1",
                             fault_kind_names[kind]);
        hazards->faults[kind] = false;
    }
    return true;
}

static bool open_space(SearchSpace *space, const Scenario *scenario, const HuntRequest *request,
                       Report *report, GError **error)
{
    if (scenario->fault_count)
        note_add(report->notes,
                 "The scenario's faults are ignored: hunt chooses its own, from --hazards.");
    if (scenario->expect && !request->is_judged)
        note_add(report->notes, "The scenario's expect is ignored: hunt uses only --expect.");
    if (scenario->stock == 0)
        return bad_input(error, "stock: with none, no sale can go wrong; give 1 or more");
    Hazards hazards;
    return hazards_read(request->hazards, &hazards, error) &&
           fit_to_depth(&hazards, request->depth, error) &&
           space_init(space, scenario, request->is_judged ? scenario->expect : NULL, hazards,
                      (int)request->depth, error) &&
           note_hazards(report, space, error);
}

static char *command_to_repeat(const Scenario *scenario, const HuntRequest *request, int64_t runs)
{
    GString *command = g_string_new(g_get_prgname());
    g_string_append_printf(command, " hunt%s%s", *scenario->arguments ? " " : "",
                           scenario->arguments);
    if (request->hazards) {
        value_append_word(command, "--hazards");
        value_append_word(command, request->hazards);
    }
    if (request->depth != USUAL_DEPTH)
        g_string_append_printf(command, " --depth %" PRId64, request->depth);
    if (runs)
        g_string_append_printf(command, " --runs %" PRId64, runs);
    g_string_append_printf(command, " --seed %" PRId64, scenario->seed);
    return g_string_free(command, FALSE);
}

Report *study_hunt(const Scenario *scenario, const HuntRequest *request,
                   const StudyOptions *options, GError **error)
{
    g_autoptr(Report) report = report_new(REPORT_HUNT, ENGINE_VIRTUAL, scenario->seed);
    report->hunt = hunt_new();
    note_add_all(report->notes, scenario->notes);
    g_auto(SearchSpace) space = {0};
    if (!open_space(&space, scenario, request, report, error))
        return NULL;
    plan_note_unused_keys(&space.plan, report->notes);
    report->hunt->searched = scenario_to_json(&space.plan.scenario);
    report->hunt->bounds = space.bounds;
    report->repeat = command_to_repeat(scenario, request, options->runs);
    if (options->watcher.started)
        options->watcher.started(options->watcher.context, NULL, ENGINE_VIRTUAL, options->runs);

    g_autoptr(GError) trouble = NULL;
    if (!track_down(report, &space, options, &trouble)) {
        report->cut_short = g_strdup(trouble->message);
        report->exit_code = EXIT_NO_ANSWER;
    }
    return g_steal_pointer(&report);
}

void hunt_note_saved(Report *report, const Scenario *scenario, const char *path)
{
    report->hunt->saved_as = g_strdup(path);
    g_autoptr(GString) command = g_string_new(g_get_prgname());
    value_append_word(command, "run");
    value_append_word(command, path);
    if (scenario->update == UPDATE_OWN) {
        value_append_word(command, "--update-script");
        value_append_word(command, scenario->own_update->folder);
    }
    if (scenario->own_lock) {
        value_append_word(command, "--lock-script");
        value_append_word(command, scenario->own_lock->folder);
    }
    Advice replays[] = {
        {g_strdup("Replay it in virtual time"),
         g_strconcat(command->str, " --engine virtual", NULL)},
        {g_strdup("Replay it on a real Redis"), g_strdup(command->str)},
    };
    g_array_prepend_vals(report->advice, replays, G_N_ELEMENTS(replays));
}
