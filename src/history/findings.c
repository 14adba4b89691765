/* The story of an audited sale: its findings, and as much of its timeline as a report keeps. */
#include "history/explain.h"

#include <string.h>

typedef struct {
    const Ledger *ledger;
    Story *story;
    int64_t found[FINDING_KIND_COUNT];
    guint8 *named; /* by hold number */
} Teller;

/* Counts a finding, and gives the place for its text if it is one of those kept. */
static char **find(Teller *teller, FindingKind kind, Micros at, int32_t hold, int32_t other)
{
    if (++teller->found[kind] > FINDINGS_KEPT_OF_A_KIND) {
        teller->story->findings_omitted++;
        return NULL;
    }
    teller->named[hold] = teller->named[other] = true;
    GArray *findings = teller->story->findings;
    g_array_append_val(findings, ((Finding){kind, at, {hold, other}, NULL}));
    return &g_array_index(findings, Finding, findings->len - 1).text;
}

/* Its lease was over by the time of its release, and of the next grant. */
static Micros lapsed_by(const Ledger *ledger, const Hold *hold, int32_t next)
{
    Micros seen = next ? ledger_entry(ledger, next)->hold.acquired : hold->released;
    return hold->lease_end == NEVER ? seen : MIN(hold->lease_end, seen);
}

static void find_in_release(Teller *teller, const Entry *entry)
{
    const Ledger *ledger = teller->ledger;
    const Hold *hold = &entry->hold;
    int32_t next = entry->last_grant > hold->n ? hold->n + 1 : 0;
    char **text = NULL;
    if (hold->overran)
        text = find(teller, FINDING_OVERRUN, lapsed_by(ledger, hold, next), hold->n, next);
    else if (release_lost_lock(hold->release))
        text = find(teller, FINDING_LOCK_LOST, hold->lost != NEVER ? hold->lost : hold->released,
                    hold->n, next);
    if (text)
        *text = explain_lapse(ledger, hold->n);

    if (hold->release == RELEASE_FOREIGN) {
        int32_t victim = entry->victim <= ledger_holds(ledger) ? entry->victim : 0;
        text = find(teller, FINDING_FOREIGN_RELEASE, hold->released, hold->n, victim);
        if (text)
            *text = g_strdup_printf("hold %d's release %s, and reported success", hold->n,
                                    ledger->checker.is_reentered
                                        ? "left a lock that others had entered since"
                                        : "freed a lock that was by then another's");
    } else if (hold->release == RELEASE_ERROR) {
        text = find(teller, FINDING_RELEASE_ERROR, hold->released, hold->n, 0);
        if (text)
            *text = g_strdup_printf("hold %d's release never reached the server", hold->n);
    }
}

static void find_in_overlap(Teller *teller, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    char **text = find(teller, FINDING_OVERLAP, hold->read, entry->overlapping, hold->n);
    if (!text)
        return;
    g_autofree char *overlap = explain_overlap(teller->ledger, hold->n);
    /* A lapse has no finding of its own if its hold never got as far as a release. */
    Release release = ledger_entry(teller->ledger, entry->overlapping)->hold.release;
    if (teller->ledger->checker.is_exclusive &&
        (release == RELEASE_NONE || release == RELEASE_ERROR)) {
        g_autofree char *lapse = explain_lapse(teller->ledger, entry->overlapping);
        *text = g_strdup_printf("%s: %s", overlap, lapse);
    } else {
        *text = g_steal_pointer(&overlap);
    }
}

