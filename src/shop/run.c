#include "shop/study.h"

#include "shop/faults.h"
#include "shop/series.h"
#include "study/compare.h"

/* ---- Notes ---- */

static void note_answers(const cJSON *figures, GPtrArray *notes)
{
    const cJSON *answers = cJSON_GetObjectItem(figures, "answers");
    const cJSON *latency = cJSON_GetObjectItem(figures, "latency_ms");
    GString *note = g_string_new("Answers:");
    for (const cJSON *item = answers->child; item; item = item->next)
        g_string_append_printf(note, " %s x %s%c", count_text((int64_t)item->valuedouble).text,
                               item->string, item->next ? ',' : '.');
    for (const cJSON *item = latency->child; item; item = item->next)
        g_string_append_printf(
            note, "%s %s %s%c", item == latency->child ? " Latency:" : "", item->string,
            duration_words((Micros)(item->valuedouble * MILLISECOND)).text, item->next ? ',' : '.');
    g_ptr_array_add(notes, g_string_free(note, FALSE));
}

static bool rests_on_unknown(const Summary *summary)
{
    return summary->verdict == VERDICT_SAFE && summary->spreads[TOTAL_UNKNOWN_ORDERS].max > 0;
}

static void note_limits(const Shop *shop, bool has_failover, bool has_unknown)
{
    const ShopFile *file = shop->file;
    const char *notes[] = {
        has_unknown && !query_is_given(&file->orders)
            ? "Unknown orders can hide a lost update. Give \"orders\" in the shop file to settle "
              "them."
            : NULL,
        file->start && file->instances == 1
            ? "With one instance, a lock inside the process looks as good as a shared one."
            : NULL,
        !shop->redis ? "Only the orders and the stock were checked. With --redis URL, the locks "
                       "are watched too."
                     : NULL,
        has_failover && (file->stock.redis_key || shop->profile.keeps_more_in_redis)
            ? "The failover lost the lock alone. If the stock is in that Redis too, a real one can "
              "also lose its last changes."
            : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i])
            g_ptr_array_add(shop->notes, g_strdup(notes[i]));
}

/* It takes the figures, which may be NULL. */
static cJSON *describe(const ShopFile *file, cJSON *figures)
{
    cJSON *shop = figures ? figures : cJSON_CreateObject();
    cJSON_AddStringToObject(shop, "file", file->path);
    cJSON_AddNumberToObject(shop, "instances", file->instances);
    cJSON_AddBoolToObject(shop, "guarded", file->is_guarded);
    return shop;
}

/* ---- run ---- */

Report *study_shop_run(const ShopOptions *given, const Scenario *scenario,
                       const StudyOptions *options, GError **error)
{
    g_autoptr(Report) report = report_new(REPORT_RUN, ENGINE_REAL, scenario->seed);
    g_autoptr(Shop) shop =
        series_check(scenario, given->file, error) ? shop_open(given, report->notes, error) : NULL;
    Series series = {0};
    if (!shop || !series_run(shop, scenario, true, options, &series, error))
        return NULL;

    g_autoptr(Summary) summary = series.found.summary;
    g_auto(ShopSale) worst = series.worst;
    g_autofree char *replay = series.replay;
    Label more = label_printf("--runs %s", integer_text(options->runs).text);
    report->scenario = series_scenario_to_json(scenario);
    report->repeat =
        series_command(scenario, scenario->seed, options, options->runs > 1 ? more.text : NULL);
    report->checks = series.found.checks;
    report->cut_short = g_steal_pointer(&worst.cut_short);
    report->no_answer = report->cut_short ? NULL : g_strdup(summary->no_answer);
    report->exit_code =
        report->cut_short ? cut_short_exit_code(summary) : judge_exit_code(report->checks, summary);
    note_answers(worst.figures, report->notes);
    note_limits(shop, scenario_has_fault(scenario, FAULT_FAILOVER), rests_on_unknown(summary));
    series_note_unused_keys(scenario, report->notes);
    report->shop = describe(given->file, g_steal_pointer(&worst.figures));
    if (options->runs > 1) {
        report->replay = g_steal_pointer(&replay);
        report->summary = g_steal_pointer(&summary);
    } else {
        report->story = g_steal_pointer(&worst.story);
        report->story->outcome.verdict = summary->verdict;
    }
    return g_steal_pointer(&report);
}

/* ---- compare ---- */

static const FaultKind hazards[] = {FAULT_LATE_REPLY, FAULT_LOST_REPLY, FAULT_PAUSE,
                                    FAULT_CRASH,      FAULT_PARTITION,  FAULT_EVICT,
                                    FAULT_FAILOVER,   FAULT_REPEAT};

typedef struct {
    Shop *shop;
    const Draft *draft;
    const Scenario *calm; /* the sale with no hazard */
    bool is_judged;
    const StudyOptions *options;
    Report *report;
    bool takes_orders, has_unknown;
} HazardTable;

/* NULL if the hazard applies. */
static const char *why_skipped(const HazardTable *table, FaultKind kind)
{
    const Shop *shop = table->shop;
    if (!table->takes_orders)
        return "the sale with no hazard gave no answer";
    if (kind == FAULT_REPEAT)
        return NULL;
    if (!shop->file->start)
        return "it needs \"start\" in the shop file";
    return !shop->profile.family && shop_fault_needs_lock(kind) ? "the shop takes no Redis lock"
                                                                : NULL;
}

/* Everyone clicks twice, and stock is left over, so that each repeat can become an order. */
static bool add_repeats(Draft *draft, const Scenario *calm, GError **error)
{
    int64_t each = calm->purchases * calm->quantity.most;
    int64_t buyers = CLAMP(calm->stock / (2 * each), 1, calm->buyers);
    return draft_set(draft, "buyers", integer_text(buyers).text, error) &&
           draft_set(draft, "stock", integer_text(MAX(calm->stock, 2 * each)).text, error) &&
           draft_add_fault(draft, "kind=repeat,chance=100%", error);
}

