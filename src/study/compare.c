#include "scenario/key.h"
#include "scenario/preset.h"
#include "study/commands.h"
#include "study/evidence.h"
#include "study/grid.h"

enum { VIRTUAL_RUNS = 1000, VIRTUAL_GRID_RUNS = 200, FIRST_GRID_RUNS = 20 };

/* The purchases that a cell samples, if its search is complete: 200 sales of 20 buyers. */
enum { SAMPLED_PURCHASES = 4000 };

/* A variant, made ready to run. */
typedef struct {
    Plan plan;
    char *skipped;
    Tally *tally;
    Judge *judge;
    int64_t runs;   /* that have been started */
    int64_t wanted; /* by the end of the next round of sampling */
    bool may_grow;  /* its search decides how many sales it gets */
} Cell;

static void cell_clear(void *item)
{
    Cell *cell = item;
    g_free(cell->skipped);
    g_clear_pointer(&cell->tally, tally_free);
    g_clear_pointer(&cell->judge, judge_free);
}

static bool prepare(Cell *cell, const Scenario *scenario, bool is_judged,
                    const StudyOptions *options, GError **error)
{
    if (!plan_check_names(scenario, error))
        return false;
    /* A mistyped expect is refused even where it does not apply. */
    g_autoptr(Judge) judge = judge_new(scenario->expect, error);
    if (!judge)
        return false;
    if (is_judged)
        cell->judge = g_steal_pointer(&judge);
    g_autoptr(GError) why = NULL;
    if (plan_make(&cell->plan, scenario, options->engine, &why) &&
        world_check_for(&cell->plan, options, &why))
        cell->tally = tally_new();
    else
        cell->skipped = g_strdup(why->message);
    return true;
}

/* A failed expectation is an answer, so it outranks the lack of one. */
static ExitCode worse_exit(ExitCode first, ExitCode second)
{
    return first == EXIT_FAILED || second == EXIT_FAILED ? EXIT_FAILED : MAX(first, second);
}

static Batch batch_of(const Cell *cell, int64_t first, Report *report)
{
    return (Batch){&cell->plan,        seed_after(cell->plan.scenario.seed, first),
                   cell->runs - first, cell->tally,
                   cell->judge,        report->notes};
}

static void add_row(Report *report, Variant *variant, const Cell *cell, const StudyOptions *options)
{
    Row row = {
        .scenario = g_steal_pointer(&variant->name),
        .vary = g_steal_pointer(&variant->vary),
        .skipped = g_strdup(cell->skipped),
    };
    Batch batch = batch_of(cell, 0, report);
    if (cell->may_grow) /* a fault that has not happened yet may still happen */
        batch.notes = NULL;
    Conclusion found = cell->tally ? batch_conclude(&batch) : (Conclusion){0};
    g_autoptr(Summary) summary = found.summary;
    if (summary && summary->runs == 0) {
        row.skipped = g_strdup("the comparison stopped early before it ran");
        row.is_unreached = true;
        list_free(found.checks);
    } else if (summary) {
        row.replay = command_to_run(&cell->plan, summary->worst_seed, options, NULL);
        row.checks = found.checks;
        row.is_searched = variant->calm && options->engine == ENGINE_VIRTUAL;
        row.summary = g_steal_pointer(&summary);
    }
    g_array_append_val(report->rows, row);
}

static char *why_limited(const Report *report)
{
    int limited = 0;
    list_each(const Row, row, report->rows) {
        const Summary *summary = row->summary;
        limited += summary && summary->cut_short;
    }
    return limited ? g_strdup_printf("the limit was reached in %d of the combinations", limited)
                   : NULL;
}

ExitCode comparison_exit_code(const Report *report)
{
    ExitCode code = report->cut_short ? EXIT_NO_ANSWER : EXIT_PASSED;
    list_each(const Row, row, report->rows) {
        if (row->checks)
            code = worse_exit(code, judge_exit_code(row->checks, row->summary));
        else if (row->summary && report->cut_short)
            code = worse_exit(code, cut_short_exit_code(row->summary));
        else if (row->summary && row->summary->no_answer)
            code = worse_exit(code, EXIT_NO_ANSWER);
    }
    return code;
}

