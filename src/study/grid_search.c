/* Each cell of the table is a search with one fault. Its sampled sales only say what to beat. */
#include "scenario/value.h"
#include "study/commands.h"
#include "study/grid.h"
#include "study/hunt/search.h"
#include "study/hunt/shrink.h"
#include "study/workers.h"

/*
 * The first is far more than any lock that we know needs. The second ends the table of a sale with
 * carts, repeats and returns at once. They are counts, so that a seed gives one table.
 */
enum { MOST_SCHEDULES = 2000000, MOST_SCHEDULES_IF_NOT_PLAIN = 200000 };

typedef struct {
    const Variant *variant;
    Row *row;
    Scenario *calm; /* the cell's scenario, without the hazard that its samples have */
    cJSON *expect;  /* what of its `expect` a search can test; or NULL */
    cJSON *find;    /* the scenario of the sale to replay; or NULL */
    GError *error;
} CellSearch;

typedef struct {
    GArray *cells;
    atomic_uint next;
    Progress progress;
} TableSearch;

static cJSON *searchable_part(const cJSON *expect)
{
    g_autoptr(cJSON) part = cJSON_CreateObject();
    for (const cJSON *entry = expect ? expect->child : NULL; entry; entry = entry->next)
        if (expectation_is_searchable(entry))
            cJSON_AddItemToObject(part, entry->string, cJSON_Duplicate(entry, true));
    return part->child ? g_steal_pointer(&part) : NULL;
}

/* ---- One cell, on any thread ---- */

static bool open_space(SearchSpace *space, CellSearch *cell, const cJSON *expect)
{
    /* A hazard must strike whatever crowd was asked for, so the search brings its own. */
    Scenario small = *cell->calm;
    small.buyers = MAX(small.buyers, DIGEST_BUYERS);
    /* The table has many cells, so each gets only the deals in which buyers meet most. */
    small.products = MIN(small.products, 2);
    small.cart.least = small.cart.most = MIN(small.cart.most, small.products);
    small.quantity.least = small.quantity.most;
    small.unpaid = small.unpaid > 0;
    small.stock = DIGEST_BUYERS * small.quantity.most * small.segments;
    Plan plan;
    Hazards hazards;
    if (!plan_make(&plan, &small, ENGINE_VIRTUAL, &cell->error) ||
        !hazards_read(cell->row->scenario, &hazards, &cell->error))
        return false;
    /* Most faults matter to a renewal only if the work is long enough to need one. */
    hazards.slow |= plan.renew && cell->variant->scenario->fault_count > cell->calm->fault_count &&
                    !hazards.faults[FAULT_SLOWDOWN];
    if (!space_init(space, &small, expect, hazards, 1, &cell->error))
        return false;
    space_hit_one_node(space);
    cell->row->buyers_searched = space->bounds.buyers;
    return true;
}

/* The checks that a sale of the search fails replace those that the samples passed. */
static void fail_checks(Row *row, const Runner *runner)
{
    g_autoptr(GArray) checks = runner_checks(runner);
    list_each(const Check, check, checks) {
        for (guint j = 0; j < row->checks->len && !check->passed; j++) {
            Check *ours = &g_array_index(row->checks, Check, j);
            if (!ours->passed || !g_str_equal(ours->expected, check->expected))
                continue;
            g_free(ours->found);
            ours->found = g_strdup_printf("%s, in a schedule of the search", check->found);
            ours->passed = false;
        }
    }
}

static void keep_find(CellSearch *cell, const SearchSpace *space, const Search *search)
{
    g_auto(Runner) runner = runner_open(space);
    Case sale;
    Summary *summary = cell->row->summary;
    /* If the cell has a replay with this verdict already, a smaller one is worth less work. */
    ShrinkEffort effort =
        search->verdict > summary->verdict || space->judge ? SHRINK_FULLY : SHRINK_BRIEFLY;
    bool is_sturdy = shrink_schedule(&runner, &search->transcript, search->verdict, effort, &sale);
    if (!runner_must_fail(&runner, &sale, &cell->error))
        return;
    if (space->judge)
        fail_checks(cell->row, &runner);
    Verdict verdict = runner.outcome.verdict;
    if (verdict < summary->verdict || (verdict == summary->verdict && !is_sturdy && !space->judge))
        return;
    summary->verdict = verdict;
    if (verdict >= VERDICT_AT_RISK) /* The search has shown what the samples did not. */
        g_clear_pointer(&summary->no_answer, g_free);
    cJSON_Delete(cell->find);
    cell->find = scenario_to_json(&runner.plan.scenario);
}

/* Returns whether it found a sale. */
static bool search_once(CellSearch *cell, const SearchSpace *space)
{
    SearchLimits limits = {.most_schedules =
                               space->is_plain ? MOST_SCHEDULES : MOST_SCHEDULES_IF_NOT_PLAIN,
                           .deadline = FOREVER};
    g_auto(Search) search = {0};
    search_run(space, &limits, &search, &cell->error);
    cell->row->schedules_tried += search.tried;
    cell->row->is_complete &= search.found ? !search.may_keep_time : search_is_complete(&search);
    if (search.found)
        keep_find(cell, space, &search);
    return search.found && !cell->error;
}

