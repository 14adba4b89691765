/* One step of a sale in the JSON report. There are many, so what is empty is left out. */
#include "result/json/step.h"

int32_t code_number(const Codec *codec, const char *key, int32_t value)
{
    return (int32_t)codec_between(codec, key, value, 0, INT32_MAX);
}

int32_t code_figure(const Codec *codec, const char *key, int32_t value, int32_t none)
{
    if (!codec_unless_null(codec, key, value != none))
        return none;
    return (int32_t)codec_between(codec, key, value, -INT32_MAX, INT32_MAX);
}

const char *code_key(const Codec *codec, const char *key)
{
    if (!codec_has(codec, "key", key))
        return NULL;
    if (!codec->is_reading)
        return codec_text(codec, "key", (char *)key);
    g_autofree char *text = codec_text(codec, "key", NULL);
    return g_intern_string(text);
}

static int32_t code_unless_zero(const Codec *codec, const char *key, int32_t value)
{
    return codec_has(codec, key, value) ? code_number(codec, key, value) : 0;
}

static void code_hold_list(const Codec *codec, StatePart part, HoldList *list)
{
    static const char *const more_names[STATE_LIST_COUNT] = {"holders_more", "believers_more",
                                                             "working_more", "frozen_more"};
    if (!codec_has(codec, state_part_names[part], list->count))
        return;
    double holds[HOLDS_LISTED] = {0};
    guint listed = MIN((guint)list->count, HOLDS_LISTED);
    for (guint i = 0; i < listed; i++)
        holds[i] = list->first[i];
    listed = codec_numbers(codec, state_part_names[part], holds, listed, HOLDS_LISTED, INT32_MAX);
    for (guint i = 0; i < listed; i++)
        list->first[i] = (int32_t)holds[i];
    int64_t more = code_unless_zero(codec, more_names[part], list->count - (int32_t)listed);
    list->count = (int32_t)MIN(listed + more, INT32_MAX);
}

static void code_troubles(const Codec *codec, bool *is_wrong)
{
    bool has_any = false;
    for (int part = 0; part < STATE_PART_COUNT; part++)
        has_any |= is_wrong[part];
    if (!codec_has(codec, "troubles", has_any))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (int part = 0; part < STATE_PART_COUNT; part++)
        if (is_wrong[part])
            g_ptr_array_add(names, g_strdup(state_part_names[part]));
    codec_texts(codec, "troubles", names);
    for (int part = 0; part < STATE_PART_COUNT; part++)
        is_wrong[part] =
            g_ptr_array_find_with_equal_func(names, state_part_names[part], g_str_equal, NULL);
}

static void code_state(const Codec *codec, StepState *state)
{
    for (int part = 0; part < STATE_LIST_COUNT; part++)
        code_hold_list(codec, part, &state->lists[part]);
    if (codec_has(codec, "in_doubt", state->in_doubt))
        state->in_doubt = codec_flag(codec, "in_doubt", state->in_doubt);
    state->stock = code_figure(codec, "stock", state->stock, NO_FIGURE);
    state->orders = code_figure(codec, "orders", state->orders, NO_FIGURE);
    code_troubles(codec, state->is_wrong);
}

void code_step(const Codec *codec, void *item)
{
    Step *step = item;
    step->at = codec_time(codec, "at_ms", step->at);
    step->hold = code_figure(codec, "hold", step->hold, 0);
    step->other = code_unless_zero(codec, "other", step->other);
    step->key = code_key(codec, step->key);
    step->line = code_unless_zero(codec, "line", step->line);
    step->kind = codec_choice(codec, "kind", step->kind, step_kind_names);
    if (codec_has(codec, "tone", step->tone != TONE_NEUTRAL))
        step->tone = codec_choice(codec, "tone", step->tone, tone_names);
    step->text = codec_text(codec, "text", step->text);
    Codec state = codec_enter(codec, "state");
    code_state(&state, &step->state);
}