/* Rows that are named after libraries would seem to have those libraries' defaults. */
static void note_overruled_preset(Report *report, const Scenario *scenario)
{
    for (const PresetValue *value = preset_find(scenario->like, NULL)->values; value->key;
         value++) {
        if (!scenario_gives(scenario, value->key) || g_str_equal(value->key, "lock"))
            continue; /* the preset itself speaks of its lock */
        note_add(report->notes, "The %s is as given, and not each library's own default.",
                 value->key);
    }
}

static void add_notes(Report *report, const Variant *variant, const Cell *cell)
{
    const Scenario *scenario = variant->scenario;
    note_add_all(report->notes, scenario->notes);
    if (cJSON_GetObjectItem(variant->vary, "like") && scenario->like)
        note_overruled_preset(report, scenario);
    if (variant->calm && scenario->update == UPDATE_OWN && scenario->dedupe == DEDUPE_NONE)
        note_add(report->notes, "The table has no column for a request that comes twice. To try "
                                "that on your script, run hunt with --hazards repeat.");
    if (scenario->expect && !cell->judge)
        note_add(report->notes,
                 "A scenario's own expect is not applied here; give one with --expect.");
    if (scenario->work.measured && !report->work_file)
        report->work_file = work_file_describe(scenario->work.measured);
}

/* Brings each cell up to the sales that it wants. */
static bool sample(Report *report, GArray *cells, const StudyOptions *options, GError **error)
{
    g_autofree Batch *batches = g_new(Batch, cells->len);
    size_t count = 0;
    list_each(Cell, cell, cells) {
        if (!cell->tally || cell->wanted <= cell->runs)
            continue;
        int64_t first = cell->runs;
        cell->runs = cell->wanted;
        batches[count++] = batch_of(cell, first, report);
    }
    return batches_run(batches, count, options, error);
}

static bool has_fault_by_chance(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (!scenario->faults[i].hold)
            return true;
    return false;
}

/* A complete search is the evidence. Samples only add the user's size, so large ones are few. */
static int64_t runs_after_search(const Variant *variant, const Row *row)
{
    if (!row->summary || (row->summary->verdict == VERDICT_CORRUPT && !row_shows_costs(row)))
        return 0;
    const Scenario *sale = variant->scenario;
    /* The search leaves out the user's own faults, so only samples can meet a rare one. */
    if (!row->is_complete || row->summary->no_answer || has_fault_by_chance(sale))
        return VIRTUAL_GRID_RUNS;
    double buyers = (double)sale->buyers;
    double purchases = MIN(buyers * (double)sale->purchases, buyers + (double)sale->stock);
    return (int64_t)CLAMP(SAMPLED_PURCHASES / purchases, FIRST_GRID_RUNS, VIRTUAL_GRID_RUNS);
}

/* The row's verdict and replay may be the search's, so only a worse sale replaces them. */
static void update_row(Row *row, const Cell *cell, Report *report, const StudyOptions *options)
{
    Batch batch = batch_of(cell, 0, report);
    if (cell->wanted == 0) /* It stopped at a corrupt sale, and other cells may meet the fault. */
        batch.notes = NULL;
    g_autoptr(Summary) before = row->summary;
    Summary *summary = row->summary = batch_conclude(&batch).summary;
    if (before->verdict < VERDICT_AT_RISK || summary->verdict > before->verdict) {
        g_free(row->replay);
        row->replay = command_to_run(&cell->plan, summary->worst_seed, options, NULL);
        return;
    }
    if (summary->verdict < before->verdict || !before->no_answer)
        g_clear_pointer(&summary->no_answer, g_free);
    summary->verdict = before->verdict;
}

static void sample_after_search(Report *report, const GArray *variants, GArray *cells,
                                const StudyOptions *options, GError **error)
{
    for (guint i = 0; i < cells->len; i++)
        g_array_index(cells, Cell, i).wanted = runs_after_search(
            &g_array_index(variants, Variant, i), &g_array_index(report->rows, Row, i));
    sample(report, cells, options, error);
    for (guint i = 0; i < cells->len; i++) {
        Row *row = &g_array_index(report->rows, Row, i);
        if (row->summary)
            update_row(row, &g_array_index(cells, Cell, i), report, options);
    }
}

