/*
 * The first release saved a sale's holds, but not the order of its events. This puts the events
 * back in order by their times, and folds them again. What the report says of a hold still stands.
 */
#include "history/migrate.h"

#include "history/account/spans.h"
#include "history/account/steps.h"

/* A report may have been edited, and each number up to a hold's takes memory. */
enum { HIGHEST_HOLD = 1 << 27 };

/* The order of one hold's events at one moment. A fault comes after the phase of its place. */
enum { BEGIN, READ = 2, WORK = 4, WRITE = 6, FINISH = 8, RELEASE = 10, AFTER = 12 };

typedef struct {
    Event event;
    int phase;
    bool comes_first; /* it leads up to an overlap, so it goes before any hold's write */
} Dated;

typedef struct {
    const Story *story;
    GArray *events;    /* of Dated */
    GHashTable *holds; /* by number */
} Rebuild;

static const Hold *saved_hold(const Rebuild *rebuild, int32_t number)
{
    return g_hash_table_lookup(rebuild->holds, GINT_TO_POINTER(number));
}

static void add(Rebuild *rebuild, int phase, Event event)
{
    const Hold *hold = saved_hold(rebuild, event.hold);
    if (!hold || event.at == NEVER)
        return;
    const Hold *next = saved_hold(rebuild, event.hold + 1);
    bool overlaps = hold->overlapped || (next && next->overlapped && next->read == event.at);
    event.at = MAX(event.at, hold->acquired);
    g_array_append_val(rebuild->events, ((Dated){event, phase, overlaps && phase < WORK}));
}

static void add_hold(Rebuild *rebuild, const Hold *hold)
{
    static const Effect effects[] = {[RELEASE_OK] = EFFECT_FREED_OWN,
                                     [RELEASE_LOST] = EFFECT_NONE,
                                     [RELEASE_FOREIGN] = EFFECT_FREED_ANOTHERS};
    int32_t n = hold->n;
    add(rebuild, BEGIN,
        (Event){hold->acquired, .kind = EVENT_GRANTED, .hold = n, .lease = rebuild->story->lease});
    add(rebuild, READ,
        (Event){hold->read, .kind = EVENT_READ, .hold = n, .stock = hold->stock_read});
    Ending ending = hold->ending == ENDING_CANCELLED ? ENDING_ORDERED : hold->ending;
    add(rebuild, FINISH,
        (Event){hold->finished, .kind = EVENT_FINISHED, .hold = n, .ending = ending});
    if (hold->ending == ENDING_UNHEARD)
        add(rebuild, AFTER, (Event){hold->acquired, .kind = EVENT_ABANDONED, .hold = n});

    bool is_answered = hold->release != RELEASE_NONE && hold->release != RELEASE_ERROR;
    if (is_answered)
        add(rebuild, RELEASE,
            (Event){hold->released, .kind = EVENT_REMOVAL, .hold = n,
                    .effect = effects[hold->release]});
    add(rebuild, RELEASE,
        (Event){hold->released, .kind = EVENT_RELEASED, .hold = n,
                .answer = is_answered ? ANSWER_YES : ANSWER_NONE});
}

static void add_fault(Rebuild *rebuild, const Injection *fault)
{
    static const int phases[FAILPOINT_COUNT] = {
        [AT_MID_ACQUIRE] = BEGIN, [AT_GRANT] = BEGIN,           [AT_AFTER_READ] = READ,
        [AT_BEFORE_WRITE] = WORK, [AT_BEFORE_RELEASE] = FINISH, [AT_MID_RELEASE] = FINISH};
    const Hold *hold = saved_hold(rebuild, fault->hold);
    int phase = phases[fault->failpoint] + 1;
    /* What the first release called a partition is now a disconnect. */
    FaultKind kind = fault->kind == FAULT_PARTITION ? FAULT_DISCONNECT : fault->kind;
    add(rebuild, phase,
        (Event){fault->at, .length = fault->length, .kind = EVENT_INJECTED, .hold = fault->hold,
                .fault = kind, .failpoint = fault->failpoint,
                .takes_lock = fault_hits_server(kind) && hold && hold->lost != NEVER});
    if (kind == FAULT_CRASH)
        add(rebuild, phase, (Event){fault->at, .kind = EVENT_ABANDONED, .hold = fault->hold});
}

