#include "shop/account.h"

#include "history/from_traffic.h"

/* ---- The holds ---- */

/* A fault strikes only a sure grant, so its hold is told even if the traffic cannot settle it. */
static GArray *holds_to_tell(const SaleRecord *record)
{
    const GArray *all = record->watch.holds;
    GArray *told = g_array_new(FALSE, FALSE, sizeof(TrafficHold));
    for (guint i = 0; i < all->len; i++) {
        TrafficHold hold = g_array_index(all, TrafficHold, i);
        bool is_jam = record->faults.is_stuck ? hold.number == record->faults.victim.number
                                              : record->is_stuck && i == all->len - 1;
        if (hold.end == END_UNCERTAIN && !is_jam && !was_struck(record, hold.number))
            continue;
        if (is_jam && !hold.ended.line)
            hold.end = END_OPEN;
        else if (hold.end == END_UNCERTAIN || hold.end == END_OPEN)
            hold.end = !hold.ended.line   ? END_UNRELEASED
                       : hold.has_expired ? END_OVERRAN
                       : hold.lost.line   ? END_LOST
                                          : END_RELEASED;
        g_autofree char *key = printable_key(record, hold.key);
        hold.key = (char *)g_intern_string(key);
        g_array_append_val(told, hold);
    }
    return told;
}

static GArray *injections_of(const SaleRecord *record, const GArray *holds)
{
    GArray *injections = g_array_new(FALSE, FALSE, sizeof(Injection));
    list_each(const Strike, strike, record->faults.strikes) {
        const Fault *fault = &record->scenario->faults[strike->index];
        Micros lasted = strike->until - strike->at;
        Injection injection = {strike->at - record->began, story_number(holds, strike->hold),
                               fault->kind, fault->at,
                               fault->length ? lasted - lasted % MILLISECOND : 0};
        if (injection.hold)
            g_array_append_val(injections, injection);
    }
    return injections;
}

/* ---- The verdict, in words ---- */

static const char *first_finding(const Story *story, FindingKind kind, FindingKind or_kind)
{
    list_each(const Finding, finding, story->findings)
        if (finding->kind == kind || finding->kind == or_kind)
            return finding->text;
    return NULL;
}

