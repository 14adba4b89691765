#include "history/account/findings.h"

#include "history/account/explain.h"
#include "history/account/orders.h"

typedef struct {
    const Checker *checker;
    Story *story;
    int64_t found[FINDING_KIND_COUNT];
} Finder;

/* Counts a finding, and gives the place for its text if it is one of those kept. */
static char **find(Finder *finder, FindingKind kind, Micros at, int32_t hold, int32_t other)
{
    if (++finder->found[kind] > FINDINGS_KEPT_OF_A_KIND) {
        finder->story->findings_omitted++;
        return NULL;
    }
    GArray *findings = finder->story->findings;
    g_array_append_val(findings, ((Finding){.kind = kind, .at = at, .holds = {hold, other}}));
    return &g_array_index(findings, Finding, findings->len - 1).text;
}

static void find_lost_lock(Finder *finder, const Entry *entry)
{
    const Checker *checker = finder->checker;
    const Hold *hold = &entry->hold;
    int32_t next = entry->latest_grant > hold->n ? entry->next : 0;
    Micros seen = MIN(ownership_gone_by(checker, entry), MAX(hold->released, hold->acquired));
    char **text = NULL;
    if (hold->overran)
        text = find(finder, FINDING_OVERRUN,
                    hold->lease_end == NEVER ? seen : MIN(hold->lease_end, seen), hold->n, next);
    else if (entry->removal == EFFECT_MISSED)
        text = find(finder, FINDING_RELEASE_ERROR, hold->released, hold->n, 0);
    else if (!entry->is_granted && checker->config.is_exclusive)
        text = find(finder, FINDING_LOCK_LOST, hold->acquired, hold->n, 0);
    else if (release_lost_lock(hold->release) || entry->was_regained)
        text =
            find(finder, FINDING_LOCK_LOST, hold->lost != NEVER ? hold->lost : seen, hold->n, next);
    if (text)
        *text = explain_lapse(checker, hold->n);
}

static const char *why_unanswered(const Checker *checker, const Entry *entry)
{
    if (entry->is_freed)
        return "reached the server only after it had timed out";
    return fault_on(checker, entry->hold.n, FAULT_PARTITION) ? "timed out"
                                                             : "never reached the server";
}

static void find_in_release(Finder *finder, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    char **text = NULL;
    if (hold->release == RELEASE_FOREIGN)
        text = find(finder, FINDING_FOREIGN_RELEASE, hold->released, hold->n, entry->victim);
    if (text)
        *text = g_strdup_printf("hold %d's release %s%s", hold->n,
                                finder->checker->config.is_reentered
                                    ? "left a lock that others had entered since"
                                    : "deleted another buyer's lock",
                                entry->told == ANSWER_YES ? ", and reported success" : "");

    text = hold->release == RELEASE_ERROR
               ? find(finder, FINDING_RELEASE_ERROR, hold->released, hold->n, 0)
               : NULL;
    if (text)
        *text = g_strdup_printf("hold %d's release %s", hold->n,
                                why_unanswered(finder->checker, entry));
}

static void find_in_overlap(Finder *finder, const Entry *entry)
{
    const Checker *checker = finder->checker;
    const Hold *hold = &entry->hold;
    char **text = find(finder, FINDING_OVERLAP, hold->read, entry->overlapping, hold->n);
    if (!text)
        return;
    g_autofree char *overlap = explain_overlap(checker, hold->n);
    /* A lapse has no finding of its own if its hold never got as far as a release. */
    Release release = entry_of(checker, entry->overlapping)->hold.release;
    if (checker->config.is_exclusive && entry->is_granted &&
        (release == RELEASE_NONE || release == RELEASE_ERROR)) {
        g_autofree char *lapse = explain_lapse(checker, entry->overlapping);
        *text = g_strdup_printf("%s: %s", overlap, lapse);
    } else {
        *text = g_steal_pointer(&overlap);
    }
}

