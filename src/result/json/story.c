/* One sale in the JSON report. */
#include "result/json/sections.h"
#include "result/json/step.h"
#include "result/words.h"

#include <math.h>

static const char *const scope_names[] = {"none", "host", "all", NULL};

/* Each is [kind, from_ms, to_ms], since there are several to a hold. */
static void write_spans(const Codec *codec, const GArray *spans)
{
    g_autoptr(GString) text = g_string_new("[");
    for (guint i = 0; i < list_length(spans); i++) {
        const Span *span = &g_array_index(spans, Span, i);
        const char *parts[] = {i ? ",[\"" : "[\"",
                               span_kind_names[span->kind],
                               "\",",
                               codec_time_text(span->from).text,
                               ",",
                               codec_time_text(span->to).text,
                               "]"};
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
            g_string_append(text, parts[part]);
    }
    codec_put(codec, "spans", g_string_append_c(text, ']')->str);
}

static bool read_span(const cJSON *item, Span *span)
{
    const char *kind = cJSON_GetStringValue(cJSON_GetArrayItem(item, 0));
    double from = cJSON_GetNumberValue(cJSON_GetArrayItem(item, 1));
    double to = cJSON_GetNumberValue(cJSON_GetArrayItem(item, 2));
    if (!(from >= 0 && from <= to && to <= duration_in_ms(FOREVER)))
        return false;
    *span = (Span){0, llround(from * MILLISECOND), llround(to * MILLISECOND)};
    while (span->kind < SPAN_KIND_COUNT && g_strcmp0(kind, span_kind_names[span->kind]) != 0)
        span->kind++;
    return span->kind < SPAN_KIND_COUNT;
}

static GArray *code_spans(const Codec *codec, GArray *spans)
{
    if (!codec->is_reading) {
        write_spans(codec, spans);
        return spans;
    }
    spans = list_new(sizeof(Span), NULL);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(codec->object, "spans")) {
        Span span;
        if (read_span(item, &span))
            g_array_append_val(spans, span);
        else
            codec_refuse(codec, "spans", "a list of [kind, from_ms, to_ms]");
    }
    return spans;
}

/* Each is left out of a hold that wants one unit, alone, for the first time. */
static void code_order(const Codec *codec, Hold *hold)
{
    hold->units =
        codec_has(codec, "units", hold->units > 1) ? code_number(codec, "units", hold->units) : 1;
    if (codec_has(codec, "follows", hold->follows))
        hold->follows = code_number(codec, "follows", hold->follows);
    if (codec_has(codec, "repeat", hold->is_repeat))
        hold->is_repeat = codec_flag(codec, "repeat", hold->is_repeat);
    if (codec_has(codec, "repeat_of", hold->repeat_of))
        hold->repeat_of = code_number(codec, "repeat_of", hold->repeat_of);
}

static void code_hold(const Codec *codec, void *item)
{
    Hold *hold = item;
    hold->n = code_number(codec, "n", hold->n);
    hold->buyer = code_number(codec, "buyer", hold->buyer);
    hold->ending = codec_choice(codec, "ending", hold->ending, ending_names);
    hold->stock_read = code_figure(codec, "stock_read", hold->stock_read, NO_FIGURE);

    bool is_cancelled = hold_is_taken_back(hold);
    int32_t standing = code_figure(codec, "item", is_cancelled ? NO_FIGURE : hold->item, NO_FIGURE);
    hold->item =
        is_cancelled ? code_figure(codec, "cancelled_item", hold->item, NO_FIGURE) : standing;

    hold->requested = codec_time_or(codec, "requested_ms", hold->requested, NEVER);
    hold->acquired = codec_time(codec, "acquired_ms", hold->acquired);
    hold->read = codec_time_or(codec, "read_ms", hold->read, NEVER);
    hold->work = codec_time_or(codec, "work_ms", hold->work, NEVER);
    hold->lease_end = codec_time_or(codec, "lease_end_ms", hold->lease_end, NEVER);
    hold->finished = codec_time_or(codec, "finished_ms", hold->finished, NEVER);
    hold->released = codec_time_or(codec, "released_ms", hold->released, NEVER);
    hold->lost = codec_time_or(codec, "lost_ms", hold->lost, NEVER);
    hold->overran = codec_flag(codec, "overran", hold->overran);
    hold->overlapped = codec_flag(codec, "overlapped", hold->overlapped);
    hold->release = codec_choice(codec, "release", hold->release, release_names);
    hold->oversold = codec_flag(codec, "oversold", hold->oversold);
    hold->duplicate_of = code_figure(codec, "duplicate_of", hold->duplicate_of, 0);

    if (codec_unless_null(codec, "token", hold->token)) {
        hold->token = codec_count(codec, "token", hold->token);
        hold->token_rank = code_number(codec, "token_rank", hold->token_rank);
    }
    hold->key = code_key(codec, hold->key);
    code_order(codec, hold);
    if (!codec->is_reading)
        codec_text(codec, "outcome", hold_outcome_words(hold).text);
    hold->spans = code_spans(codec, hold->spans);
}

static void code_evidence(const Codec *codec, Finding *finding)
{
    double lines[MOST_FINDING_LINES] = {0};
    for (guint i = 0; i < finding->line_count; i++)
        lines[i] = finding->lines[i];
    finding->line_count =
        codec_numbers(codec, "lines", lines, finding->line_count, MOST_FINDING_LINES, INT32_MAX);
    for (guint i = 0; i < finding->line_count; i++)
        finding->lines[i] = (int32_t)lines[i];
    if (codec->is_reading)
        finding->clients = g_ptr_array_new_with_free_func(g_free);
    codec_texts(codec, "clients", finding->clients);
}