/* It strikes the hold that takes the last item: only there does a check before a decrement fail. */
static bool add_hazard(const HazardTable *table, Draft *draft, FaultKind kind, GError **error)
{
    const Scenario *calm = table->calm;
    const ShopProfile *profile = &table->shop->profile;
    if (kind == FAULT_REPEAT)
        return add_repeats(draft, calm, error);
    int64_t last = CLAMP(MIN(calm->stock / calm->quantity.most, calm->buyers * calm->purchases - 1),
                         1, INT32_MAX);
    Label longest = duration_text(MIN(2 * profile->lease + SECOND, LONGEST_DURATION));
    bool has_length = kind == FAULT_LATE_REPLY || kind == FAULT_PAUSE || kind == FAULT_PARTITION;
    g_autofree char *fault = g_strdup_printf("kind=%s,hold=%s%s%s", fault_kind_names[kind],
                                             integer_text(profile->family ? last : 1).text,
                                             !has_length                ? ""
                                             : kind == FAULT_LATE_REPLY ? ",by="
                                                                        : ",for=",
                                             has_length ? longest.text : "");
    return draft_add_fault(draft, fault, error);
}

static Row *add_row(Report *report, const char *hazard)
{
    Row row = {.scenario = g_strdup(hazard), .vary = cJSON_CreateObject()};
    cJSON_AddStringToObject(row.vary, "lock", "shop");
    g_array_append_val(report->rows, row);
    return &g_array_index(report->rows, Row, report->rows->len - 1);
}

/* The report keeps the whole story of the first of the worst sales. */
static bool run_row(HazardTable *table, const char *hazard, const Scenario *scenario,
                    GError **error)
{
    Report *report = table->report;
    Series series = {0};
    if (!series_run(table->shop, scenario, table->is_judged, table->options, &series, error))
        return false;
    g_auto(ShopSale) worst = series.worst;
    Row *row = add_row(report, hazard);
    row->summary = series.found.summary;
    row->checks = series.found.checks;
    row->replay = series.replay;
    table->has_unknown |= rests_on_unknown(row->summary);
    row->cause = g_strdup(worst.story->cause);
    report->cut_short = g_steal_pointer(&worst.cut_short);
    if (!report->shop)
        report->shop = describe(table->shop->file, g_steal_pointer(&worst.figures));
    if (row->summary->verdict >
        (report->story ? report->story->outcome.verdict : VERDICT_INCONCLUSIVE)) {
        story_free(report->story);
        report->story = g_steal_pointer(&worst.story);
    }
    return true;
}

static void run_hazard(HazardTable *table, FaultKind kind)
{
    Report *report = table->report;
    const char *name = fault_kind_names[kind], *why = why_skipped(table, kind);
    if (!report->cut_short && !why) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Draft) draft = draft_copy(table->draft);
        g_autoptr(Scenario) scenario =
            add_hazard(table, draft, kind, &error) ? draft_resolve(draft, &error) : NULL;
        if (scenario && run_row(table, name, scenario, &error))
            return;
        report->cut_short = g_strdup(error->message);
    }
    Row *row = add_row(report, name);
    row->is_unreached = report->cut_short != NULL;
    row->skipped = g_strdup(row->is_unreached ? "the comparison was cut short before it ran" : why);
}

/* A small sale, unless the user has said otherwise. */
static Scenario *resolve_calm(Draft *draft, GError **error)
{
    g_autoptr(Scenario) asked = draft_resolve(draft, error);
    if (!asked || (!scenario_gives(asked, "stock") && !draft_set(draft, "stock", "10", error)))
        return NULL;
    int64_t stock =
        scenario_gives(asked, "stock") ? asked->stock * asked->products : 10 * asked->products;
    Label buyers = integer_text(CLAMP(stock + 10, 20, 1000));
    return scenario_gives(asked, "buyers") || draft_set(draft, "buyers", buyers.text, error)
               ? draft_resolve(draft, error)
               : NULL;
}

Report *study_shop_hazards(const ShopOptions *given, const Draft *original, bool is_judged,
                           const StudyOptions *options, GError **error)
{
    g_autoptr(Draft) draft = draft_copy(original);
    g_autoptr(Scenario) calm = resolve_calm(draft, error);
    if (!calm || !series_check(calm, given->file, error))
        return NULL;
    g_autoptr(Report) report = report_new(REPORT_COMPARE, ENGINE_REAL, calm->seed);
    g_autoptr(Shop) shop = shop_open(given, report->notes, error);
    HazardTable table = {shop, draft, calm, is_judged, options, .report = report};
    if (!shop || !run_row(&table, "none", calm, error))
        return NULL;

    table.takes_orders = shop->profile.confirms_orders;
    size_t count = G_N_ELEMENTS(hazards) - !request_uses(given->file->buy, SLOT_REQUEST);
    for (size_t i = 0; i < count; i++) {
        if (options->watcher.progressed && options->runs <= 1)
            options->watcher.progressed(options->watcher.context, (int64_t)i + 1,
                                        (int64_t)count + 1);
        run_hazard(&table, hazards[i]);
    }
    note_limits(shop, given->file->start && shop->profile.family, table.has_unknown);
    series_note_unused_keys(calm, report->notes);
    report->is_grid = true;
    report->given = cJSON_CreateObject();
    cJSON_AddNumberToObject(report->given, "stock", (double)calm->stock);
    cJSON_AddNumberToObject(report->given, "buyers", (double)calm->buyers);
    report->exit_code = comparison_exit_code(report);
    return g_steal_pointer(&report);
}
