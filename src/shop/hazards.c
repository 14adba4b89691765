/* `compare --shop`: a row for each hazard. */
#include "shop/study.h"

#include "shop/evidence.h"
#include "shop/report.h"
#include "shop/scenario.h"
#include "shop/series.h"
#include "study/compare.h"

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

/* A repeat shows only if stock is left over, and the other rows are about the last item. */
static bool leave_out_resends(Draft *draft, const Scenario *calm, GError **error)
{
    return calm->client_timeout == FOREVER || draft_set(draft, "client_timeout", "none", error);
}

/* It strikes the hold that takes the last item: only there does a check before a decrement fail. */
static bool add_hazard(const HazardTable *table, Draft *draft, FaultKind kind, GError **error)
{
    const Scenario *calm = table->calm;
    const ShopProfile *profile = &table->shop->profile;
    if (kind == FAULT_REPEAT)
        return add_repeats(draft, calm, error);
    /* Which hold that is can be known only if all buyers want as much of the same product. */
    int64_t units = CLAMP(calm->stock, calm->quantity.least, calm->quantity.most);
    bool is_mixed = calm->quantity.least < calm->quantity.most;
    if ((calm->products > 1 && !draft_set(draft, "products", "1", error)) ||
        (is_mixed && !draft_set(draft, "quantity", integer_text(units).text, error)) ||
        !leave_out_resends(draft, calm, error))
        return false;
    if (calm->products > 1 || is_mixed)
        note_add(table->report->notes, "Under a fault, each buyer wants %s of the same product.",
                 counted(units, "unit").text);
    int64_t last =
        CLAMP(MIN(calm->stock / units, calm->buyers * calm->purchases - 1), 1, INT32_MAX);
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
        report->shop = shop_describe(table->shop->file, g_steal_pointer(&worst.figures));
    if (row->summary->verdict >
        (report->story ? report->story->outcome.verdict : VERDICT_INCONCLUSIVE)) {
        story_free(report->story);
        report->story = g_steal_pointer(&worst.story);
    }
    return true;
}

static bool run_without_hazard(HazardTable *table, GError **error)
{
    if (table->calm->client_timeout != FOREVER)
        note_add(table->report->notes, "The client_timeout applies only under the repeat hazard.");
    g_autoptr(Draft) draft = draft_copy(table->draft);
    g_autoptr(Scenario) scenario =
        leave_out_resends(draft, table->calm, error) ? draft_resolve(draft, error) : NULL;
    return scenario && run_row(table, "none", scenario, error);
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
    row->skipped = g_strdup(row->is_unreached ? "the comparison stopped early before it ran" : why);
}

/* A small sale, unless the user has said otherwise. */
static Scenario *resolve_calm(Draft *draft, GError **error)
{
    g_autoptr(Scenario) asked = draft_resolve(draft, error);
    if (!asked)
        return NULL;
    /* Only with a unit left over does a shop oversell that checks for one and takes several. */
    int64_t units = asked->quantity.most, stock = units > 1 ? 5 * units + 1 : 10;
    if (scenario_gives(asked, "stock"))
        stock = asked->stock;
    else if (!draft_set(draft, "stock", integer_text(stock).text, error))
        return NULL;
    Label buyers = integer_text(CLAMP(stock * asked->products + 10, 20, 1000));
    return scenario_gives(asked, "buyers") || draft_set(draft, "buyers", buyers.text, error)
               ? draft_resolve(draft, error)
               : NULL;
}

Report *study_shop_hazards(const ShopOptions *given, const Draft *original, bool is_judged,
                           const StudyOptions *options, GError **error)
{
    g_autoptr(Draft) draft = draft_copy(original);
    g_autoptr(Scenario) calm = resolve_calm(draft, error);
    if (!calm || !shop_check_scenario(calm, given->file, error))
        return NULL;
    g_autoptr(Report) report = report_new(REPORT_COMPARE, ENGINE_REAL, calm->seed);
    g_autoptr(Shop) shop = shop_open(given, report->notes, error);
    HazardTable table = {shop, draft, calm, is_judged, options, .report = report};
    if (!shop || !run_without_hazard(&table, error))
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
    shop_note_unused_keys(calm, report->notes);
    shop_note_untested(calm, report->notes);
    report->is_grid = true;
    report->given = cJSON_CreateObject();
    cJSON_AddNumberToObject(report->given, "stock", (double)calm->stock);
    cJSON_AddNumberToObject(report->given, "buyers", (double)calm->buyers);
    report->exit_code = comparison_exit_code(report);
    return g_steal_pointer(&report);
}
