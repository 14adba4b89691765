#include "shop/account.h"

#include "history/from_traffic.h"

#define COUNT(number) count_text(number).text

enum { LONGEST_KEY = 1000 };

/* ---- The holds ---- */

static bool was_struck(const SaleRecord *record, int64_t hold)
{
    const GArray *strikes = record->faults.strikes;
    for (guint i = 0; i < strikes->len; i++)
        if (g_array_index(strikes, Strike, i).hold == hold)
            return true;
    return false;
}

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
        g_autofree char *key = secrets_quote(record->file->secrets, hold.key, LONGEST_KEY);
        hold.key = (char *)g_intern_string(key);
        g_array_append_val(told, hold);
    }
    return told;
}

static GArray *injections_of(const SaleRecord *record, const GArray *holds)
{
    GArray *injections = g_array_new(FALSE, FALSE, sizeof(Injection));
    for (guint i = 0; i < record->faults.strikes->len; i++) {
        const Strike *strike = &g_array_index(record->faults.strikes, Strike, i);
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

static void say(GString *text, const char *sentence)
{
    g_string_append_printf(text, "%s%c%s.", text->len ? " " : "", g_ascii_toupper(*sentence),
                           sentence + 1);
}

static const char *first_finding(const Story *story, FindingKind kind, FindingKind or_kind)
{
    for (guint i = 0; i < story->findings->len; i++) {
        const Finding *finding = &g_array_index(story->findings, Finding, i);
        if (finding->kind == kind || finding->kind == or_kind)
            return finding->text;
    }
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
            "the %s fault struck instance %d at %s%s", fault_kind_names[strike->kind],
            strike->instance + 1, duration_words(strike->at - record->began).text,
            record->faults.has_let_in_another ? ", and let another buyer in" : "");
        say(text, sentence);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (troubles[i])
            say(text, troubles[i]);
    return troubles[0] || troubles[1] || record->faults.has_let_in_another;
}

static const char *why_corrupt(const SaleRecord *record, const Story *story)
{
    if (!record->faults.redis || record->stock_unknown ||
        books_balance(&record->books).repeat_orders)
        return NULL;
    if (!story->holds->len)
        return "the shop took no Redis lock";
    return record->faults.strikes->len
               ? NULL
               : "no hold lost its lock, so look for a read before the lock, or a commit after it";
}

static char *explain_books(const SaleRecord *record)
{
    if (record->stock_unknown)
        return g_strdup("the final stock could not be read");
    if (record->is_miscounted)
        return g_strdup_printf("the stock stands at %s", COUNT(books_final_stock(&record->books)));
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
    say(text, books);
    const char *lesson =
        verdict == VERDICT_CORRUPT && !has_lost_lock ? why_corrupt(record, story)
        : verdict == VERDICT_AT_RISK
            ? "it was not the lock that kept them right. If the store protects itself, say "
              "\"guarded\": true in the shop file"
            : NULL;
    if (lesson)
        say(text, lesson);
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
    for (guint i = 0; i < story->steps->len; i++)
        g_array_index(story->steps, Step, i).line = 0;
    int64_t stock = books->stock * books->product_count;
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

Story *account_story(SaleRecord *record)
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
    for (guint i = 0; i < record->faults.strikes->len; i++)
        fault_set_add(&outcome->injected, g_array_index(record->faults.strikes, Strike, i).index);
    for (size_t i = 0; record->books.repeated_orders && i < record->scenario->fault_count; i++)
        if (record->scenario->faults[i].kind == FAULT_REPEAT &&
            books_final_stock(&record->books) > 0)
            fault_set_add(&outcome->injected, i);
    if (record->faults.is_stuck)
        explain_long_lease(record, story);
    explain(record, story);
    add_books_to_steps(record, story);
    return story;
}

/* ---- No answer ---- */

static char *fitting_test(const SaleRecord *record, int status_limit)
{
    const ShopBooks *books = &record->books;
    int64_t orders = books_units_taken(books) / MAX(books->quantity, 1);
    return record->stock_unknown ? NULL
                                 : answers_fitting_test(&record->answers, orders, status_limit,
                                                        record->file->secrets);
}

static char *with_sample(const SaleRecord *record, const char *trouble, const char *fitting)
{
    g_autofree char *sample = answers_sample(&record->answers, record->file->secrets);
    if (!fitting)
        return g_strdup_printf("%s. The answers were like %s. Check \"buy\" in the shop file",
                               trouble, sample);
    return g_strdup_printf("%s. The answers were like %s. In \"buy\", this would fit the stock "
                           "that is gone: \"ordered\": %s",
                           trouble, sample, fitting);
}

char *account_why_miscounted(const SaleRecord *record)
{
    const ShopBooks *books = &record->books;
    /* A crash may take with it every answer that was to confirm an order. */
    bool sold_unheard = record->watch.profile->confirms_orders &&
                        books->purchases[RESULT_UNKNOWN] && books_units_taken(books) > 0;
    if (!books->purchases[RESULT_ORDERED] && !sold_unheard) {
        g_autofree char *fitting = fitting_test(record, 500);
        return with_sample(record, "nothing was ordered", fitting);
    }
    /* Even a lost update takes one unit. A page that asks the buyer to log in takes none. */
    if (!record->watch.profile->confirms_orders && !record->stock_unknown &&
        !books_units_taken(books) &&
        (books->counted_orders == NOT_COUNTED || !books->counted_orders))
        return with_sample(record,
                           "the stock never moved, so the answers may be no orders, or \"stock\" "
                           "may read another number",
                           NULL);
    bool may_be_refusals = !record->file->ordered.is_given &&
                           books->purchases[RESULT_ORDERED] > books->stock * books->product_count &&
                           books_final_stock(books) == 0 &&
                           (books->counted_orders == NOT_COUNTED ||
                            books->counted_orders <= books->stock * books->product_count);
    g_autofree char *fitting = may_be_refusals ? fitting_test(record, 300) : NULL;
    return fitting
               ? with_sample(record, "some answers with a 2xx status seem to be no orders", fitting)
               : NULL;
}

static char *why_missed(const SaleRecord *record, const Fault *fault)
{
    const char *kind = fault_kind_names[fault->kind];
    if (fault->kind == FAULT_REPEAT)
        return g_strdup("the repeat fault showed nothing: no repeated request was ordered, or the "
                        "stock ran out. Give more stock than the buyers can take");
    if (!record->watch.profile->family && shop_fault_needs_lock(fault->kind))
        return g_strdup_printf(
            "the %s fault found no hold to strike, since the shop was not seen to "
            "take a Redis lock. If it has one, let it use $REDIS_URL",
            kind);
    return g_strdup_printf("the %s fault never struck, because its hold %s. Name an earlier hold, "
                           "or give more buyers",
                           kind, record->faults.has_missed ? "was over too soon" : "never came");
}

char *account_why_untested(const SaleRecord *record, const Story *story)
{
    for (size_t i = 0; i < record->scenario->fault_count; i++) {
        const Fault *fault = &record->scenario->faults[i];
        if ((fault->hold || fault->chance >= 1) && !fault_set_has(&story->outcome.injected, i))
            return why_missed(record, fault);
    }
    if (story->outcome.verdict != VERDICT_SAFE || record->faults.strikes->len ||
        record->books.repeated_orders ||
        books_show_last_item_race(&record->books, record->scenario->quantity.most))
        return NULL;
    return g_strdup("the buyers did not race for the last item, so nothing could be oversold. Give "
                    "more buyers, or less stock");
}

/* ---- Figures ---- */

static int by_value(const void *first, const void *second)
{
    Micros a = *(const Micros *)first, b = *(const Micros *)second;
    return (a > b) - (a < b);
}

static void add_latency(cJSON *object, GArray *times)
{
    static const struct {
        const char *name;
        guint64 percent;
    } ranks[] = {{"p50", 50}, {"p99", 99}, {"max", 100}};
    g_array_sort(times, by_value);
    for (size_t i = 0; times->len && i < G_N_ELEMENTS(ranks); i++)
        cJSON_AddNumberToObject(
            object, ranks[i].name,
            duration_in_ms(
                g_array_index(times, Micros, (times->len * ranks[i].percent + 99) / 100 - 1)));
}

cJSON *account_figures(const SaleRecord *record, const Story *story)
{
    cJSON *figures = cJSON_CreateObject(), *answers = cJSON_AddObjectToObject(figures, "answers");
    for (int status = 0; status < STATUS_LIMIT; status++)
        if (record->answers.by_status[status])
            cJSON_AddNumberToObject(answers, status ? integer_text(status).text : "none",
                                    (double)record->answers.by_status[status]);
    add_latency(cJSON_AddObjectToObject(figures, "latency_ms"), record->answers.latencies);
    if (record->books.counted_orders != NOT_COUNTED)
        cJSON_AddNumberToObject(figures, "recorded_orders", (double)record->books.counted_orders);
    if (story->holds->len) {
        g_autofree char *lock =
            secrets_quote(record->file->secrets, record->watch.profile->family, LONGEST_KEY);
        cJSON_AddStringToObject(figures, "lock", lock);
    }

    cJSON *times = cJSON_AddArrayToObject(figures, "hold_ms");
    for (guint i = 0; i < MIN(record->watch.holds->len, HOLDS_KEPT); i++) {
        const TrafficHold *hold = &g_array_index(record->watch.holds, TrafficHold, i);
        if (hold->ended.line && hold->end != END_UNCERTAIN && !was_struck(record, hold->number))
            cJSON_AddItemToArray(
                times, cJSON_CreateNumber(duration_in_ms(hold->ended.at - hold->granted.at)));
    }
    return figures;
}
