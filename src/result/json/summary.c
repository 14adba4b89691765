/* Many sales in the JSON report, and the checks that they were held to. */
#include "result/json/sections.h"

#include "scenario/scenario.h"

static void code_bin_of_counts(const Codec *codec, void *item)
{
    Bin *bin = item;
    bin->from = codec_between(codec, "from", bin->from, -FOREVER, FOREVER);
    bin->to = codec_between(codec, "to", bin->to, -FOREVER, FOREVER);
    bin->sales = codec_count(codec, "sales", bin->sales);
}

static void code_bin_of_times(const Codec *codec, void *item)
{
    Bin *bin = item;
    bin->from = codec_time(codec, "from", bin->from);
    bin->to = codec_time(codec, "to", bin->to);
    bin->sales = codec_count(codec, "sales", bin->sales);
}

static void code_spread(const Codec *codec, Measure measure, Spread *spread, bool with_bins)
{
    bool is_time = measures[measure].is_time;
    spread->mean = codec_real(codec, "mean", spread->mean, is_time ? MILLISECOND : 1);
    spread->max = code_measure(codec, "max", measure, spread->max);
    spread->share = codec_share(codec, "share", spread->share);
    if (codec_numbers(codec, "share_ci95", spread->share_ci95, 2, 2, 1) != 2)
        codec_refuse(codec, "share_ci95", "two numbers");
    if (with_bins)
        codec_list(codec, "bins", spread->bins, is_time ? code_bin_of_times : code_bin_of_counts);
}

Summary *code_summary(const Codec *codec, Summary *summary, bool with_bins)
{
    if (codec->is_reading)
        summary = summary_new();
    summary->verdict = codec_choice(codec, "verdict", summary->verdict, verdict_names);
    summary->runs = codec_count(codec, "runs", summary->runs);
    summary->cut_short = codec_count(codec, "runs_cut_short", summary->cut_short);

    Codec verdicts = codec_enter(codec, "verdicts");
    int64_t uncounted = summary->runs;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        int64_t *sales = &summary->verdicts[verdict];
        *sales = codec_between(&verdicts, verdict_names[verdict], *sales, 0, uncounted);
        uncounted -= *sales;
    }
    if (uncounted != 0)
        codec_refuse(codec, "runs", "the sum of the verdicts");
    summary->jammed = codec_has(codec, "runs_jammed", true)
                          ? codec_count(codec, "runs_jammed", summary->jammed)
                          : summary->verdicts[VERDICT_STUCK];
    summary->worst_seed =
        codec_between(codec, "worst_seed", summary->worst_seed, 0, SEED_LIMIT - 1);

    Codec spreads = codec_enter(codec, "summary");
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (measures[measure].is_newer && !codec_has(&spreads, measures[measure].name, true))
            continue;
        Codec spread = codec_enter(&spreads, measures[measure].name);
        code_spread(&spread, measure, &summary->spreads[measure], with_bins);
    }
    return summary;
}

static void code_check(const Codec *codec, void *item)
{
    Check *check = item;
    check->expected = codec_text(codec, "expected", check->expected);
    check->found = codec_text(codec, "found", check->found);
    check->passed = codec_flag(codec, "passed", check->passed);
}

GArray *code_checks(const Codec *codec, GArray *checks)
{
    if (!codec_has(codec, "checks", checks))
        return NULL;
    if (codec->is_reading)
        checks = checks_new();
    codec_list(codec, "checks", checks, code_check);
    return checks;
}
