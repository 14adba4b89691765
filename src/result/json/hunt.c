/* The JSON report of `hunt`. A find's story has the keys that `run` gives one. */
#include "result/json/sections.h"

static void code_search(const Codec *codec, Hunt *hunt)
{
    hunt->schedules_tried = codec_count(codec, "schedules_tried", hunt->schedules_tried);
    hunt->is_complete = codec_flag(codec, "complete", hunt->is_complete);
    Codec inside = codec_enter(codec, "bounds");
    Bounds *bounds = &hunt->bounds;
    bounds->buyers = codec_count(&inside, "buyers", bounds->buyers);
    bounds->stock = codec_count(&inside, "stock", bounds->stock);
    bounds->faults = codec_count(&inside, "faults", bounds->faults);
    if (codec_has(&inside, "products", bounds->products > 0)) {
        bounds->purchases = codec_count(&inside, "purchases", bounds->purchases);
        bounds->products = codec_count(&inside, "products", bounds->products);
        bounds->segments = codec_count(&inside, "segments", bounds->segments);
        bounds->cart = codec_count(&inside, "cart", bounds->cart);
        bounds->quantity = codec_count(&inside, "quantity", bounds->quantity);
        bounds->resends = codec_count(&inside, "resends", bounds->resends);
    }
    bounds->nodes = codec_count(&inside, "nodes", bounds->nodes);
    bounds->reorderings = codec_count(&inside, "reorderings", bounds->reorderings);
    bounds->departures = codec_count(&inside, "departures", bounds->departures);
    bounds->polls = codec_count(&inside, "polls", bounds->polls);
    bounds->renewals = codec_count(&inside, "renewals", bounds->renewals);
    bounds->resolution = codec_time(&inside, "resolution_ms", bounds->resolution);
}

void code_hunt(const Codec *codec, Report *report)
{
    static const char *const blame_names[] = {[BLAME_LOCK] = "lock",
                                              [BLAME_UPDATE] = "update",
                                              [BLAME_EXPECTATION] = "expectation",
                                              NULL};
    if (codec->is_reading)
        report->hunt = hunt_new();
    Hunt *hunt = report->hunt;
    bool found = codec_flag(codec, "found", report->story != NULL);
    hunt->sales_tried = codec_count(codec, "sales_tried", hunt->sales_tried);
    if (codec_has(codec, "bounds", hunt->bounds.buyers > 0)) /* an old report has none */
        code_search(codec, hunt);
    codec_texts(codec, "hazards", hunt->hazards);
    hunt->searched = codec_tree(codec, "searched", hunt->searched);
    if (!found) {
        codec_unless_null(codec, "verdict", false);
        return;
    }
    hunt->blame = codec_choice(codec, "blame", hunt->blame, blame_names);
    hunt->is_sturdy = codec_flag(codec, "sturdy", hunt->is_sturdy);
    hunt->saved_as = codec_optional_text(codec, "saved_as", hunt->saved_as);
    codec_texts(codec, "steps", hunt->steps);
    report->checks = code_checks(codec, report->checks);
    report->story = code_story(codec, report->story);
    code_steps(codec, "events", report->story);
}
