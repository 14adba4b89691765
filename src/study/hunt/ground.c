#include "study/hunt/ground.h"

#include "result/expectation.h"
#include "result/list.h"
#include "scenario/fault_text.h"

#include <string.h>

enum { HAZARD_SLOW = FAULT_KIND_COUNT, HAZARD_ALL, HAZARD_NONE, HAZARD_NAME_COUNT };

void ground_clear(Ground *ground)
{
    judge_free(ground->judge);
    list_free(ground->faults);
}

static bool read_hazards(const char *list, bool *wanted, GError **error)
{
    const char *names[HAZARD_NAME_COUNT + 1] = {
        [HAZARD_SLOW] = "slow", [HAZARD_ALL] = "all", [HAZARD_NONE] = "none"};
    memcpy(names, fault_kind_names, FAULT_KIND_COUNT * sizeof *names);
    g_auto(GStrv) words = g_strsplit_set(list ? list : "all", ",; ", -1);
    bool has_any = false;
    for (char **word = words; *word; word++) {
        int hazard = 0;
        if (!**word)
            continue;
        if (!value_choice(*word, names, "a hazard", &hazard, error)) {
            g_prefix_error(error, "--hazards: ");
            return false;
        }
        has_any = wanted[hazard] = true;
    }
    return has_any || bad_input(error, "--hazards: it names none; write it like slow,pause,crash");
}

/* Adds the kind at each place where it can strike. If there is none, says why. */
static bool add_fault_kind(Ground *ground, FaultKind kind, GError **why)
{
    guint before = ground->faults->len;
    for (Failpoint place = 0; place < FAILPOINT_COUNT; place++) {
        bool lasts = fault_takes(kind, "for") || fault_takes(kind, "by");
        Fault fault = {kind, place, .hold = 1, .length = lasts, .times = 1, .nodes = 1};
        Scenario struck = ground->plan.scenario;
        struck.faults = &fault;
        struck.fault_count = 1;
        Plan plan;
        if (fault_takes(kind, "at") == (place != AT_GRANT) &&
            plan_make(&plan, &struck, ENGINE_VIRTUAL, *why ? NULL : why))
            g_array_append_val(ground->faults, fault);
    }
    return ground->faults->len > before;
}

static bool choose_hazards(Ground *ground, const char *list, Report *report, GError **error)
{
    bool wanted[HAZARD_NAME_COUNT] = {0};
    if (!read_hazards(list, wanted, error))
        return false;
    GPtrArray *tried = report->hunt->hazards;
    ground->may_slow = wanted[HAZARD_SLOW] || wanted[HAZARD_ALL];
    if (ground->may_slow)
        g_ptr_array_add(tried, g_strdup("slow"));
    ground->faults = list_new(sizeof(Fault), NULL);
    g_autofree char *refusal = NULL;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        g_autoptr(GError) why = NULL;
        bool is_implied = wanted[HAZARD_ALL] && kind != FAULT_FORGOTTEN_RELEASE;
        if ((wanted[kind] || is_implied) && add_fault_kind(ground, kind, &why)) {
            g_ptr_array_add(tried, g_strdup(fault_kind_names[kind]));
        } else if (wanted[kind]) {
            g_ptr_array_add(report->notes, g_strdup_printf("Not tried: %s.", why->message));
            refusal = refusal ? refusal : g_strdup(why->message);
        }
    }
    return tried->len || !refusal || bad_input(error, "--hazards: %s", refusal);
}

/* "orders=20" is true of a stock of 20 alone, so a smaller sale would fail it for no reason. */
static bool read_expect(Ground *ground, const cJSON *expect, GError **error)
{
    ground->judge = judge_new(expect, error);
    for (const cJSON *entry = expect->child; ground->judge && entry; entry = entry->next) {
        Expectation expectation;
        expectation_read(entry, &expectation, NULL);
        if (expectation.subject == OF_SHARE || expectation.subject == OF_MEAN)
            return bad_input(error,
                             "--expect: %s is about many sales, and hunt seeks one; use `run "
                             "--runs N` for it, or expect a total, like 'oversold=0'",
                             entry->string);
        ground->keeps_size |= expectation.subject == OF_EACH_SALE &&
                              (expectation.min > 0 || expectation.measure == TOTAL_FINAL_STOCK);
    }
    return ground->judge != NULL;
}

bool ground_survey(Ground *ground, const Scenario *scenario, const HuntRequest *request,
                   Report *report, GError **error)
{
    Scenario calm = *scenario;
    calm.fault_count = 0;
    ground->may_stagger = !scenario_gives(scenario, "arrival");
    if (!request->is_judged)
        calm.expect = NULL;
    if (scenario->fault_count)
        g_ptr_array_add(report->notes, g_strdup("The scenario's own faults were set aside, since "
                                                "hunt chooses the faults; see --hazards."));
    if (scenario->expect && !request->is_judged)
        g_ptr_array_add(report->notes, g_strdup("The scenario's own expect was set aside; give "
                                                "--expect to seek a sale that fails one."));
    return plan_make(&ground->plan, &calm, ENGINE_VIRTUAL, error) &&
           (!calm.expect || read_expect(ground, calm.expect, error)) &&
           choose_hazards(ground, request->hazards, report, error);
}
