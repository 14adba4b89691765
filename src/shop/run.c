/* `run --shop`. */
#include "study/run.h"
#include "shop/study.h"

#include "shop/evidence.h"
#include "shop/report.h"
#include "shop/scenario.h"
#include "shop/series.h"

Report *study_shop_run(const ShopOptions *given, const Scenario *scenario,
                       const StudyOptions *options, GError **error)
{
    g_autoptr(Report) report = report_new(REPORT_RUN, ENGINE_REAL, scenario->seed);
    g_autoptr(Shop) shop = shop_check_scenario(scenario, given->file, error)
                               ? shop_open(given, report->notes, error)
                               : NULL;
    Series series = {0};
    if (!shop || !series_run(shop, scenario, true, options, &series, error))
        return NULL;

    g_autoptr(Summary) summary = series.found.summary;
    g_auto(ShopSale) worst = series.worst;
    g_autofree char *replay = series.replay;
    Label more = label_printf("--runs %s", integer_text(options->runs).text);
    report->scenario = shop_scenario_to_json(scenario);
    report->repeat = series_command(scenario->arguments, scenario->seed, options,
                                    options->runs > 1 ? more.text : NULL);
    report->checks = series.found.checks;
    report->cut_short = g_steal_pointer(&worst.cut_short);
    run_set_answer(report, summary);
    note_answers(worst.figures, report->notes);
    note_limits(shop, scenario_has_fault(scenario, FAULT_FAILOVER), rests_on_unknown(summary));
    shop_note_unused_keys(scenario, report->notes);
    shop_note_untested(scenario, report->notes);
    report->shop = shop_describe(given->file, g_steal_pointer(&worst.figures));
    if (options->runs > 1) {
        report->replay = g_steal_pointer(&replay);
        report->summary = g_steal_pointer(&summary);
    } else {
        report->story = g_steal_pointer(&worst.story);
        report->story->outcome.verdict = summary->verdict;
    }
    return g_steal_pointer(&report);
}