static void search_cell(CellSearch *cell)
{
    Row *row = cell->row;
    row->is_complete = true;
    g_auto(SearchSpace) space = {0};
    bool goes_on = open_space(&space, cell, NULL);
    /* The samples' own verdict is sought too, for a replay that is small and needs no luck. */
    const Summary *summary = row->summary;
    for (Verdict sought = summary->verdict; goes_on && sought < VERDICT_COUNT;
         sought = summary->verdict + 1) {
        space.least_verdict = MAX(sought, VERDICT_AT_RISK);
        goes_on = search_once(cell, &space);
    }
    g_auto(SearchSpace) judged = {0};
    if (cell->expect && !cell->error && open_space(&judged, cell, cell->expect))
        search_once(cell, &judged);
    row->is_complete &= !cell->error;
}

static void search_cells(void *context)
{
    TableSearch *table = context;
    for (guint i; (i = table->next++) < table->cells->len; table->progress.done++)
        search_cell(&g_array_index(table->cells, CellSearch, i));
}

/* ---- The table ---- */

static bool set_from(Draft *draft, const cJSON *scenario, const char *key, GError **error)
{
    const cJSON *value = cJSON_GetObjectItem(scenario, key);
    if (!value)
        return true;
    g_autofree char *text =
        cJSON_IsString(value) ? g_strdup(value->valuestring) : cJSON_PrintUnformatted(value);
    return draft_set(draft, key, text, error);
}

static bool set_faults(Draft *draft, const CellSearch *cell, GError **error)
{
    draft_forget_faults(draft);
    if (cell->calm->fault_count && !draft_set(draft, "faults", "none", error))
        return false;
    const cJSON *faults = cJSON_GetObjectItem(cell->find, "faults");
    for (const cJSON *fault = faults ? faults->child : NULL; fault; fault = fault->next) {
        g_autoptr(GString) text = g_string_new(NULL);
        value_append_plain(text, fault);
        if (!draft_add_fault(draft, text->str, error))
            return false;
    }
    return true;
}

/* The cell's own options, with the find's keys over them. */
static bool write_replay(const CellSearch *cell, const StudyOptions *options, GError **error)
{
    static const char *const found_keys[] = {
        "stock", "buyers",   "purchases",  "products", "segments", "hosts", "resends",
        "cart",  "quantity", "popularity", "unpaid",   "arrival",  "work",  "schedule"};
    g_autoptr(Draft) draft = draft_copy(cell->variant->calm);
    if (!set_faults(draft, cell, error))
        return false;
    g_autoptr(cJSON) given = scenario_to_json(cell->calm);
    for (size_t i = 0; i < G_N_ELEMENTS(found_keys); i++) {
        const char *key = found_keys[i];
        bool is_as_given = cJSON_Compare(cJSON_GetObjectItem(given, key),
                                         cJSON_GetObjectItem(cell->find, key), true);
        if (!is_as_given && !set_from(draft, cell->find, key, error))
            return false;
    }
    g_autoptr(Scenario) scenario = draft_resolve(draft, error);
    Plan plan;
    if (!scenario || !plan_make(&plan, scenario, ENGINE_VIRTUAL, error))
        return false;
    int64_t seed = (int64_t)cJSON_GetNumberValue(cJSON_GetObjectItem(cell->find, "seed"));
    g_free(cell->row->replay);
    cell->row->replay = command_to_run(&plan, seed, options, NULL);
    return true;
}

static void cell_clear(void *item)
{
    CellSearch *cell = item;
    scenario_free(cell->calm);
    cJSON_Delete(cell->expect);
    cJSON_Delete(cell->find);
    g_clear_error(&cell->error);
}

bool grid_search(const GArray *variants, GArray *rows, const StudyOptions *options, GError **error)
{
    g_autoptr(GArray) cells = list_new(sizeof(CellSearch), cell_clear);
    /* Backwards, because the last locks take longest, and no core should wait for one of them. */
    for (guint i = rows->len; i-- > 0;) {
        CellSearch cell = {&g_array_index(variants, Variant, i),
                           .row = &g_array_index(rows, Row, i)};
        if (!cell.row->is_searched)
            continue;
        cell.calm = draft_resolve(cell.variant->calm, error);
        if (!cell.calm)
            return false;
        cell.calm->seed = cell.variant->scenario->seed;
        cell.expect = cell.row->checks ? searchable_part(cell.calm->expect) : NULL;
        g_array_append_val(cells, cell);
    }
    if (cells->len == 0)
        return true;
    TableSearch table = {.cells = cells, .progress = {0, cells->len}};
    if (!workers_run(MAX(options->jobs, 1), search_cells, &table, &table.progress,
                     &options->watcher, error))
        return false;

    GError *trouble = NULL;
    list_each(CellSearch, cell, cells) {
        if (cell->find)
            write_replay(cell, options, cell->error ? NULL : &cell->error);
        trouble = trouble ? trouble : cell->error;
    }
    return !trouble || no_answer(error, "%s", trouble->message);
}
