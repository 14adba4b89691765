#include "history/account/snapshot.h"

Snapshots snapshots_new(const Checker *checker, const Story *story)
{
    Snapshots snapshots = {checker, g_new0(Snapshot, checker->keys->len),
                           g_hash_table_new(NULL, NULL), g_new0(HoldState, story->holds->len)};
    for (int32_t key = 0; key < (int32_t)checker->keys->len; key++)
        snapshots.of_key[key].stock = (int32_t)key_state(checker, key)->stock;
    for (guint i = 0; i < story->holds->len; i++) {
        const Hold *hold = snapshots.all_holds[i].hold = &g_array_index(story->holds, Hold, i);
        g_hash_table_insert(snapshots.holds, GINT_TO_POINTER(hold->n), &snapshots.all_holds[i]);
    }
    return snapshots;
}

void snapshots_free(Snapshots *snapshots)
{
    for (guint key = 0; key < snapshots->checker->keys->len; key++)
        for (int list = 0; list < STATE_LIST_COUNT; list++)
            g_clear_pointer(&snapshots->of_key[key].lists[list], g_array_unref);
    g_free(snapshots->of_key);
    g_hash_table_unref(snapshots->holds);
    g_free(snapshots->all_holds);
}

HoldState *hold_state(const Snapshots *snapshots, int32_t hold)
{
    return g_hash_table_lookup(snapshots->holds, GINT_TO_POINTER(hold));
}

HoldList snapshot_list(const Snapshot *snapshot, StatePart list)
{
    const GArray *holds = snapshot->lists[list];
    HoldList start = {.count = holds ? (int32_t)holds->len : 0};
    for (int i = 0; i < MIN(start.count, HOLDS_LISTED); i++)
        start.first[i] = g_array_index(holds, int32_t, i);
    return start;
}

static void put(Snapshot *snapshot, HoldState *state, StatePart list, bool is_in)
{
    if (state->is_in[list] == is_in)
        return;
    state->is_in[list] = is_in;
    if (!snapshot->lists[list])
        snapshot->lists[list] = g_array_new(FALSE, FALSE, sizeof(int32_t));
    GArray *holds = snapshot->lists[list];
    if (is_in) {
        g_array_append_val(holds, state->hold->n);
        return;
    }
    guint index = 0;
    while (g_array_index(holds, int32_t, index) != state->hold->n)
        index++;
    g_array_remove_index(holds, index);
}

static void begin(const Checker *checker, Snapshot *snapshot, HoldState *state,
                  const Moment *moment)
{
    if (checker_lock_scope(&checker->config) == SCOPE_NONE)
        return;
    put(snapshot, state, STATE_HOLDERS, moment->kind == STEP_GRANT);
    put(snapshot, state, STATE_BELIEVERS, state->hold->ending != ENDING_UNHEARD);
    state->lock_will_vanish = moment->fate == LOCK_VANISHED;
}

static void read_stock(const Checker *checker, Snapshot *snapshot, HoldState *state,
                       const Entry *entry)
{
    if (snapshot->stock == NO_FIGURE)
        snapshot->stock = state->hold->stock_read;
    snapshot->highest_token = MAX(snapshot->highest_token, state->hold->token_rank);
    state->writes_at_read = snapshot->writes;
    put(snapshot, state, STATE_WORKING, entry->section);
    put(snapshot, state, STATE_BELIEVERS, checker_lock_scope(&checker->config) != SCOPE_NONE);
}

static void change_stock(Snapshot *snapshot, const Moment *moment)
{
    snapshot->stock = moment->detail->stock;
    snapshot->writes++;
    snapshot->last_writer = moment->detail->hold;
}

static void leave(Snapshot *snapshot, HoldState *state, const Moment *moment)
{
    const Entry *entry = moment->entry;
    state->has_left = true;
    put(snapshot, state, STATE_BELIEVERS, false);
    if (moment->kind == STEP_LEAVE && entry->hold.finished == NEVER) {
        put(snapshot, state, STATE_WORKING, false);
        put(snapshot, state, STATE_FROZEN, false);
    }
    /* A release that got no answer may land later, in a step of its own. */
    bool is_answered = entry->told != ANSWER_NONE || entry->hold.release == RELEASE_OK;
    bool has_landed = moment->kind == STEP_RELEASE && (moment->detail || is_answered);
    if (has_landed && !release_left_lock(entry))
        put(snapshot, state, STATE_HOLDERS, false);
}