static void add_stock_changes(Rebuild *rebuild)
{
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    const GArray *changes = rebuild->story->stock_changes;
    list_each(const StockChange, change, changes) {
        const Hold *hold = saved_hold(rebuild, change->hold);
        bool is_first = g_hash_table_add(writers, GINT_TO_POINTER(change->hold));
        bool cancels = !is_first && hold && hold->ending == ENDING_CANCELLED;
        add(rebuild, is_first ? WRITE : AFTER,
            (Event){change->at, .kind = cancels ? EVENT_CANCELLED : EVENT_WROTE,
                    .hold = change->hold, .stock = change->stock});
    }
}

static int by_moment(const void *first, const void *second)
{
    const Dated *a = first, *b = second;
    if (a->event.at != b->event.at)
        return a->event.at < b->event.at ? -1 : 1;
    if (a->comes_first != b->comes_first)
        return b->comes_first - a->comes_first;
    return a->event.hold != b->event.hold ? a->event.hold - b->event.hold : a->phase - b->phase;
}

static void fold(Checker *checker, Rebuild *rebuild)
{
    const Story *story = rebuild->story;
    list_each(Hold, hold, story->holds)
        add_hold(rebuild, hold);
    list_each(Injection, injection, story->injections)
        add_fault(rebuild, injection);
    list_each(const Renewal, renewal, story->renewals) {
        Event event = {renewal->at, .lease = story->lease, .hold = renewal->hold};
        event.kind = EVENT_EXTENDED;
        if (renewal->renewed)
            add(rebuild, WORK, event);
        event.kind = EVENT_RENEWAL;
        event.answer = renewal->renewed ? ANSWER_YES : ANSWER_NONE;
        add(rebuild, WORK, event);
    }
    add_stock_changes(rebuild);
    g_array_sort(rebuild->events, by_moment);
    list_each(Dated, dated, rebuild->events) {
        Event *event = &dated->event;
        event->requested = event->kind == EVENT_GRANTED ? NEVER : event->requested;
        checker_add(checker, event);
    }
    checker_close(checker);
}

/* Whether the holds have rising numbers that the checker can hold. */
static bool can_migrate(const Story *story)
{
    int32_t last = 0;
    for (guint i = 0; i < story->holds->len; last = g_array_index(story->holds, Hold, i++).n)
        if (g_array_index(story->holds, Hold, i).n <= last)
            return false;
    return last <= HIGHEST_HOLD;
}

bool report_migrate(Report *report, GError **error)
{
    Story *story = report->story;
    if (!story || story->steps->len)
        return true;
    if (!can_migrate(story))
        return bad_input(error,
                         "holds must have rising numbers from 1 to %s; the report was changed "
                         "after it was written, so run its command again",
                         count_text(HIGHEST_HOLD).text);
    const Outcome *outcome = &story->outcome;
    double stock =
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(report->scenario, "stock"));
    g_autoptr(Checker) checker = checker_new();
    checker_open(checker, &(CheckerConfig){.lease = story->lease,
                                           .is_exclusive = story->lock_scope == SCOPE_ALL,
                                           .is_per_host = story->lock_scope == SCOPE_HOST,
                                           .lock_is_opaque = story->lease_is_assumed,
                                           .wants_story = true});
    checker_set_first_stock(checker, checker_add_key(checker, NULL),
                            stock >= 0 && stock <= INT32_MAX ? (int64_t)stock : NO_FIGURE);
    if (!outcome->stock_unknown)
        checker_set_final_stock(checker, 0, outcome->values[TOTAL_FINAL_STOCK]);

    g_autoptr(GArray) events = list_new(sizeof(Dated), NULL);
    g_autoptr(GHashTable) holds = g_hash_table_new(NULL, NULL);
    for (Hold *hold = (Hold *)story->holds->data; g_hash_table_size(holds) < story->holds->len;
         hold++)
        g_hash_table_insert(holds, GINT_TO_POINTER(hold->n), hold);
    fold(checker, &(Rebuild){story, events, holds});
    list_each(Hold, hold, story->holds) {
        g_clear_pointer(&hold->spans, g_array_unref);
        entry_of(checker, hold->n)->hold = *hold;
    }

    Closing closing = {.cut_short = report->cut_short != NULL,
                       .stuck = outcome->verdict == VERDICT_STUCK,
                       .duration = outcome->values[TOTAL_DURATION]};
    spans_add(checker, &closing, story);
    steps_add(checker, &closing, story);
    return true;
}
