/* The cause of a verdict: which findings to tell, and in what order. */
#include "history/account/explain.h"
#include "history/account/orders.h"

static void say(GString *text, char *sentence)
{
    text_add_sentence(text, sentence);
    g_free(sentence);
}

static bool is_duplicate(const Hold *hold)
{
    return hold->duplicate_of != 0;
}

static bool is_oversold(const Hold *hold)
{
    return hold->oversold;
}

static bool is_overlapped(const Hold *hold)
{
    return hold->overlapped;
}

static bool has_lost_lock(const Hold *hold)
{
    return release_lost_lock(hold->release);
}

/* The hold whose own lapse began the chain of wrong releases that took this one's lock. */
static int32_t first_of_chain(const Checker *checker, int32_t hold)
{
    for (;;) {
        const Entry *entry = entry_of(checker, hold);
        if (entry->taker < TAKER_RELEASE || entry->taken_by >= hold)
            return hold;
        hold = entry->taken_by;
    }
}

/* Whether the hold had lost its lock by the time that the next was granted. */
static bool had_lapsed(const Entry *entry)
{
    return entry->was_regained ||
           (entry->hold.release != RELEASE_OK && !entry->is_freed && !release_left_lock(entry));
}

/* Says how this hold came to be at work beside another; false if nothing is known. */
static bool say_how_let_in(GString *text, const Checker *checker, const Hold *hold)
{
    int32_t earlier = hold ? entry_of(checker, hold->n)->overlapping : 0;
    if (!earlier)
        return false;
    if (!entry_of(checker, hold->n)->is_granted) {
        say(text, explain_lapse(checker, hold->n));
        say(text, explain_overlap(checker, hold->n));
    } else if (checker->config.is_exclusive && had_lapsed(entry_of(checker, earlier))) {
        int32_t first = first_of_chain(checker, earlier);
        if (first != earlier)
            say(text, explain_lapse(checker, first));
        say(text, explain_lapse(checker, earlier));
    } else {
        g_autofree char *overlap = explain_overlap(checker, hold->n);
        say(text, checker->config.leak ? g_strdup_printf("%s: %s", overlap, checker->config.leak)
                                       : g_steal_pointer(&overlap));
    }
    return true;
}

static bool say_first_lapse(GString *text, const Checker *checker)
{
    if (say_how_let_in(text, checker, first_hold(checker, is_overlapped)))
        return true;
    const Hold *lost = first_hold(checker, has_lost_lock);
    for (int32_t n = 1; !lost && n <= checker->entries.count; n++)
        lost = entry_of(checker, n)->was_regained ? &entry_of(checker, n)->hold : NULL;
    if (lost)
        say(text, explain_lapse(checker, lost->n));
    return lost != NULL;
}

static bool is_repeat_order(const Hold *hold)
{
    return hold->repeat_of != 0;
}

static bool say_double_return(GString *text, const Checker *checker)
{
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        if (entry_of(checker, n)->is_returned_twice) {
            say(text, explain_double_return(checker, n));
            return true;
        }
    }
    return false;
}

/* Says what went wrong that no lock could have prevented; false if nothing did. */
static bool say_shops_own_fault(GString *text, const Checker *checker)
{
    gsize before = text->len;
    const Hold *repeat = first_hold(checker, is_repeat_order);
    if (repeat)
        say(text, explain_repeat(checker, repeat->n));
    if (say_double_return(text, checker))
        return true;
    char *overwritten =
        checker->config.update_is_guarded ? NULL : explain_overwritten_return(checker);
    if (overwritten)
        say(text, overwritten);
    else if (checker->config.reads_before_lock)
        say(text, g_strdup("each buyer read the stock before it asked for the lock, and its write "
                           "was based on that old value"));
    else if (checker->config.has_own_update && !repeat)
        say(text,
            g_strdup("the script runs as one step, so the lock is not the cause. Either the script "
                     "takes the wrong units, or `yes` in calls.json names the wrong replies"));
    return text->len > before;
}

