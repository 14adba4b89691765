/* The JSON report of `compare`. */
#include "result/json/sections.h"

static void code_row(const Codec *codec, Row *row, bool with_bins)
{
    row->scenario = codec_text(codec, "scenario", row->scenario);
    row->vary = codec_tree(codec, "vary", row->vary);
    for (const cJSON *key = row->vary ? row->vary->child : NULL; key; key = key->next)
        if (!cJSON_IsString(key))
            codec_refuse(codec, "vary", "an object of texts");
    if (codec_has(codec, "skipped", row->skipped)) {
        row->skipped = codec_text(codec, "skipped", row->skipped);
        return;
    }
    row->replay = codec_optional_text(codec, "replay", row->replay);
    row->checks = code_checks(codec, row->checks);
    row->summary = code_summary(codec, row->summary, with_bins);
    if (codec_has(codec, "no_answer", row->summary->no_answer))
        row->summary->no_answer = codec_text(codec, "no_answer", row->summary->no_answer);
    if (row->checks && !codec->is_reading)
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

void code_compare(const Codec *codec, Report *report)
{
    report->is_grid = codec_flag(codec, "grid", report->is_grid);
    report->given = codec_tree(codec, "given", report->given);
    if (!codec_has(codec, "rows", true))
        codec_refuse(codec, "rows", "a list");
    codec_list(codec, "rows", report->rows, report->is_grid ? code_grid_row : code_plain_row);
}
