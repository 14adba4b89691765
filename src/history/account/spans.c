#include "history/account/spans.h"

#include "history/ownership.h"

static void add(Hold *hold, SpanKind kind, Micros from, Micros to)
{
    g_array_append_val(hold->spans, ((Span){kind, from, MAX(from, to)}));
}

/* When its buyer stopped acting as the lock's holder. */
static Micros let_go_at(const Entry *entry, const Closing *closing)
{
    return MAX(entry->ended != NEVER ? entry->ended : closing->duration, entry->hold.acquired);
}

static Micros work_ended_at(const Entry *entry, const Closing *closing)
{
    const Hold *hold = &entry->hold;
    if (hold->finished != NEVER)
        return hold->finished;
    return entry->section && hold->ending == ENDING_UNFINISHED ? closing->duration
                                                               : let_go_at(entry, closing);
}

/* From each loss of its lock until the renewal that made the lock its own again. */
static void add_lapses_before_regain(const Checker *checker, Hold *hold)
{
    const Detail *loss = NULL;
    list_each(const Detail, detail, checker->details) {
        if (detail->hold != hold->n)
            continue;
        if (loss)
            add(hold, loss->kind == STEP_EXPIRY ? SPAN_LAPSED : SPAN_TAKEN, loss->at, detail->at);
        loss = detail->kind == STEP_EXPIRY || detail->kind == STEP_LOSS ? detail : NULL;
    }
}

static void add_lock_spans(const Checker *checker, const Closing *closing, Hold *hold)
{
    const Entry *entry = entry_of(checker, hold->n);
    LockEnd end = ownership_end(checker, entry, closing);
    Micros let_go = let_go_at(entry, closing), done = MAX(let_go, work_ended_at(entry, closing));
    if (end.fate == LOCK_NEVER_HAD) {
        add(hold, SPAN_UNLOCKED, hold->acquired, done);
        return;
    }
    bool is_cut_short = end.fate == LOCK_EXPIRED || end.fate == LOCK_TAKEN;
    if (hold->lease_end != NEVER)
        add(hold, SPAN_LEASE, hold->acquired, is_cut_short ? end.at : hold->lease_end);
    bool is_lost = end.fate != LOCK_FREED && end.fate != LOCK_KEPT &&
                   (end.at < let_go || (release_lost_lock(hold->release) && end.at == let_go));
    add(hold, SPAN_HELD, hold->acquired, is_lost ? end.at : let_go);
    if (entry->was_regained)
        add_lapses_before_regain(checker, hold);
    if (is_lost)
        add(hold, end.fate == LOCK_EXPIRED || hold->overran ? SPAN_LAPSED : SPAN_TAKEN, end.at,
            done);
    else if (done > let_go)
        add(hold, SPAN_UNLOCKED, let_go, done);
    if (end.at > let_go)
        add(hold, SPAN_LEFT, let_go, end.at);
}

void spans_add(const Checker *checker, const Closing *closing, Story *story)
{
    /* For each key, until when some earlier hold is still at work. */
    g_autofree Micros *busy_until = g_new0(Micros, checker->keys->len);
    list_each(Hold, hold, story->holds) {
        const Entry *entry = entry_of(checker, hold->n);
        hold->spans = g_array_sized_new(FALSE, FALSE, sizeof(Span), 3);
        if (hold->requested != NEVER && hold->requested < hold->acquired)
            add(hold, SPAN_WAITING, hold->requested, hold->acquired);
        add_lock_spans(checker, closing, hold);

        Micros *busy = &busy_until[entry->key], done = work_ended_at(entry, closing);
        if (entry->overlapping)
            *busy = MAX(*busy, work_ended_at(entry_of(checker, entry->overlapping), closing));
        if (hold->overlapped)
            add(hold, SPAN_OVERLAP, MAX(hold->read, hold->acquired), MIN(done, *busy));
        if (entry->section)
            *busy = MAX(*busy, done);
    }
}