static void say_corruption(GString *text, const Checker *checker, const Outcome *outcome)
{
    const Hold *duplicate = first_hold(checker, is_duplicate);
    const Hold *oversold = first_hold(checker, is_oversold);
    const Hold *culprit = duplicate ? duplicate : oversold;
    if (duplicate && duplicate->duplicate_of > duplicate->n)
        culprit = &entry_of(checker, duplicate->duplicate_of)->hold;
    bool is_shops_own = say_shops_own_fault(text, checker);
    if (!checker->config.has_own_update && !say_how_let_in(text, checker, culprit) &&
        !is_shops_own && (culprit || !first_hold(checker, crashed_mid_update)))
        say_first_lapse(text, checker);

    if (duplicate)
        say(text, g_strdup_printf("holds %d and %d both sold %s",
                                  MIN(duplicate->n, duplicate->duplicate_of),
                                  MAX(duplicate->n, duplicate->duplicate_of),
                                  item_words(first_item_of_both(checker, duplicate)).text));
    const KeyState *key = oversold ? key_state(checker, entry_of(checker, oversold->n)->key) : NULL;
    if (key && key->most_units > key->standing_units)
        say(text,
            g_strdup_printf("before orders were returned, %s units were sold%s%s for a stock of %s",
                            COUNT(key->most_units), key->name ? " from " : "",
                            key->name ? key->name : "", COUNT(key->stock)));
    else if (key)
        say(text, g_strdup_printf("in all, %s %s%s%s for a stock of %s", COUNT(key->standing_units),
                                  key->standing_units == key->standing_orders ? "orders were placed"
                                                                              : "units were sold",
                                  key->name ? " from " : "", key->name ? key->name : "",
                                  COUNT(key->stock)));
    else if (outcome->values[TOTAL_STOCK_DRIFT])
        say(text, explain_drift(checker));

    if (outcome->values[TOTAL_FOREIGN_RELEASES] > 1 && !checker->config.is_reentered)
        say(text, g_strdup_printf(
                      "also, %s releases deleted another buyer's lock, and none reported an error",
                      COUNT(outcome->values[TOTAL_FOREIGN_RELEASES])));
    if (outcome->values[TOTAL_CANCELLED_ORDERS])
        say(text, g_strdup("cancelling after a failed release did not repair the stock"));
}

static char *why_unharmed(const Checker *checker, const Outcome *outcome)
{
    int64_t rejected = outcome->values[TOTAL_REJECTED_WRITES];
    if (!checker->config.update_is_guarded)
        return g_strdup(checker->config.compensates
                            ? "the late order was cancelled and its item put back, so the stock "
                              "is right"
                            : "the late holder saw that its lock was gone and placed no order, so "
                              "the stock is right");
    if (!rejected)
        return g_strdup("the update protects the stock by itself, so no harm was done");
    return g_strdup_printf("the update protects the stock by itself: %s stale %s rejected",
                           COUNT(rejected), rejected == 1 ? "write was" : "writes were");
}

/* What went wrong in a sale in which nobody lost a lock; NULL if nothing did. */
static char *harmless_trouble(const Checker *checker)
{
    if (explain_has_stall(checker))
        return explain_stall(checker);
    for (int32_t number = 0; number < (int32_t)checker->keys->len; number++) {
        const KeyState *key = key_state(checker, number);
        if (key->lock.stalled_since == NEVER)
            continue;
        g_autofree char *how = explain_leaving(checker, key->last_left);
        if (!key->lock.refused_since_end)
            return g_strdup_printf("%s, but no buyer asked for the lock after that, so this sale "
                                   "does not show whether the lock would become free",
                                   how);
        return g_strdup_printf("%s, and no buyer got the lock after that", how);
    }
    list_each(const Detail, fault, checker->faults) {
        const Hold *hold = &entry_of(checker, fault->hold)->hold;
        if (fault_hits_server(fault->fault) && hold->lost == NEVER && hold->release == RELEASE_OK)
            return g_strdup_printf("hold %d kept its lock through the %s fault at %s", fault->hold,
                                   fault_kind_names[fault->fault], MS(fault->at));
    }
    return NULL;
}

