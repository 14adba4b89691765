#include "history/account/scene.h"

Scenes scenes_new(const Checker *checker, const Story *story)
{
    Scenes scenes = {checker, g_new0(Scene, checker->keys->len), g_hash_table_new(NULL, NULL),
                     g_new0(HoldState, story->holds->len)};
    for (int32_t key = 0; key < (int32_t)checker->keys->len; key++)
        scenes.scenes[key].stock = (int32_t)key_state(checker, key)->stock;
    for (guint i = 0; i < story->holds->len; i++) {
        const Hold *hold = scenes.all_holds[i].hold = &g_array_index(story->holds, Hold, i);
        g_hash_table_insert(scenes.holds, GINT_TO_POINTER(hold->n), &scenes.all_holds[i]);
    }
    return scenes;
}

void scenes_free(Scenes *scenes)
{
    for (guint key = 0; key < scenes->checker->keys->len; key++)
        for (int list = 0; list < STATE_LIST_COUNT; list++)
            g_clear_pointer(&scenes->scenes[key].lists[list], g_array_unref);
    g_free(scenes->scenes);
    g_hash_table_unref(scenes->holds);
    g_free(scenes->all_holds);
}

HoldState *hold_state(const Scenes *scenes, int32_t hold)
{
    return g_hash_table_lookup(scenes->holds, GINT_TO_POINTER(hold));
}

HoldList scene_list(const Scene *scene, StatePart list)
{
    const GArray *holds = scene->lists[list];
    HoldList start = {.count = holds ? (int32_t)holds->len : 0};
    for (int i = 0; i < MIN(start.count, HOLDS_LISTED); i++)
        start.first[i] = g_array_index(holds, int32_t, i);
    return start;
}

static void put(Scene *scene, HoldState *state, StatePart list, bool is_in)
{
    if (state->is_in[list] == is_in)
        return;
    state->is_in[list] = is_in;
    if (!scene->lists[list])
        scene->lists[list] = g_array_new(FALSE, FALSE, sizeof(int32_t));
    GArray *holds = scene->lists[list];
    if (is_in) {
        g_array_append_val(holds, state->hold->n);
        return;
    }
    guint index = 0;
    while (g_array_index(holds, int32_t, index) != state->hold->n)
        index++;
    g_array_remove_index(holds, index);
}

static void begin(const Checker *checker, Scene *scene, HoldState *state, const Moment *moment)
{
    if (checker_lock_scope(&checker->config) == SCOPE_NONE)
        return;
    put(scene, state, STATE_HOLDERS, moment->kind == STEP_GRANT);
    put(scene, state, STATE_BELIEVERS, state->hold->ending != ENDING_UNHEARD);
    state->lock_will_vanish = moment->fate == LOCK_VANISHED;
}

static void read_stock(const Checker *checker, Scene *scene, HoldState *state, const Entry *entry)
{
    if (scene->stock == NO_FIGURE)
        scene->stock = state->hold->stock_read;
    scene->highest_token = MAX(scene->highest_token, state->hold->token_rank);
    state->writes_at_read = scene->writes;
    put(scene, state, STATE_WORKING, entry->section);
    put(scene, state, STATE_BELIEVERS, checker_lock_scope(&checker->config) != SCOPE_NONE);
}

static void change_stock(Scene *scene, const Moment *moment)
{
    scene->stock = moment->detail->stock;
    scene->writes++;
    scene->last_writer = moment->detail->hold;
}

static void leave(Scene *scene, HoldState *state, const Moment *moment)
{
    const Entry *entry = moment->entry;
    state->has_left = true;
    put(scene, state, STATE_BELIEVERS, false);
    if (moment->kind == STEP_LEAVE && entry->hold.finished == NEVER) {
        put(scene, state, STATE_WORKING, false);
        put(scene, state, STATE_FROZEN, false);
    }
    /* A release that got no answer may land later, in a step of its own. */
    bool is_answered = entry->told != ANSWER_NONE || entry->hold.release == RELEASE_OK;
    bool has_landed = moment->kind == STEP_RELEASE && (moment->detail || is_answered);
    if (has_landed && !release_left_lock(entry))
        put(scene, state, STATE_HOLDERS, false);
}