/* Returns whether the lock failed in any way. */
static bool say_what_befell_lock(GString *text, const SaleRecord *record, const Story *story)
{
    const char *troubles[] = {
        first_finding(story, FINDING_OVERRUN, FINDING_LOCK_LOST),
        first_finding(story, FINDING_FOREIGN_RELEASE, FINDING_FOREIGN_RELEASE),
        first_finding(story, FINDING_STUCK, FINDING_STALL),
    };
    if (record->faults.strikes->len && !troubles[0] && !troubles[2]) {
        const Strike *strike = &g_array_index(record->faults.strikes, Strike, 0);
        g_autofree char *sentence = g_strdup_printf(
            "the %s fault hit instance %d at %s%s", fault_kind_names[strike->kind],
            strike->instance + 1, duration_words(strike->at - record->began).text,
            record->faults.has_let_in_another ? ", and another buyer got the lock" : "");
        text_add_sentence(text, sentence);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (troubles[i])
            text_add_sentence(text, troubles[i]);
    return troubles[0] || troubles[1] || record->faults.has_let_in_another;
}

static const char *why_corrupt(const SaleRecord *record, const Story *story)
{
    if (!record->faults.redis || record->stock_unknown ||
        books_balance(&record->books).repeat_orders)
        return NULL;
    if (!story->holds->len)
        return "the shop took no Redis lock";
    if (record->faults.strikes->len)
        return NULL;
    return record->scenario->quantity.most > 1
               ? "no hold lost its lock, so look for a check or an update that ignores the "
                 "quantity, a read before the lock, or a commit after it"
               : "no hold lost its lock, so look for a read before the lock, or a commit after it";
}

static char *explain_books(const SaleRecord *record)
{
    if (record->stock_unknown)
        return g_strdup("the final stock is not known");
    if (record->is_miscounted)
        return g_strdup_printf("the stock is %s", COUNT(books_final_stock(&record->books)));
    return books_explain(&record->books);
}

/* The checker takes a lock that is stuck for one with no expiry. */
static void explain_long_lease(const SaleRecord *record, Story *story)
{
    for (guint i = 0; record->faults.victim.lease && i < story->findings->len; i++) {
        Finding *finding = &g_array_index(story->findings, Finding, i);
        if (finding->kind != FINDING_STUCK)
            continue;
        g_free(finding->text);
        finding->text = g_strdup_printf(
            "hold %d left its lock behind for %s, far longer than the shop's usual lease",
            finding->holds[0], duration_words(record->faults.victim.lease).text);
    }
}

static void explain(const SaleRecord *record, Story *story)
{
    GString *text = g_string_new(NULL);
    bool has_lost_lock = say_what_befell_lock(text, record, story);
    Verdict verdict = story->outcome.verdict;
    g_autofree char *books = explain_books(record);
    text_add_sentence(text, books);
    const char *lesson = verdict == VERDICT_CORRUPT && !has_lost_lock ? why_corrupt(record, story)
                         : verdict == VERDICT_AT_RISK
                             ? "the lock did not protect it. If the store protects itself, say "
                               "\"guarded\": true in the shop file"
                             : NULL;
    if (lesson)
        text_add_sentence(text, lesson);
    g_free(story->cause);
    story->cause = g_string_free(text, FALSE);
}

static void retell(Step *step, char *text, int64_t stock, int64_t orders)
{
    g_free(step->text);
    step->text = text;
    step->state.stock = (int32_t)CLAMP(stock, NO_FIGURE, INT32_MAX);
    step->state.orders = (int32_t)orders;
}

/* The traffic shows the lock alone. The books are known at the first step, and at the last. */
static void add_books_to_steps(const SaleRecord *record, Story *story)
{
    const ShopBooks *books = &record->books;
    list_each(Step, step, story->steps)
        step->line = 0;
    int64_t stock = books_first_stock(books);
    retell(&g_array_index(story->steps, Step, 0),
           g_strdup_printf("The sale opens with a stock of %s.", COUNT(stock)), stock, 0);

    Step *end = &g_array_index(story->steps, Step, story->steps->len - 1);
    g_autofree char *standing = explain_books(record);
    retell(end,
           g_strdup_printf("The sale %s: %s.", record->is_stuck ? "is stuck" : "ends", standing),
           record->stock_unknown ? NO_FIGURE : books_final_stock(books),
           books->purchases[RESULT_ORDERED]);
    if (story->outcome.verdict != VERDICT_CORRUPT)
        return;
    end->tone = TONE_BAD;
    end->state.is_wrong[STATE_STOCK] = true;
    Finding finding = {
        .kind = story->outcome.values[TOTAL_OVERSOLD] ? FINDING_OVERSOLD : FINDING_DRIFT,
        .at = end->at,
        .step = (int32_t)story->steps->len - 1,
        .text = g_steal_pointer(&standing),
    };
    g_array_append_val(story->findings, finding);
}

static Verdict verdict_of(const SaleRecord *record, const Outcome *outcome)
{
    if (record->is_miscounted)
        return record->is_stuck ? VERDICT_STUCK : VERDICT_INCONCLUSIVE;
    if (outcome->values[TOTAL_OVERSOLD] ||
        (!record->stock_unknown && is_imbalanced(books_balance(&record->books))))
        return VERDICT_CORRUPT;
    if (record->is_stuck)
        return VERDICT_STUCK;
    bool has_lost_lock = outcome->verdict == VERDICT_AT_RISK || record->faults.has_let_in_another;
    if (has_lost_lock && !record->file->is_guarded)
        return VERDICT_AT_RISK;
    return record->is_cut_short ? VERDICT_INCONCLUSIVE : VERDICT_SAFE;
}

Story *account_story(const SaleRecord *record)
{
    g_autoptr(GArray) holds = holds_to_tell(record);
    g_autoptr(GArray) injections = injections_of(record, holds);
    g_autoptr(GPtrArray) clients = g_ptr_array_new_with_free_func(g_free);
    Story *story = story_of_holds(holds, injections, record->epoch, record->duration, clients);
    if (!holds->len)
        story->lock_scope = SCOPE_NONE;

    Outcome *outcome = &story->outcome;
    outcome->seed = record->scenario->seed;
    outcome->cut_short = record->is_cut_short;
    outcome->jammed = record->is_stuck;
    outcome->stock_unknown = record->stock_unknown;
    outcome->values[TOTAL_LAST_ORDER] = record->last_order;
    outcome->values[TOTAL_LOCK_ROUND_TRIPS] = record->watch.commands;
    books_fill_totals(&record->books, outcome);
    if (record->is_miscounted)
        outcome->values[TOTAL_OVERSOLD] = outcome->values[TOTAL_STOCK_DRIFT] = 0;
    outcome->verdict = verdict_of(record, outcome);
    list_each(const Strike, strike, record->faults.strikes)
        fault_set_add(&outcome->injected, strike->index);
    for (size_t i = 0; record->books.has_repeats && i < record->scenario->fault_count; i++)
        if (record->scenario->faults[i].kind == FAULT_REPEAT)
            fault_set_add(&outcome->injected, i);
    if (record->faults.is_stuck)
        explain_long_lease(record, story);
    explain(record, story);
    add_books_to_steps(record, story);
    return story;
}