static bool places_order(const Hold *hold)
{
    return hold->ending == ENDING_ORDERED || hold_is_taken_back(hold);
}

static void count_order(Snapshot *snapshot, const Hold *hold, int change)
{
    snapshot->orders += change;
    snapshot->units_sold += change * hold->units;
}

void snapshots_advance(Snapshots *snapshots, const Moment *moment)
{
    if (!moment->entry)
        return;
    Snapshot *snapshot = &snapshots->of_key[moment->key];
    HoldState *state = hold_state(snapshots, moment->entry->hold.n);
    const Detail *detail = moment->detail;
    switch (moment->kind) {
    case STEP_GRANT:
    case STEP_ADMIT:
        begin(snapshots->checker, snapshot, state, moment);
        break;
    case STEP_READ:
        read_stock(snapshots->checker, snapshot, state, moment->entry);
        break;
    case STEP_CHECK:
        put(snapshot, state, STATE_BELIEVERS, detail->answer == ANSWER_YES);
        break;
    case STEP_FAULT:
        if (detail->fault == FAULT_PAUSE)
            put(snapshot, state, STATE_FROZEN, true);
        if (detail->fault == FAULT_LATE_REPLY)
            put(snapshot, state, STATE_BELIEVERS, false);
        break;
    case STEP_WAKE:
        put(snapshot, state, STATE_FROZEN, false);
        break;
    case STEP_RENEWAL:
        if (detail->effect == EFFECT_REVIVED || detail->effect == EFFECT_TOOK_OVER)
            put(snapshot, state, STATE_HOLDERS, true);
        break;
    case STEP_EXPIRY:
    case STEP_LOSS:
        put(snapshot, state, STATE_HOLDERS, false);
        break;
    case STEP_FINISH:
        put(snapshot, state, STATE_WORKING, false);
        count_order(snapshot, state->hold, places_order(state->hold));
        break;
    case STEP_RELEASE:
    case STEP_LEAVE:
        leave(snapshot, state, moment);
        break;
    case STEP_DEADLOCK:
        break;
    case STEP_CANCEL:
    case STEP_RETURN:
        count_order(snapshot, state->hold, -!state->is_taken_back);
        state->is_taken_back = true;
        change_stock(snapshot, moment);
        break;
    default:
        change_stock(snapshot, moment);
    }
}

StepState snapshots_state(const Snapshots *snapshots, int32_t key)
{
    const Checker *checker = snapshots->checker;
    const Snapshot *snapshot = &snapshots->of_key[key];
    StepState state = {.stock = snapshot->stock, .orders = snapshot->orders};
    for (int list = 0; list < STATE_LIST_COUNT; list++)
        state.lists[list] = snapshot_list(snapshot, list);

    const HoldList *holders = &state.lists[STATE_HOLDERS],
                   *believers = &state.lists[STATE_BELIEVERS];
    for (int i = 0; i < MIN(holders->count, HOLDS_LISTED); i++) {
        const HoldState *holder = hold_state(snapshots, holders->first[i]);
        state.in_doubt |= holder->lock_will_vanish &&
                          (holder->has_left || release_lost_lock(holder->hold->release));
    }
    for (int i = 0; i < MIN(believers->count, HOLDS_LISTED); i++)
        state.is_wrong[STATE_BELIEVERS] |=
            !hold_state(snapshots, believers->first[i])->is_in[STATE_HOLDERS];
    int64_t stock = key_state(checker, key)->stock;
    state.is_wrong[STATE_HOLDERS] = holders->count > 1;
    state.is_wrong[STATE_WORKING] = state.lists[STATE_WORKING].count > 1;
    state.is_wrong[STATE_STOCK] =
        (snapshot->stock != NO_FIGURE && snapshot->stock < 0) ||
        (stock != NO_FIGURE && MAX(snapshot->orders, snapshot->units_sold) > stock);
    return state;
}
