#include "sales.h"

#include "scenario/draft.h"
#include "support.h"

Shop *shop_try(Polls polls, const char *keys)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = draft_load(NULL, &error);
    g_auto(GStrv) words = g_strsplit(keys, " ", -1);
    for (char **word = words; *word && !error; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        if (!pair[0])
            continue;
        if (g_str_equal(pair[0], "fault"))
            draft_add_fault(draft, pair[1], &error);
        else
            draft_set(draft, pair[0], pair[1], &error);
    }
    g_autoptr(Scenario) scenario = error ? NULL : draft_resolve(draft, &error);
    if (error)
        fail_msg("%s: %s", keys, error->message);

    Plan plan;
    if (!plan_make(&plan, scenario, ENGINE_VIRTUAL, NULL))
        return NULL;
    plan.checker.wants_story = true;
    Shop *shop = g_new(Shop, 1);
    *shop =
        (Shop){g_steal_pointer(&scenario), plan, virtual_world_new(&plan.needs, polls), sale_new()};
    return shop;
}

Shop *shop_open(Polls polls, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *keys = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Shop *shop = shop_try(polls, keys);
    if (!shop)
        fail_msg("%s cannot work", keys);
    return shop;
}

void shop_close(Shop *shop)
{
    sale_free(shop->sale);
    world_free(shop->world);
    scenario_free(shop->scenario);
    g_free(shop);
}

Outcome shop_sell(Shop *shop, int64_t seed)
{
    g_autoptr(GError) error = NULL;
    Outcome outcome = sale_run(shop->sale, &shop->plan, shop->world, seed, NULL, &error);
    if (error)
        fail_msg("%s --seed %d: %s", shop->scenario->arguments, (int)seed, error->message);
    return outcome;
}

int fewer_if_sanitized(int count)
{
    return is_sanitized() ? MAX(count / 50, 1) : count;
}
