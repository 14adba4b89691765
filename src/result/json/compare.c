/* The JSON report of `compare`. */
#include "result/json/sections.h"

#include "result/costs.h"
#include "scenario/fault_text.h"

static void code_row(const Codec *codec, Row *row, bool with_bins)
{
    row->scenario = codec_text(codec, "scenario", row->scenario);
    row->vary = codec_tree(codec, "vary", row->vary);
    for (const cJSON *key = row->vary ? row->vary->child : NULL; key; key = key->next)
        if (!cJSON_IsString(key))
            codec_refuse(codec, "vary", "an object of texts");
    if (codec_has(codec, "skipped", row->skipped)) {
        row->skipped = codec_text(codec, "skipped", row->skipped);
        if (codec_has(codec, "unreached", row->is_unreached))
            row->is_unreached = codec_flag(codec, "unreached", row->is_unreached);
        return;
    }
    row->replay = codec_optional_text(codec, "replay", row->replay);
    if (codec_has(codec, "cause", row->cause))
        row->cause = codec_text(codec, "cause", row->cause);
    row->checks = code_checks(codec, row->checks);
    row->summary = code_summary(codec, row->summary, with_bins);
    if (codec_has(codec, "no_answer", row->summary->no_answer))
        row->summary->no_answer = codec_text(codec, "no_answer", row->summary->no_answer);
    row->is_searched = codec_has(codec, "complete", row->is_searched);
    if (row->is_searched) {
        row->is_complete = codec_flag(codec, "complete", row->is_complete);
        row->schedules_tried = codec_count(codec, "schedules_tried", row->schedules_tried);
        if (codec_has(codec, "buyers_searched", true))
            row->buyers_searched = codec_count(codec, "buyers_searched", row->buyers_searched);
    }
    if (codec->is_reading)
        return;
    codec_flag(codec, "sold_out", summary_sold_out(row->summary));
    if (row->checks)
        codec_count(codec, "exit_code", judge_exit_code(row->checks, row->summary));
}

static void code_plain_row(const Codec *codec, void *row)
{
    code_row(codec, row, true);
}

/* The grid has hundreds of rows, whose bins would come to megabytes. */
static void code_grid_row(const Codec *codec, void *row)
{
    code_row(codec, row, false);
}

/* What each column of the table means. It is only written, so an old report gains it too. */
static void write_hazards(const Codec *codec)
{
    cJSON *hazards = cJSON_AddObjectToObject(codec->object, "hazards");
    cJSON_AddStringToObject(hazards, "none", "nothing goes wrong");
    cJSON_AddStringToObject(hazards, "slow", "work takes longer than the TTL");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        cJSON_AddStringToObject(hazards, fault_kind_names[kind], fault_kinds[kind].effect);
}

static void code_shop(const Codec *codec, Report *report)
{
    report->shop = codec_tree(codec, "shop", report->shop);
    if (!codec_has(codec, "worst_sale", report->story))
        return;
    Codec sale = codec_enter(codec, "worst_sale");
    report->story = code_story(&sale, report->story);
    code_steps(&sale, "steps", report->story);
}

void code_compare(const Codec *codec, Report *report)
{
    if (codec_has(codec, "shop", report->shop))
        code_shop(codec, report);
    report->is_grid = codec_flag(codec, "grid", report->is_grid);
    if (report->is_grid && !codec->is_reading)
        write_hazards(codec);
    report->given = codec_tree(codec, "given", report->given);
    if (!codec_has(codec, "rows", true))
        codec_refuse(codec, "rows", "a list");
    codec_list(codec, "rows", report->rows, report->is_grid ? code_grid_row : code_plain_row);
}
