/* The cause of a verdict: which findings to tell, and in what order. */
#include "history/explain_parts.h"

static void say(GString *text, char *sentence)
{
    sentence[0] = g_ascii_toupper(sentence[0]);
    g_string_append_printf(text, "%s%s.", text->len ? " " : "", sentence);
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
static int32_t first_of_chain(const Ledger *ledger, int32_t hold)
{
    for (;;) {
        const Entry *entry = ledger_entry(ledger, hold);
        if (entry->taker_fault || !entry->taken_by || entry->taken_by >= hold)
            return hold;
        hold = entry->taken_by;
    }
}

/* Whether the hold had lost its lock by the time that the next was granted. */
static bool had_lapsed(const Entry *entry)
{
    return entry->hold.release != RELEASE_OK;
}

/* Says how this hold came to be at work beside another; false if nothing is known. */
static bool say_how_let_in(GString *text, const Ledger *ledger, const Hold *hold)
{
    int32_t earlier = hold ? ledger_entry(ledger, hold->n)->overlapping : 0;
    if (!earlier)
        return false;
    if (ledger->checker.is_exclusive && had_lapsed(ledger_entry(ledger, earlier))) {
        int32_t first = first_of_chain(ledger, earlier);
        if (first != earlier)
            say(text, explain_lapse(ledger, first));
        say(text, explain_lapse(ledger, earlier));
    } else {
        g_autofree char *overlap = explain_overlap(ledger, hold->n);
        say(text, ledger->checker.leak ? g_strdup_printf("%s: %s", overlap, ledger->checker.leak)
                                       : g_steal_pointer(&overlap));
    }
    return true;
}

static bool say_first_lapse(GString *text, const Ledger *ledger)
{
    if (say_how_let_in(text, ledger, first_hold(ledger, is_overlapped)))
        return true;
    const Hold *lost = first_hold(ledger, has_lost_lock);
    if (lost)
        say(text, explain_lapse(ledger, lost->n));
    return lost != NULL;
}

static void say_corruption(GString *text, const Ledger *ledger, const Outcome *outcome)
{
    const Hold *duplicate = first_hold(ledger, is_duplicate);
    const Hold *oversold = first_hold(ledger, is_oversold);
    const Hold *culprit = duplicate ? duplicate : oversold;
    if (duplicate && duplicate->duplicate_of > duplicate->n)
        culprit = &ledger_entry(ledger, duplicate->duplicate_of)->hold;
    if (!say_how_let_in(text, ledger, culprit) && (culprit || !first_hold(ledger, left_no_order)))
        say_first_lapse(text, ledger);

    if (duplicate)
        say(text, g_strdup_printf("holds %d and %d both sold item %d",
                                  MIN(duplicate->n, duplicate->duplicate_of),
                                  MAX(duplicate->n, duplicate->duplicate_of), duplicate->item));
    if (oversold)
        say(text,
            g_strdup_printf("in all, %s orders were placed for a stock of %s",
                            COUNT(outcome->values[TOTAL_ORDERS]), COUNT(ledger->checker.stock)));
    else if (outcome->values[TOTAL_STOCK_DRIFT])
        say(text, explain_drift(ledger, outcome));

    if (outcome->values[TOTAL_FOREIGN_RELEASES] > 1 && !ledger->checker.is_reentered)
        say(text,
            g_strdup_printf("along the way, %s releases freed another buyer's lock, with no error",
                            COUNT(outcome->values[TOTAL_FOREIGN_RELEASES])));
    if (outcome->values[TOTAL_CANCELLED_ORDERS])
        say(text, g_strdup("cancelling after a failed release did not repair the books"));
}

static char *why_unharmed(const Ledger *ledger, const Outcome *outcome)
{
    int64_t rejected = outcome->values[TOTAL_REJECTED_WRITES];
    if (!ledger->checker.update_is_guarded)
        return g_strdup(ledger->checker.compensates
                            ? "the late order was cancelled and its item put back, so the books "
                              "balance"
                            : "the late holder saw that its lock was gone and placed no order, so "
                              "the books balance");
    if (!rejected)
        return g_strdup("the update protects the stock by itself, so no harm was done");
    return g_strdup_printf("the update protects the stock by itself: %s stale %s rejected",
                           COUNT(rejected), rejected == 1 ? "write was" : "writes were");
}

/* What went wrong in a sale in which nobody lost a lock; NULL if nothing did. */
static char *harmless_trouble(const Ledger *ledger)
{
    if (explain_has_stall(ledger))
        return explain_stall(ledger);
    if (ledger->stalled_since != NEVER && ledger->last_abandoned && ledger->refused_since_abandon) {
        g_autofree char *how = how_abandoned(ledger, ledger->last_abandoned);
        return g_strdup_printf("%s, and the lock that it left turned away all who came after", how);
    }
    for (guint i = 0; i < ledger->injections->len; i++) {
        const Injection *injection = &g_array_index(ledger->injections, Injection, i);
        const Hold *hold = &ledger_entry(ledger, injection->hold)->hold;
        if (fault_hits_server(injection->kind) && hold->lost == NEVER &&
            hold->release == RELEASE_OK)
            return g_strdup_printf("hold %d kept its lock through the %s fault at %s", hold->n,
                                   fault_kind_names[injection->kind], MS(injection->at));
    }
    return NULL;
}

static void say_safety(GString *text, const Ledger *ledger, const Outcome *outcome)
{
    if (say_first_lapse(text, ledger)) {
        say(text, why_unharmed(ledger, outcome));
    } else {
        char *trouble = harmless_trouble(ledger);
        if (trouble)
            say(text, trouble);
        say(text, g_strdup("no two buyers were at work together, and the books balance"));
    }
    if (outcome->values[TOTAL_GAVE_UP] && outcome->values[TOTAL_UNSOLD])
        say(text, g_strdup_printf(
                      "but %s of the purchases gave up, and %s of the stock went unsold",
                      COUNT(outcome->values[TOTAL_GAVE_UP]), COUNT(outcome->values[TOTAL_UNSOLD])));
}

char *explain_verdict(const Ledger *ledger, const Outcome *outcome)
{
    GString *text = g_string_new(NULL);
    switch (outcome->verdict) {
    case VERDICT_CORRUPT:
        say_corruption(text, ledger, outcome);
        break;
    case VERDICT_STUCK:
        say(text, explain_stuck(ledger));
        break;
    case VERDICT_AT_RISK:
        say_first_lapse(text, ledger);
        say(text,
            g_strdup(outcome->cut_short ? "nothing had been oversold when the sale was cut short"
                                        : "the books balance, but it was not the lock that "
                                          "kept them right"));
        break;
    case VERDICT_INCONCLUSIVE:
        say(text, g_strdup("the sale was cut short, and nothing had gone wrong by then"));
        break;
    default:
        say_safety(text, ledger, outcome);
    }
    return g_string_free(text, FALSE);
}