static void find_in_order(Teller *teller, const Hold *hold)
{
    char **text = NULL;
    if (hold->duplicate_of)
        text = find(teller, FINDING_DUPLICATE, hold->finished, hold->duplicate_of, hold->n);
    if (text)
        *text = g_strdup_printf("hold %d sold item %d, which hold %d had already sold", hold->n,
                                hold->item, hold->duplicate_of);

    text = hold->oversold ? find(teller, FINDING_OVERSOLD, hold->finished, hold->n, 0) : NULL;
    if (text)
        *text = g_strdup_printf("hold %d placed an order after all %s had been sold", hold->n,
                                count_text(teller->ledger->checker.stock).text);

    const char *fate =
        hold->ending == ENDING_REJECTED    ? "write was stale, and the store rejected it"
        : hold->ending == ENDING_WITHHELD  ? "lock was gone, so it placed no order"
        : hold->ending == ENDING_CANCELLED ? "release failed, so its order was cancelled"
                                           : NULL;
    FindingKind kind = hold->ending == ENDING_CANCELLED ? FINDING_CANCELLED : FINDING_REJECTED;
    text = fate ? find(teller, kind, MAX(hold->finished, hold->released), hold->n, 0) : NULL;
    if (text)
        *text = g_strdup_printf("hold %d's %s", hold->n, fate);
}

/* At most one of each kind, so all are kept. */
static void find_in_sale(Teller *teller, const Closing *closing, const Outcome *outcome)
{
    const Ledger *ledger = teller->ledger;
    if (outcome->values[TOTAL_STOCK_DRIFT])
        *find(teller, FINDING_DRIFT, closing->duration, 0, 0) = explain_drift(ledger, outcome);
    if (closing->stuck)
        *find(teller, FINDING_STUCK, ledger->last_end, ledger->last_abandoned, 0) =
            explain_stuck(ledger);
    if (explain_has_stall(ledger))
        *find(teller, FINDING_STALL, ledger_entry(ledger, ledger->longest_stall_after)->ended,
              ledger->longest_stall_after, ledger->longest_stall_until) = explain_stall(ledger);
    if (ledger->gave_up)
        *find(teller, FINDING_GAVE_UP, closing->duration, 0, 0) =
            g_strdup_printf("%s of the purchases ran out of tries or of waiting time",
                            count_text(ledger->gave_up).text);
}

static int by_time(const void *first, const void *second)
{
    Micros a = ((const Finding *)first)->at, b = ((const Finding *)second)->at;
    return (a > b) - (a < b);
}

static bool is_kept(const Teller *teller, int32_t hold)
{
    return hold <= HOLDS_KEPT || teller->named[hold];
}

/* Copies the items whose hold is kept. */
static void keep(const Teller *teller, GArray *kept, GArray *all, size_t hold_offset)
{
    for (guint i = 0; i < all->len; i++) {
        const char *item = all->data + (size_t)i * g_array_get_element_size(all);
        int32_t hold = 0;
        memcpy(&hold, item + hold_offset, sizeof hold);
        if (is_kept(teller, hold))
            g_array_append_vals(kept, item, 1);
    }
}

Story *audit_story(const Ledger *ledger, const Closing *closing, const Outcome *outcome)
{
    guint8 *named = g_new0(guint8, ledger_holds(ledger) + 1);
    Story *story = story_new();
    Teller teller = {.ledger = ledger, .story = story, .named = named};
    story->outcome = *outcome;
    story->lease = ledger->checker.lease;
    story->lease_is_assumed = ledger->checker.lock_is_opaque;
    story->lock_scope = checker_lock_scope(&ledger->checker);
    story->cause = explain_verdict(ledger, outcome);

    for (int32_t n = 1; n <= ledger_holds(ledger); n++) {
        const Entry *entry = ledger_entry(ledger, n);
        find_in_release(&teller, entry);
        if (entry->hold.overlapped)
            find_in_overlap(&teller, entry);
        find_in_order(&teller, &entry->hold);
    }
    find_in_sale(&teller, closing, outcome);
    g_array_sort(story->findings, by_time);

    for (int32_t n = 1; n <= ledger_holds(ledger); n++)
        if (is_kept(&teller, n) && ledger_entry(ledger, n)->hold.n)
            g_array_append_val(story->holds, ledger_entry(ledger, n)->hold);
    story->holds_omitted = ledger_holds(ledger) - (int64_t)story->holds->len;
    keep(&teller, story->stock_changes, ledger->stock_changes, offsetof(StockChange, hold));
    keep(&teller, story->renewals, ledger->renewals, offsetof(Renewal, hold));
    keep(&teller, story->injections, ledger->injections, offsetof(Injection, hold));
    g_free(named);
    return story;
}