static void say_safety(GString *text, const Checker *checker, const Outcome *outcome)
{
    if (say_first_lapse(text, checker)) {
        say(text, why_unharmed(checker, outcome));
    } else {
        char *trouble = harmless_trouble(checker);
        if (trouble)
            say(text, trouble);
        say(text, g_strdup("no two buyers worked at the same time, and the stock is right"));
        const CheckerConfig *config = &checker->config;
        if (config->leak && !config->update_is_guarded && config->purchases > 1)
            say(text, g_strdup("but only the timing kept them apart. With this lock and this "
                               "update, two buyers who come together can oversell"));
    }
    if (outcome->values[TOTAL_GAVE_UP] && outcome->values[TOTAL_UNSOLD])
        say(text, g_strdup_printf("but %s of the purchases gave up, and a stock of %s was not sold",
                                  COUNT(outcome->values[TOTAL_GAVE_UP]),
                                  COUNT(outcome->values[TOTAL_UNSOLD])));
}

static const char *why_at_risk(const Checker *checker, const Outcome *outcome)
{
    const Hold *lost = first_hold(checker, has_lost_lock);
    if (outcome->cut_short)
        return "nothing had been oversold when the sale stopped early";
    if (!outcome->values[TOTAL_OVERLAPS] && lost && release_left_lock(entry_of(checker, lost->n)))
        return "the stock is right, but each buyer must wait until the lease before it runs out";
    if (checker->config.lock_stops_repeats)
        return "the stock is right, but the check for repeats needs a lock that lets in one buyer "
               "at a time";
    return "the stock is right, but the lock did not protect it";
}

static char *why_deadlock_lasts(const CheckerConfig *config)
{
    bool leases_end = config->lease && !config->renew;
    return g_strdup_printf(
        "none of them gives up, and %s do not run out, so this deadlock lasts for ever",
        config->has_local_lock && leases_end ? "the local locks on their hosts" : "their locks");
}

char *explain_verdict(const Checker *checker, const Closing *closing, const Outcome *outcome)
{
    GString *text = g_string_new(NULL);
    switch (outcome->verdict) {
    case VERDICT_CORRUPT:
        say_corruption(text, checker, outcome);
        break;
    case VERDICT_STUCK:
        if (closing->deadlock) {
            say(text, explain_deadlock(checker, closing->deadlock));
            say(text, why_deadlock_lasts(&checker->config));
        } else {
            say(text, explain_stuck(checker, closing->stuck_key));
        }
        break;
    case VERDICT_AT_RISK:
        if (outcome->values[TOTAL_DEADLOCKS]) {
            say(text, explain_deadlock(checker, 1));
            say(text, g_strdup("the stock is right, but such a deadlock ends only when a lock is "
                               "lost, or a buyer gives up or is aborted by the server"));
            break;
        }
        if (say_double_return(text, checker)) {
            say(text, g_strdup("the stock is right only because a second error removed the same "
                               "number of units"));
            break;
        }
        say_first_lapse(text, checker);
        say(text, g_strdup(why_at_risk(checker, outcome)));
        break;
    case VERDICT_INCONCLUSIVE:
        say(text, g_strdup("the sale stopped early, and nothing had gone wrong by then"));
        break;
    default:
        say_safety(text, checker, outcome);
        if (closing->has_split_stock)
            say(text, g_strdup_printf("but a stock of %s was not sold, and buyers were refused "
                                      "because no one segment had enough for their order",
                                      COUNT(outcome->values[TOTAL_UNSOLD])));
    }
    return g_string_free(text, FALSE);
}