static void code_finding(const Codec *codec, void *item)
{
    Finding *finding = item;
    finding->kind = codec_choice(codec, "kind", finding->kind, finding_kind_names);
    finding->at = codec_time(codec, "at_ms", finding->at);

    double holds[2] = {0};
    guint count = 0;
    for (guint i = 0; i < G_N_ELEMENTS(holds); i++)
        if (finding->holds[i])
            holds[count++] = finding->holds[i];
    codec_numbers(codec, "holds", holds, count, G_N_ELEMENTS(holds), INT32_MAX);
    for (guint i = 0; codec->is_reading && i < G_N_ELEMENTS(holds); i++)
        finding->holds[i] = (int32_t)holds[i];
    finding->text = codec_text(codec, "text", finding->text);
    if (codec_has(codec, "step", true))
        finding->step = code_number(codec, "step", finding->step);
    finding->key = code_key(codec, finding->key);
    if (codec_has(codec, "lines", finding->line_count))
        code_evidence(codec, finding);
}

static void code_stock_change(const Codec *codec, void *item)
{
    StockChange *change = item;
    change->at = codec_time(codec, "at_ms", change->at);
    change->hold = code_number(codec, "hold", change->hold);
    change->stock = code_figure(codec, "stock", change->stock, NO_FIGURE);
}

static void code_renewal(const Codec *codec, void *item)
{
    Renewal *renewal = item;
    renewal->at = codec_time(codec, "at_ms", renewal->at);
    renewal->hold = code_number(codec, "hold", renewal->hold);
    renewal->renewed = codec_flag(codec, "renewed", renewal->renewed);
}

static void code_injection(const Codec *codec, void *item)
{
    Injection *injection = item;
    injection->at = codec_time(codec, "at_ms", injection->at);
    injection->hold = code_number(codec, "hold", injection->hold);
    injection->kind = codec_choice(codec, "kind", injection->kind, fault_kind_names);
    injection->failpoint = codec_choice(codec, "place", injection->failpoint, failpoint_names);
    injection->length = codec_time_or(codec, "length_ms", injection->length, 0);
}

int64_t code_measure(const Codec *codec, const char *key, Measure measure, int64_t value)
{
    if (measures[measure].is_time)
        return codec_time(codec, key, value);
    return codec_between(codec, key, value, measure_is_from_store(measure) ? -FOREVER : 0, FOREVER);
}

static void code_outcome(const Codec *codec, Outcome *outcome)
{
    int64_t *values = outcome->values;
    Codec totals = codec_enter(codec, "totals");
    for (Measure total = 0; total < TOTAL_COUNT; total++) {
        const char *name = measures[total].name;
        if (measures[total].is_newer && !codec_has(&totals, name, true)) {
            values[total] = total == TOTAL_UNITS_SOLD ? values[TOTAL_ORDERS] : 0;
            continue;
        }
        if (measure_is_from_store(total) &&
            !codec_unless_null(&totals, name, !outcome->stock_unknown))
            outcome->stock_unknown = true;
        else
            values[total] = code_measure(&totals, name, total, values[total]);
    }
    Codec timings = codec_enter(codec, "timing");
    for (Measure timing = TOTAL_COUNT; timing < MEASURE_COUNT; timing++) {
        g_auto(GStrv) path = g_strsplit(measures[timing].name, ".", 2);
        Codec group = codec_enter(&timings, path[0]);
        values[timing] = code_measure(&group, path[1], timing, values[timing]);
    }
}

void code_steps(const Codec *codec, const char *key, Story *story)
{
    codec_list(codec, key, story->steps, code_step);
    for (guint i = 0; story->steps->len && i < story->findings->len; i++)
        if ((guint)g_array_index(story->findings, Finding, i).step >= story->steps->len)
            codec_refuse(codec, "findings", "a list in which each step is one of the report's");
}

void code_verdict(const Codec *codec, Story *story)
{
    story->outcome.verdict = codec_choice(codec, "verdict", story->outcome.verdict, verdict_names);
    story->cause = codec_optional_text(codec, "cause", story->cause);
    story->lease = codec_time_or(codec, "lease_ms", story->lease, 0);
    if (codec_has(codec, "lease_is_assumed", story->lease_is_assumed))
        story->lease_is_assumed = codec_flag(codec, "lease_is_assumed", story->lease_is_assumed);
    story->lock_scope = codec_choice(codec, "lock_scope", story->lock_scope, scope_names);
}

void code_account(const Codec *codec, Story *story)
{
    codec_list(codec, "findings", story->findings, code_finding);
    story->findings_omitted = codec_count(codec, "findings_omitted", story->findings_omitted);
    codec_list(codec, "strikes", story->injections, code_injection);
    codec_list(codec, "holds", story->holds, code_hold);
    story->holds_omitted = codec_count(codec, "holds_omitted", story->holds_omitted);
    codec_list(codec, "stock_changes", story->stock_changes, code_stock_change);
    codec_list(codec, "renewals", story->renewals, code_renewal);
}

Story *code_story(const Codec *codec, Story *story)
{
    if (codec->is_reading)
        story = story_new();
    code_verdict(codec, story);
    code_outcome(codec, &story->outcome);
    code_account(codec, story);
    return story;
}
