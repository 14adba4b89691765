#include "history/account/moments.h"

/* Events are placed this far apart, so that other moments fit between them. */
enum { SPACING = 8, RENEWALS_TOLD = 3 };

typedef struct {
    const Checker *checker;
    const Closing *closing;
    GArray *moments;
    guint recorded; /* the first so many have an event behind them, and are sorted */
} Sorter;

/* A long hold renews many times, so only its first few renewals become steps. */
typedef struct {
    bool is_kept;
    uint8_t renewals[ANSWER_NONE + 1];
} Told;

static int64_t place_of(uint32_t order)
{
    return (int64_t)order * SPACING;
}

static Moment *add(Sorter *sorter, StepKind kind, const Entry *entry, Micros at, uint32_t order)
{
    Moment moment = {.kind = kind, .at = at, .place = place_of(order), .order = order};
    moment.entry = entry;
    moment.key = entry ? entry->key : 0;
    g_array_append_val(sorter->moments, moment);
    return &g_array_index(sorter->moments, Moment, sorter->moments->len - 1);
}

/*
 * A release is recorded when its reply comes, which on a real server can be before the grant that
 * it undid is recorded, or after the grant that it made room for. It belongs between the two.
 */
static void place_release(const Checker *checker, Moment *release)
{
    const Entry *entry = release->entry;
    const Entry *owner = entry->is_freed ? entry
                         : entry->victim ? entry_of(checker, entry->victim)
                                         : NULL;
    if (!owner || !checker->config.is_exclusive || checker->config.is_reentered)
        return;
    release->place = MAX(release->place, place_of(owner->order[MARK_BEGIN]) + 2);
    if (!owner->next)
        return;
    const Entry *next = entry_of(checker, owner->next);
    int64_t latest = place_of(next->order[MARK_BEGIN]) - 2;
    uint32_t last_act = entry->hold.finished <= entry->ended ? entry->order[MARK_FINISH] : 0;
    if (latest > place_of(MAX(last_act, entry->order[MARK_READ])) && latest < release->place) {
        release->place = latest;
        release->at = MIN(release->at, next->hold.acquired);
    }
}

static void add_hold(Sorter *sorter, const Entry *entry)
{
    const Hold *hold = &entry->hold;
    bool has_lock = checker_lock_scope(&sorter->checker->config) != SCOPE_NONE;
    if (has_lock || hold->read == NEVER) {
        StepKind kind = entry->is_granted || entry->was_regained ? STEP_GRANT : STEP_ADMIT;
        add(sorter, kind, entry, hold->acquired, entry->order[MARK_BEGIN])->fate =
            ownership_end(sorter->checker, entry, sorter->closing).fate;
    }
    if (hold->read != NEVER)
        add(sorter, STEP_READ, entry, hold->read, entry->order[MARK_READ]);
    if (hold->finished != NEVER)
        add(sorter, STEP_FINISH, entry, hold->finished, entry->order[MARK_FINISH]);
    if (entry->ended != NEVER && hold->released == NEVER) {
        add(sorter, STEP_LEAVE, entry, entry->ended, entry->order[MARK_END]);
    } else if (entry->ended != NEVER && has_lock) {
        Moment *release = add(sorter, STEP_RELEASE, entry, entry->ended, entry->order[MARK_END]);
        if (entry->told != ANSWER_NONE)
            place_release(sorter->checker, release);
    }
}

static bool is_worth_telling(const Detail *detail, Told *told)
{
    if (detail->kind != STEP_RENEWAL)
        return told->is_kept || !detail->hold;
    bool is_news = detail->effect || told->renewals[detail->answer] < RENEWALS_TOLD;
    told->renewals[detail->answer] += told->renewals[detail->answer] < RENEWALS_TOLD;
    return told->is_kept && is_news;
}

static void add_details(Sorter *sorter, const GArray *details, Told *told)
{
    list_each(const Detail, detail, details) {
        bool is_timed = detail->kind == STEP_EXPIRY || detail->kind == STEP_LOSS;
        if (!is_worth_telling(detail, &told[detail->hold]) || is_timed)
            continue;
        const Entry *entry = detail->hold ? entry_of(sorter->checker, detail->hold) : NULL;
        Moment *moment = add(sorter, detail->kind, entry, detail->at, detail->order);
        moment->detail = detail;
        moment->key = entry ? entry->key : detail->key;
        moment->place +=
            detail->kind == STEP_ROLLBACK; /* A rollback follows the end of its hold. */
    }
}