static Report *run_cells(GArray *variants, GArray *cells, int64_t runs, const StudyOptions *options,
                         GError **error)
{
    const Variant *first = &g_array_index(variants, Variant, 0);
    g_autoptr(Report) report = report_new(REPORT_COMPARE, options->engine, first->scenario->seed);
    int64_t can_run = 0;
    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = &g_array_index(cells, Cell, i);
        add_notes(report, &g_array_index(variants, Variant, i), cell);
        can_run += cell->tally != NULL;
    }
    if (!can_run) {
        error_set(error, EXIT_BAD_INPUT, "%s", g_array_index(cells, Cell, 0).skipped);
        draft_locate(first->draft, error);
        return NULL;
    }
    if (options->watcher.started)
        options->watcher.started(options->watcher.context, NULL, options->engine, runs * can_run);

    g_autoptr(GError) trouble = NULL;
    bool search_decides = first->calm && options->engine == ENGINE_VIRTUAL && !options->runs &&
                          !g_array_index(cells, Cell, 0).judge;
    list_each(Cell, cell, cells) {
        cell->may_grow = search_decides;
        cell->wanted = search_decides ? FIRST_GRID_RUNS : runs;
    }
    sample(report, cells, options, &trouble);
    for (guint i = 0; i < cells->len; i++)
        add_row(report, &g_array_index(variants, Variant, i), &g_array_index(cells, Cell, i),
                options);
    if (!trouble && grid_search(variants, report->rows, options, &trouble) && search_decides)
        sample_after_search(report, variants, cells, options, &trouble);
    report->cut_short = trouble ? g_strdup(trouble->message) : why_limited(report);
    report->exit_code = comparison_exit_code(report);
    return g_steal_pointer(&report);
}

static bool shapes_sale(const Scenario *scenario, const char *name)
{
    const Key *key = key_find(name, NULL);
    bool is_given =
        scenario_gives(scenario, name) || (g_str_equal(name, "faults") && scenario->fault_count);
    return key && is_given && !key->leaves_sale_alone && !g_str_equal(name, "expect");
}

/* The keys that every scenario gives alike. The rows show those that differ between them. */
static cJSON *keys_given(const GPtrArray *drafts, const cJSON *varied)
{
    cJSON *given = NULL;
    for (guint i = 0; i < drafts->len; i++) {
        g_autoptr(Scenario) scenario = draft_resolve(drafts->pdata[i], NULL);
        if (!scenario) /* it works only with a varied key */
            continue;
        g_autoptr(cJSON) values = scenario_to_json(scenario);
        given = given ? given : cJSON_Duplicate(values, true);
        for (cJSON *key = given->child, *next; key; key = next) {
            next = key->next;
            const cJSON *value = cJSON_GetObjectItem(values, key->string);
            if (!shapes_sale(scenario, key->string) || !cJSON_Compare(key, value, true) ||
                cJSON_GetObjectItem(varied, key->string))
                cJSON_Delete(cJSON_DetachItemViaPointer(given, key));
        }
    }
    return given;
}

Report *study_compare(const Comparison *comparison, const StudyOptions *options, GError **error)
{
    g_autoptr(GArray) variants = variants_new();
    if (comparison->is_grid
            ? !grid_add_variants(variants, comparison->drafts->pdata[0], options->engine, error)
            : !variants_add_varied(variants, comparison, error))
        return NULL;

    g_autoptr(GArray) cells = list_new(sizeof(Cell), cell_clear);
    g_array_set_size(cells, variants->len);
    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = &g_array_index(variants, Variant, i);
        /* One seed, so that every row gets the same work times. */
        if (!cJSON_GetObjectItem(variant->vary, "seed"))
            variant->scenario->seed = g_array_index(variants, Variant, 0).scenario->seed;
        if (!prepare(&g_array_index(cells, Cell, i), variant->scenario, comparison->is_judged,
                     options, error)) {
            draft_locate(variant->draft, error);
            return NULL;
        }
    }

    int64_t virtual_runs = comparison->is_grid ? VIRTUAL_GRID_RUNS : VIRTUAL_RUNS;
    int64_t runs = options->runs                    ? options->runs
                   : options->engine == ENGINE_REAL ? 1
                                                    : virtual_runs;
    Report *report = run_cells(variants, cells, runs, options, error);
    if (report) {
        report->is_grid = comparison->is_grid;
        report->given =
            keys_given(comparison->drafts,
                       comparison->is_grid ? NULL : g_array_index(report->rows, Row, 0).vary);
    }
    return report;
}