static bool places_order(const Hold *hold)
{
    return hold->ending == ENDING_ORDERED || hold_is_taken_back(hold);
}

static void count_order(Scene *scene, const Hold *hold, int change)
{
    scene->orders += change;
    scene->units_sold += change * hold->units;
}

void scenes_advance(Scenes *scenes, const Moment *moment)
{
    if (!moment->entry)
        return;
    Scene *scene = &scenes->scenes[moment->key];
    HoldState *state = hold_state(scenes, moment->entry->hold.n);
    const Detail *detail = moment->detail;
    switch (moment->kind) {
    case STEP_GRANT:
    case STEP_ADMIT:
        begin(scenes->checker, scene, state, moment);
        break;
    case STEP_READ:
        read_stock(scenes->checker, scene, state, moment->entry);
        break;
    case STEP_CHECK:
        put(scene, state, STATE_BELIEVERS, detail->answer == ANSWER_YES);
        break;
    case STEP_FAULT:
        if (detail->fault == FAULT_PAUSE)
            put(scene, state, STATE_FROZEN, true);
        if (detail->fault == FAULT_LATE_REPLY)
            put(scene, state, STATE_BELIEVERS, false);
        break;
    case STEP_WAKE:
        put(scene, state, STATE_FROZEN, false);
        break;
    case STEP_RENEWAL:
        if (detail->effect == EFFECT_REVIVED || detail->effect == EFFECT_TOOK_OVER)
            put(scene, state, STATE_HOLDERS, true);
        break;
    case STEP_EXPIRY:
    case STEP_LOSS:
        put(scene, state, STATE_HOLDERS, false);
        break;
    case STEP_FINISH:
        put(scene, state, STATE_WORKING, false);
        count_order(scene, state->hold, places_order(state->hold));
        break;
    case STEP_RELEASE:
    case STEP_LEAVE:
        leave(scene, state, moment);
        break;
    case STEP_DEADLOCK:
        break;
    case STEP_CANCEL:
    case STEP_RETURN:
        count_order(scene, state->hold, -!state->is_taken_back);
        state->is_taken_back = true;
        change_stock(scene, moment);
        break;
    default:
        change_stock(scene, moment);
    }
}

StepState scenes_state(const Scenes *scenes, int32_t key)
{
    const Checker *checker = scenes->checker;
    const Scene *scene = &scenes->scenes[key];
    StepState state = {.stock = scene->stock, .orders = scene->orders};
    for (int list = 0; list < STATE_LIST_COUNT; list++)
        state.lists[list] = scene_list(scene, list);

    const HoldList *holders = &state.lists[STATE_HOLDERS],
                   *believers = &state.lists[STATE_BELIEVERS];
    for (int i = 0; i < MIN(holders->count, HOLDS_LISTED); i++) {
        const HoldState *holder = hold_state(scenes, holders->first[i]);
        state.in_doubt |= holder->lock_will_vanish &&
                          (holder->has_left || release_lost_lock(holder->hold->release));
    }
    for (int i = 0; i < MIN(believers->count, HOLDS_LISTED); i++)
        state.is_wrong[STATE_BELIEVERS] |=
            !hold_state(scenes, believers->first[i])->is_in[STATE_HOLDERS];
    int64_t stock = key_state(checker, key)->stock;
    state.is_wrong[STATE_HOLDERS] = holders->count > 1;
    state.is_wrong[STATE_WORKING] = state.lists[STATE_WORKING].count > 1;
    state.is_wrong[STATE_STOCK] =
        (scene->stock != NO_FIGURE && scene->stock < 0) ||
        (stock != NO_FIGURE && MAX(scene->orders, scene->units_sold) > stock);
    return state;
}
