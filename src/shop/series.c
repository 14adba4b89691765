#include "shop/series.h"

#include "shop/faults.h"
#include "study/commands.h"

/* How long a race that no fault can force is looked for; and how long, if the sales are slow. */
#define USUAL_RACING (3 * SECOND)
#define LONGEST_RACING (30 * SECOND)

enum { FEWEST_RACES = 10, MOST_RACES = 100 };

char *series_command(const char *arguments, int64_t seed, const StudyOptions *options,
                     const char *more)
{
    Label seeded = label_printf("--seed %s", integer_text(seed).text);
    return command_join("run",
                        (const char *[]){options->arguments, arguments, seeded.text, more, NULL});
}

/* A fault can be aimed only at a lock that is known, so a few buyers go first to show it. */
static bool warm_up(Shop *shop, const Scenario *scenario, GError **error)
{
    Scenario small = *scenario;
    small.buyers = MIN(scenario->buyers, 2 * (int64_t)shop->file->instances);
    small.purchases = 1;
    small.fault_count = small.arrivals.count = 0;
    small.arrivals_per_second = 0;
    g_auto(ShopSale) sale = {0};
    return shop_sell(shop, &small, 0, &sale, error) &&
           (!sale.cut_short || no_answer(error, "%s", sale.cut_short));
}

static bool aims_at_holds(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (scenario->faults[i].kind != FAULT_REPEAT)
            return true;
    return false;
}

/* A fault that came too late for its hold is tried again, and sooner. */
static bool sell_until_struck(Shop *shop, const Scenario *scenario, ShopSale *sale, GError **error)
{
    if (!shop->profile.is_known && aims_at_holds(scenario) && !warm_up(shop, scenario, error))
        return false;
    for (int tries = 0;; tries++) {
        if (!shop_sell(shop, scenario, tries, sale, error))
            return false;
        if (!sale->has_missed || sale->story->outcome.verdict != VERDICT_SAFE ||
            tries == MOST_TRIES - 1)
            return true;
        shop_sale_clear(sale);
    }
}

static bool has_raced_enough(int sales, Micros time)
{
    return sales == MOST_RACES || time > (sales < FEWEST_RACES ? LONGEST_RACING : USUAL_RACING);
}

/* A race that no fault can force shows only by chance, so a safe sale is repeated. */
static bool sell_until_raced(Shop *shop, const Scenario *scenario, ShopSale *sale, GError **error)
{
    if (aims_at_holds(scenario) || (scenario->buyers == 1 && !scenario->fault_count))
        return sell_until_struck(shop, scenario, sale, error);
    if (!service_start(shop->service, error)) {
        g_prefix_error(error, "%s: ", shop->file->path);
        return false;
    }
    Micros began = g_get_monotonic_time();
    for (int sales = 1; sell_until_struck(shop, scenario, sale, error); sales++) {
        bool is_safe = sale->story->outcome.verdict == VERDICT_SAFE && !sale->untested;
        if (is_safe && !shop->profile.family &&
            !has_raced_enough(sales, g_get_monotonic_time() - began)) {
            shop_sale_clear(sale);
            continue;
        }
        if (sales > 1)
            note_add(shop->notes,
                     "No Redis lock was seen, so a race shows only by chance. The sale%s was run "
                     "%d times, and %s.",
                     scenario->fault_count ? " with repeats" : "", sales,
                     is_safe ? "was always safe" : "the last is shown");
        return true;
    }
    return false;
}

static bool is_worse(const ShopSale *sale, const ShopSale *than)
{
    return !than->story || sale->story->outcome.verdict > than->story->outcome.verdict;
}

bool series_run(Shop *shop, const Scenario *scenario, bool is_judged, const StudyOptions *options,
                Series *series, GError **error)
{
    Plan plan = {.scenario = *scenario};
    g_autoptr(Judge) judge = is_judged ? judge_new(scenario->expect, NULL) : NULL;
    g_autoptr(Tally) tally = tally_new();
    Batch batch = {&plan, scenario->seed, MAX(options->runs, 1), tally, judge, shop->notes};
    g_autofree char *untested = NULL, *unlucky = NULL, *cut_short = NULL;
    bool is_any_tested = false;
    for (int64_t run = 0; run < batch.runs && !cut_short; run++) {
        plan.scenario.seed = seed_after(scenario->seed, run);
        g_auto(ShopSale) sale = {0};
        g_autoptr(GError) trouble = NULL;
        bool races = !run && options->runs != 1;
        if (!(races ? sell_until_raced : sell_until_struck)(shop, &plan.scenario, &sale,
                                                            run ? &trouble : error)) {
            if (!run)
                return false;
            cut_short = g_strdup(trouble->message);
            break;
        }
        tally_add(tally, &sale.story->outcome);
        if (judge)
            judge_sale(judge, &sale.story->outcome);
        char **why = sale.is_bad_luck ? &unlucky : &untested;
        *why = *why ? *why : g_strdup(sale.untested);
        is_any_tested |= !sale.untested;
        cut_short = g_strdup(sale.cut_short);
        if (is_worse(&sale, &series->worst)) {
            ShopSale better = series->worst;
            series->worst = sale;
            sale = better;
        }
        if (batch.runs > 1 && options->watcher.progressed)
            options->watcher.progressed(options->watcher.context, run + 1, batch.runs);
    }
    g_free(series->worst.cut_short);
    series->worst.cut_short = g_steal_pointer(&cut_short);
    series->found = batch_conclude_unless(&batch, untested || is_any_tested ? untested : unlucky);
    g_autofree char *arguments = arguments_for_one_sale(scenario);
    series->replay = series_command(arguments, series->found.summary->worst_seed, options, NULL);
    return true;
}