/* Adds a moment that no event marks: by its time, but after one event and before another. */
static Moment *add_timed(Sorter *sorter, StepKind kind, const Entry *entry, Micros at,
                         uint32_t after, uint32_t before)
{
    guint low = 0, high = sorter->recorded;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(sorter->moments, Moment, middle).at < at)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t next = low < sorter->recorded ? g_array_index(sorter->moments, Moment, low).place
                                          : place_of(UINT32_MAX);
    Moment *moment = add(sorter, kind, entry, at, 0);
    moment->place = MAX(MIN(next, place_of(before)) - 1, place_of(after) + 1);
    return moment;
}

/* The release that freed the victim's lock has been placed; the loss comes straight after it. */
static void add_loss_to_release(Sorter *sorter, const Entry *victim)
{
    const Entry *taker = entry_of(sorter->checker, victim->taken_by);
    Moment release = {.entry = taker, .at = victim->hold.lost};
    release.place = place_of(MAX(victim->order[MARK_TAKEN], taker->order[MARK_END]));
    if (taker->told != ANSWER_NONE)
        place_release(sorter->checker, &release);
    Moment *loss = add(sorter, STEP_LOSS, victim, release.at, 0);
    loss->place = release.place + 1;
    loss->fate = LOCK_TAKEN;
}

static void add_lock_end(Sorter *sorter, const Entry *entry)
{
    LockEnd end = ownership_end(sorter->checker, entry, sorter->closing);
    if (end.fate == LOCK_TAKEN && entry->taker == TAKER_RELEASE) {
        add_loss_to_release(sorter, entry);
        return;
    }
    if (end.fate != LOCK_EXPIRED && end.fate != LOCK_TAKEN && end.fate != LOCK_VANISHED)
        return;
    bool is_early_expiry = end.fate == LOCK_TAKEN && entry->taker == TAKER_FAULT &&
                           entry->taker_fault == FAULT_CLOCK_JUMP;
    uint32_t after = entry->order[end.fate == LOCK_TAKEN && entry->taker ? MARK_TAKEN : MARK_BEGIN];
    if (end.fate == LOCK_VANISHED)
        after = MAX(after, end.proof - 1);
    bool is_at_once = end.fate == LOCK_TAKEN && entry->taker && !is_early_expiry;
    StepKind kind = end.fate == LOCK_EXPIRED || is_early_expiry ? STEP_EXPIRY : STEP_LOSS;
    add_timed(sorter, kind, entry, end.at, after, is_at_once ? after : end.proof)->fate = end.fate;
}

static void add_loss_before_regain(Sorter *sorter, const Entry *entry, const Detail *loss)
{
    bool has_expired = loss->kind == STEP_EXPIRY;
    uint32_t after = has_expired   ? entry->order[MARK_BEGIN]
                     : loss->taken ? loss->taken
                                   : loss->order - 1;
    add_timed(sorter, loss->kind, entry, loss->at, after, loss->order)->fate =
        has_expired   ? LOCK_EXPIRED
        : loss->taken ? LOCK_TAKEN
                      : LOCK_VANISHED;
}

static void add_timed_details(Sorter *sorter, const GArray *details, const Told *told)
{
    list_each(const Detail, detail, details) {
        if (!told[detail->hold].is_kept)
            continue;
        const Entry *entry = entry_of(sorter->checker, detail->hold);
        if (detail->kind == STEP_EXPIRY || detail->kind == STEP_LOSS)
            add_loss_before_regain(sorter, entry, detail);
        else if (detail->kind == STEP_FAULT && detail->fault == FAULT_PAUSE &&
                 detail->at + detail->length <= sorter->closing->duration)
            add_timed(sorter, STEP_WAKE, entry, detail->at + detail->length, detail->order,
                      UINT32_MAX);
    }
}

static int by_place(const void *first, const void *second)
{
    const Moment *a = first, *b = second;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->at > b->at) - (a->at < b->at);
}

GArray *moments_of(const Checker *checker, const Closing *closing, const Story *story)
{
    Sorter sorter = {checker, closing, g_array_new(FALSE, FALSE, sizeof(Moment)), 0};
    g_autofree Told *told = g_new0(Told, (size_t)checker->entries.count + 1);
    for (guint i = 0; i < story->holds->len; i++) {
        int32_t hold = g_array_index(story->holds, Hold, i).n;
        told[hold].is_kept = true;
        add_hold(&sorter, entry_of(checker, hold));
    }
    add_details(&sorter, checker->details, told);
    add_details(&sorter, checker->faults, told);
    g_array_sort(sorter.moments, by_place);
    sorter.recorded = sorter.moments->len;

    for (guint i = 0; i < story->holds->len; i++)
        add_lock_end(&sorter, entry_of(checker, g_array_index(story->holds, Hold, i).n));
    add_timed_details(&sorter, checker->details, told);
    add_timed_details(&sorter, checker->faults, told);
    g_array_sort(sorter.moments, by_place);

    Micros now = 0;
    list_each(Moment, moment, sorter.moments)
        now = moment->at = MAX(now, moment->at);
    return sorter.moments;
}
