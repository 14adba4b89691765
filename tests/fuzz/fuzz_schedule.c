/* A schedule, which is read as its virtual sale runs. The first byte picks the lock and the fault.
 */
#include "support.h"

#include "sale/sale.h"
#include "world/virtual/virtual.h"

static Scenario *scenario_with(uint8_t choice, const char *schedule, GError **error)
{
    static const char *const locks[] = {"set-del", "watchdog", "queue", "redlock"};
    const char *const keys[][2] = {{"lock", locks[choice % G_N_ELEMENTS(locks)]},
                                   {"stock", "2"},
                                   {"buyers", "3"},
                                   {"work", "1500ms"},
                                   {"limit", "1m"},
                                   {"schedule", schedule}};
    g_autoptr(Draft) draft = draft_load(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!draft_set(draft, keys[i][0], keys[i][1], error))
            return NULL;
    if (choice & 4 && !draft_add_fault(draft, "kind=pause,hold=1,for=2s", error))
        return NULL;
    return draft_resolve(draft, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autoptr(GError) error = NULL;
    g_autofree char *schedule = g_strndup((const char *)data + 1, size - 1);
    g_autoptr(Scenario) scenario = scenario_with(*data, schedule, &error);
    Plan plan;
    if (!check_answer(scenario && plan_make(&plan, scenario, ENGINE_VIRTUAL, &error), &error))
        return 0;
    g_autoptr(World) world = virtual_world_new(&plan.needs, POLLS_PARKED);
    g_autoptr(Sale) sale = sale_new();
    Outcome outcome = sale_run(sale, &plan, world, 1, NULL, &error);
    g_assert(!error || outcome.verdict != VERDICT_SAFE);
    return 0;
}