static void find_in_order(Finder *finder, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    char **text = NULL;
    if (hold->duplicate_of)
        text = find(finder, FINDING_DUPLICATE, hold->finished, hold->duplicate_of, hold->n);
    if (text)
        *text = g_strdup_printf("hold %d sold %s, which hold %d had already sold", hold->n,
                                item_words(first_item_of_both(finder->checker, hold)).text,
                                hold->duplicate_of);

    text = hold->oversold ? find(finder, FINDING_OVERSOLD, hold->finished, hold->n, 0) : NULL;
    if (text)
        *text =
            g_strdup_printf(hold->units > 1 ? "hold %d ordered more than was left of the %s"
                                            : "hold %d placed an order after all %s had been sold",
                            hold->n, COUNT(key_state(finder->checker, entry->key)->stock));

    text = hold->repeat_of
               ? find(finder, FINDING_REPEAT_ORDER, hold->finished, hold->repeat_of, hold->n)
               : NULL;
    if (text)
        *text = explain_repeat(finder->checker, hold->n);

    text = entry->is_returned_twice
               ? find(finder, FINDING_DOUBLE_RETURN, hold->finished, hold->n, 0)
               : NULL;
    if (text)
        *text = explain_double_return(finder->checker, hold->n);

    const char *fate =
        hold->ending == ENDING_REJECTED    ? "write was stale, and the store rejected it"
        : hold->ending == ENDING_WITHHELD  ? "lock was gone, so it placed no order"
        : hold->ending == ENDING_CANCELLED ? "release failed, so its order was cancelled"
                                           : NULL;
    bool is_cancelled = hold->ending == ENDING_CANCELLED;
    text =
        fate ? find(finder, is_cancelled ? FINDING_CANCELLED : FINDING_REJECTED,
                    is_cancelled ? MAX(hold->finished, hold->released) : hold->finished, hold->n, 0)
             : NULL;
    if (text)
        *text = g_strdup_printf("hold %d's %s", hold->n, fate);
}

/* Findings about the whole sale. There is at most one of each kind, so all are kept. */
static void find_in_sale(Finder *finder, const Closing *closing)
{
    const Checker *checker = finder->checker;
    const Stall *stall = &checker->longest_stall;
    if (finder->story->outcome.values[TOTAL_STOCK_DRIFT]) {
        GArray *findings = finder->story->findings;
        *find(finder, FINDING_DRIFT, closing->duration, 0, 0) = explain_drift(checker);
        g_array_index(findings, Finding, findings->len - 1).key =
            g_intern_string(first_drifted_key(checker)->name);
    }
    if (closing->stuck && !closing->deadlock) {
        const KeyState *key = key_state(checker, closing->stuck_key);
        *find(finder, FINDING_STUCK, key->lock.last_end, key->last_left, 0) =
            explain_stuck(checker, closing->stuck_key);
    }
    if (explain_has_stall(checker))
        *find(finder, FINDING_STALL, entry_of(checker, stall->after)->ended, stall->after,
              stall->until) = explain_stall(checker);
    if (checker->gave_up)
        *find(finder, FINDING_GAVE_UP, closing->duration, 0, 0) = g_strdup_printf(
            "%s of the purchases ran out of tries or of waiting time", COUNT(checker->gave_up));
}

static void find_deadlocks(Finder *finder)
{
    const Deadlocks *deadlocks = &finder->checker->deadlocks;
    for (int32_t number = 1; number <= deadlock_count(deadlocks); number++) {
        const Deadlock *deadlock = deadlock_at(deadlocks, number);
        const StalledHold *members = deadlock_members(deadlocks, number);
        char **text = find(finder, FINDING_DEADLOCK, deadlock->at,
                           members[deadlock->count - 1].last_hold, members->hold);
        if (text)
            *text = explain_deadlock(finder->checker, number);
    }
}

void findings_add(const Checker *checker, const Closing *closing, Story *story)
{
    Finder finder = {.checker = checker, .story = story};
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        const Entry *entry = entry_of(checker, n);
        if (!entry->hold.n)
            continue;
        find_lost_lock(&finder, entry);
        find_in_release(&finder, entry);
        if (entry->hold.overlapped)
            find_in_overlap(&finder, entry);
        find_in_order(&finder, entry);
    }
    find_deadlocks(&finder);
    find_in_sale(&finder, closing);
    story_sort_findings(story);
}
