#include "history/account/steps.h"

#include "history/account/sentences.h"

typedef struct {
    const Checker *checker;
    Story *story;
    Snapshots snapshots;
    GString *text;
    GHashTable *index; /* from a hold and a kind, to the first such step + 1 */
    int32_t highest_begun;
    guint holds_begun; /* how many of the story's holds have begun */
} Narrator;

static void *index_key(int32_t hold, StepKind kind)
{
    return GSIZE_TO_POINTER((size_t)hold * STEP_KIND_COUNT + kind);
}

static Step *last_step(const Narrator *narrator)
{
    GArray *steps = narrator->story->steps;
    return &g_array_index(steps, Step, steps->len - 1);
}

static void index_last_step(Narrator *narrator, int32_t hold, StepKind kind)
{
    if (!g_hash_table_contains(narrator->index, index_key(hold, kind)))
        g_hash_table_insert(narrator->index, index_key(hold, kind),
                            GUINT_TO_POINTER(narrator->story->steps->len));
}

/* Adds a step, with the text that the narrator has gathered. */
static Step *add_step(Narrator *narrator, StepKind kind, Micros at, int32_t key)
{
    g_string_append_c(narrator->text, '.');
    Step step = {.kind = kind, .at = at, .text = g_strdup(narrator->text->str)};
    step.state = snapshots_state(&narrator->snapshots, key);
    g_string_truncate(narrator->text, 0);
    g_array_append_val(narrator->story->steps, step);
    return last_step(narrator);
}

static void add_start(Narrator *narrator)
{
    const Checker *checker = narrator->checker;
    int64_t stock = key_state(checker, 0)->stock;
    g_string_append(narrator->text, checker->has_lines ? "The capture begins" : "The sale opens");
    if (checker->keys->len > 1)
        g_string_append_printf(narrator->text, ", with %s locks", COUNT(checker->keys->len));
    else if (stock != NO_FIGURE)
        g_string_append_printf(narrator->text, " with a stock of %s", COUNT(stock));
    add_step(narrator, STEP_START, 0, 0);
}

static void add_end(Narrator *narrator, const Closing *closing)
{
    const Checker *checker = narrator->checker;
    const Outcome *outcome = &narrator->story->outcome;
    const KeyState *key = key_state(checker, closing->stuck_key);
    int64_t orders = outcome->values[TOTAL_ORDERS];
    g_string_append_printf(narrator->text, "The %s %s", checker->has_lines ? "capture" : "sale",
                           closing->stuck       ? "is stuck"
                           : closing->cut_short ? "stops early"
                                                : "ends");
    if (key->stock != NO_FIGURE)
        g_string_append_printf(narrator->text, " with %s", counted(orders, "order").text);
    if (key->stock != NO_FIGURE && checker->keys->len == 1)
        g_string_append_printf(narrator->text, " for a stock of %s", COUNT(key->stock));
    if (key->final_stock != NO_FIGURE)
        g_string_append_printf(narrator->text, ", and the stock is %s",
                               COUNT(outcome->values[TOTAL_FINAL_STOCK]));
    if (outcome->values[TOTAL_STOCK_DRIFT])
        g_string_append(narrator->text, ". That does not add up");

    Snapshot *snapshot = &narrator->snapshots.of_key[closing->stuck_key];
    snapshot->stock = (int32_t)key->final_stock;
    snapshot->orders = (int32_t)(checker->keys->len == 1 ? orders : key->standing_orders);
    snapshot->units_sold = (int32_t)key->standing_units;
    Micros at = MAX(closing->duration, last_step(narrator)->at);
    Step *end = add_step(narrator, STEP_END, at, closing->stuck_key);
    end->state.is_wrong[STATE_STOCK] |= outcome->values[TOTAL_STOCK_DRIFT] != 0;
    end->tone = outcome->verdict == VERDICT_CORRUPT ? TONE_BAD
                : closing->stuck                    ? TONE_WARNING
                                                    : TONE_NEUTRAL;
}

/* After holds that are left out, the stock is unknown until it is next read. */
static void mind_gap(Narrator *narrator, const Moment *moment)
{
    int32_t hold = moment->entry ? moment->entry->hold.n : 0;
    const GArray *holds = narrator->story->holds;
    int32_t skipped = MAX(hold - narrator->highest_begun, 0);
    for (; narrator->highest_begun < hold; skipped--)
        narrator->highest_begun = g_array_index(holds, Hold, narrator->holds_begun++).n;
    if (!skipped)
        return;
    Snapshot *snapshot = &narrator->snapshots.of_key[moment->key];
    snapshot->stock = NO_FIGURE;
    snapshot->orders = MAX(moment->entry->orders_before, snapshot->orders);
    g_string_append_printf(narrator->text, "The report leaves out %s here",
                           counted(skipped, "hold").text);
    add_step(narrator, STEP_GAP, moment->at, moment->key);
}

