/* The JSON report of `run`. */
#include "result/json/sections.h"

void code_run(const Codec *codec, Report *report)
{
    if (codec_has(codec, "shop", report->shop))
        report->shop = codec_tree(codec, "shop", report->shop);
    report->checks = code_checks(codec, report->checks);
    if (codec_has(codec, "summary", !report->story)) {
        report->replay = codec_optional_text(codec, "replay", report->replay);
        report->summary = code_summary(codec, report->summary, true);
        return;
    }
    report->story = code_story(codec, report->story);
    code_steps(codec, "steps", report->story);
    if (codec->is_reading) {
        report->story->outcome.seed = report->seed;
        report->story->outcome.cut_short = report->cut_short != NULL;
    }
}
