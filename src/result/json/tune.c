/* The JSON report of `tune`. */
#include "result/json/sections.h"

#include <math.h>

static const char *const case_names[TUNE_CASE_COUNT + 1] = {
    [TUNE_ANSWERED] = "ttl",
    [TUNE_TOO_FEW_TIMES] = "too-few-times",
    [TUNE_OPEN_BUCKET] = "open-bucket",
    [TUNE_NO_TTL_HELPS] = "no-ttl-helps",
    [TUNE_NO_EXPIRY] = "no-expiry",
    [TUNE_NEEDS_PAUSE] = "needs-pause",
    [TUNE_UNTESTED] = "untested",
    [TUNE_TOO_FEW_SALES] = "too-few-sales",
};

static const char *const check_names[] = {
    [CHECK_NOT_ASKED] = "not-asked",
    [CHECK_PASSED] = "passed",
    [CHECK_TOO_SHORT] = "too-short",
    [CHECK_UNKNOWN] = "unknown",
    NULL,
};

static const char *const mark_keys[TTL_MARK_COUNT] = {
    [TTL_P99] = "p99_ms",           [TTL_PRESENT] = "present_ms", [TTL_CHECKED] = "checked_ms",
    [TTL_SHORTEST] = "shortest_ms", [TTL_ROUND] = "round_ms",
};

static double code_share_or_nan(const Codec *codec, const char *key, double share)
{
    return codec_unless_null(codec, key, !isnan(share)) ? codec_share(codec, key, share) : NAN;
}

static int64_t code_count_or_zero(const Codec *codec, const char *key, int64_t count)
{
    return codec_unless_null(codec, key, count > 0) ? codec_count(codec, key, count) : 0;
}

static void code_chances(const Codec *codec, const char *overrun_key, Chances *chances)
{
    chances->overrun = codec_share(codec, overrun_key, chances->overrun);
    chances->oversell = code_share_or_nan(codec, "oversell_share", chances->oversell);
    if (codec_has(codec, "beyond_data", true))
        chances->is_beyond_data = codec_flag(codec, "beyond_data", chances->is_beyond_data);
    else /* in a report of the first release, this 0 only means that none was seen */
        chances->is_beyond_data = chances->overrun == 0;
    if (codec_has(codec, "risk_at_most", chances->overrun_at_most > 0))
        chances->overrun_at_most = codec_share(codec, "risk_at_most", chances->overrun_at_most);
    if (codec_has(codec, "corrupt_ci95", true)) {
        chances->corrupt = code_share_or_nan(codec, "corrupt_share", chances->corrupt);
        codec_numbers(codec, "corrupt_ci95", chances->corrupt_range, 2, 2, 1);
    } else { /* that release counted only the sales that oversold, which are all corrupt */
        chances->corrupt = NAN;
        chances->corrupt_range[0] = fmax(chances->oversell, 0);
        chances->corrupt_range[1] = 1;
    }
}

static void code_point(const Codec *codec, void *item)
{
    CurvePoint *point = item;
    point->ttl = codec_time(codec, "ttl_ms", point->ttl);
    code_chances(codec, "risk", &point->chances);
    point->sales = codec_count(codec, "sales", point->sales);
    point->crash_stall = codec_time_or(codec, "crash_stall_ms", point->crash_stall, NEVER);
}

static void code_bin(const Codec *codec, void *item)
{
    WorkBin *bin = item;
    bin->from = codec_time(codec, "from_ms", bin->from);
    bin->to = codec_time(codec, "to_ms", bin->to);
    bin->share = codec_share(codec, "share", bin->share);
}

static void code_sale(const Codec *codec, void *item)
{
    SaleAtTtl *sale = item;
    sale->slower = codec_count(codec, "slower", sale->slower);
    sale->has_lock = codec_flag(codec, "has_lock", sale->has_lock);
    sale->sales = codec_count(codec, "sales", sale->sales);
    sale->last_order = codec_time(codec, "last_order_ms", sale->last_order);
    sale->wait_p99 = codec_time_or(codec, "wait_p99_ms", sale->wait_p99, NEVER);
    sale->gave_up = codec_real(codec, "gave_up", sale->gave_up, 1);
    sale->unsold = codec_real(codec, "unsold", sale->unsold, 1);
    sale->sells_out = codec_has(codec, "sells_out", true)
                          ? codec_flag(codec, "sells_out", sale->sells_out)
                          : sale->unsold == 0;
    code_chances(codec, "overrun_share", &sale->chances);
}

static void code_evidence(const Codec *codec, Tuning *tuning)
{
    Codec work = codec_enter(codec, "work");
    tuning->work_count = code_count_or_zero(&work, "count", tuning->work_count);
    tuning->work_p50 = codec_time_or(&work, "p50_ms", tuning->work_p50, NEVER);
    tuning->work_p99 = codec_time_or(&work, "p99_ms", tuning->work_p99, NEVER);
    tuning->work_max = codec_time_or(&work, "max_ms", tuning->work_max, NEVER);

    tuning->holds = codec_real(codec, "working_holds", tuning->holds, 1);
    tuning->round_trips = codec_time(codec, "round_trips_ms", tuning->round_trips);
    tuning->pause = codec_time(codec, "pause_ms", tuning->pause);
    tuning->times_needed = code_count_or_zero(codec, "times_needed", tuning->times_needed);
    tuning->supported_risk = code_share_or_nan(codec, "supported_risk", tuning->supported_risk);
    tuning->supported_ttl = codec_time_or(codec, "supported_ttl_ms", tuning->supported_ttl, NEVER);
    tuning->sales = codec_count(codec, "sales", tuning->sales);
    tuning->sales_overran = codec_count(codec, "sales_overran", tuning->sales_overran);
    tuning->confirmed_risk = code_share_or_nan(codec, "confirmed_risk", tuning->confirmed_risk);
}

void code_tune(const Codec *codec, Report *report)
{
    if (codec->is_reading)
        report->tuning = tuning_new(0);
    Tuning *tuning = report->tuning;
    tuning->ttl = codec_time_or(codec, "ttl_ms", tuning->ttl, NEVER);
    tuning->risk = codec_share(codec, "risk", tuning->risk);
    codec_flag(codec, "supported", tuning->found == TUNE_ANSWERED);
    tuning->found = codec_choice(codec, "found", tuning->found, case_names);
    tuning->check = codec_choice(codec, "check", tuning->check, check_names);
    tuning->headline = codec_text(codec, "headline", tuning->headline);
    codec_texts(codec, "explanation", tuning->explanation);
    code_evidence(codec, tuning);

    Codec marks = codec_enter(codec, "marks");
    for (int mark = 0; mark < TTL_MARK_COUNT; mark++)
        tuning->marks[mark] = codec_time_or(&marks, mark_keys[mark], tuning->marks[mark], NEVER);
    codec_list(codec, "curve", tuning->curve, code_point);
    codec_list(codec, "histogram", tuning->histogram, code_bin);
    tuning->sales_ttl = codec_time_or(codec, "sales_ttl_ms", tuning->sales_ttl, NEVER);
    codec_list(codec, "sales_at_ttl", tuning->sales_at_ttl, code_sale);
}