/* A fault and the end of its hold are one step, and so are a loss and what caused it. */
static bool continues(const Narrator *narrator, const Moment *moment)
{
    const Step *last = last_step(narrator);
    if (moment->kind == STEP_LEAVE)
        return last->kind == STEP_FAULT && last->hold == moment->entry->hold.n &&
               moment->at - last->at < 10 * MILLISECOND;
    bool can_take =
        last->kind == STEP_FAULT || last->kind == STEP_RELEASE || last->kind == STEP_RENEWAL;
    return moment->kind == STEP_LOSS && moment->fate == LOCK_TAKEN && can_take &&
           last->hold == moment->entry->taken_by;
}

static void add_moment(Narrator *narrator, const Moment *moment, const Moment *write)
{
    mind_gap(narrator, moment);
    int32_t hold = moment->entry ? moment->entry->hold.n : 0;
    bool is_continued = continues(narrator, moment);
    StepText step_text = {.text = narrator->text};
    tell_moment(&step_text, &narrator->snapshots, moment, write);
    if (write)
        snapshots_advance(&narrator->snapshots, write);
    snapshots_advance(&narrator->snapshots, moment);

    Step *step = last_step(narrator);
    if (!is_continued) {
        step = add_step(narrator, moment->kind, moment->at, moment->key);
        step->hold = hold;
        step->tone = step_text.tone;
        step->other = step_text.other;
        step->line = narrator->checker->has_lines ? (int32_t)(write ? write : moment)->order : 0;
        step->key = g_intern_string(key_state(narrator->checker, moment->key)->name);
    } else if (moment->kind == STEP_LOSS) {
        g_autofree char *cause = step->text;
        step->text = g_strdup_printf("%s %s.", cause, narrator->text->str);
        step->other = hold != step->hold ? hold : 0;
    }
    if (is_continued)
        step->state = snapshots_state(&narrator->snapshots, moment->key);
    g_string_truncate(narrator->text, 0);
    index_last_step(narrator, hold, moment->kind);
}

/* A write and the order that it is for are one step, unless the work lies between them. */
static bool is_write_of(const Moment *write, const Moment *finish)
{
    return write->kind == STEP_WRITE && finish->kind == STEP_FINISH &&
           write->entry == finish->entry &&
           finish->at - write->at < MAX(finish->entry->hold.work, MILLISECOND);
}

/* The step of a finding: the first of these kinds that its hold has, or else the last step. */
static int32_t step_of(const Narrator *narrator, const Finding *finding)
{
    static const StepKind kinds[FINDING_KIND_COUNT][4] = {
        [FINDING_OVERRUN] = {STEP_EXPIRY, STEP_LOSS, STEP_RELEASE},
        [FINDING_LOCK_LOST] = {STEP_ADMIT, STEP_LOSS, STEP_EXPIRY, STEP_RELEASE},
        [FINDING_FOREIGN_RELEASE] = {STEP_RELEASE},
        [FINDING_RELEASE_ERROR] = {STEP_RELEASE},
        [FINDING_OVERLAP] = {STEP_READ},
        [FINDING_DUPLICATE] = {STEP_FINISH},
        [FINDING_OVERSOLD] = {STEP_FINISH},
        [FINDING_STUCK] = {STEP_LEAVE, STEP_RELEASE},
        [FINDING_STALL] = {STEP_LEAVE, STEP_RELEASE},
        [FINDING_REJECTED] = {STEP_FINISH},
        [FINDING_CANCELLED] = {STEP_CANCEL},
        [FINDING_REPEAT_ORDER] = {STEP_FINISH},
        [FINDING_DOUBLE_RETURN] = {STEP_RETURN},
        [FINDING_DEADLOCK] = {STEP_DEADLOCK},
        [FINDING_GAVE_UP] = {STEP_GAVE_UP},
    };
    bool is_about_second = finding->kind == FINDING_OVERLAP || finding->kind == FINDING_DUPLICATE ||
                           finding->kind == FINDING_REPEAT_ORDER;
    int32_t hold = finding->holds[is_about_second];
    for (size_t i = 0; i < G_N_ELEMENTS(kinds[0]) && kinds[finding->kind][i]; i++) {
        void *found =
            g_hash_table_lookup(narrator->index, index_key(hold, kinds[finding->kind][i]));
        if (found)
            return GPOINTER_TO_INT(found) - 1;
    }
    return (int32_t)narrator->story->steps->len - 1;
}

void steps_add(const Checker *checker, const Closing *closing, Story *story)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) moments = moments_of(checker, closing, story);
    Narrator narrator = {checker, story, snapshots_new(checker, story), text, index, 0, 0};

    add_start(&narrator);
    for (guint i = 0; i < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        bool has_write = i + 1 < moments->len && is_write_of(moment, moment + 1);
        add_moment(&narrator, moment + has_write, has_write ? moment : NULL);
        i += has_write;
    }
    int64_t later = checker->entries.count - narrator.highest_begun;
    if (story->holds_omitted && later > 0) {
        g_string_append_printf(text, "The report leaves out the last %s",
                               counted(later, "hold").text);
        add_step(&narrator, STEP_GAP, last_step(&narrator)->at, 0);
    }
    add_end(&narrator, closing);

    list_each(Finding, finding, story->findings)
        finding->step = step_of(&narrator, finding);
    snapshots_free(&narrator.snapshots);
}
