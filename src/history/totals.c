/* From the holds to the totals and the verdict. Each key has books of its own. */
#include "history/ownership.h"
#include "history/timing.h"

/* What is counted for one key. */
typedef struct {
    CriticalSection longest;  /* of those begun so far, the one that lasts longest */
    int32_t unexcused_until;  /* the same, among those that count */
    int32_t lowest, highest;  /* of the items sold */
    size_t first_seller;      /* where its items begin in the table of sellers */
    int64_t orders, put_back; /* an item that was put back may be sold again */
    int64_t oversold, duplicates;
    /* How much drift the unfinished updates of a stopped sale can explain. */
    int64_t updates_in_flight, unsettled_orders;
} Books;

/* on_lost_lock kept this hold's order off the books, so its lapse did no harm. */
static bool is_excused(const Hold *hold)
{
    return hold->ending == ENDING_CANCELLED || hold->ending == ENDING_WITHHELD;
}

/* An order that compensation might still have cancelled, had the sale gone on. */
static bool is_unsettled(const Checker *checker, const Entry *entry)
{
    return checker->config.compensates && entry->hold.ending == ENDING_ORDERED &&
           (entry->is_compensating || entry->ended == NEVER);
}

/* Returns whether any hold that counts lost its lock. */
static bool count_holds(Checker *checker, bool was_stopped, Books *books, int64_t *totals)
{
    bool at_risk = false;
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        Entry *entry = entry_of(checker, n);
        Hold *hold = &entry->hold;
        if (hold->is_uncertain)
            continue;
        if (entry->is_freed)
            hold->lost = NEVER;
        hold->overran = ownership_overran(checker, entry);
        totals[TIMING_HOLD_COUNT]++;
        totals[TOTAL_OVERRUNS] += hold->overran;
        totals[TOTAL_FAILED_RELEASES] += hold->release > RELEASE_OK;
        totals[TOTAL_FOREIGN_RELEASES] += hold->release == RELEASE_FOREIGN;
        totals[TOTAL_REJECTED_WRITES] +=
            hold->ending == ENDING_REJECTED || hold->ending == ENDING_WITHHELD;
        totals[TOTAL_CANCELLED_ORDERS] += hold->ending == ENDING_CANCELLED;
        books[entry->key].put_back += hold->ending == ENDING_CANCELLED;
        at_risk |= (release_lost_lock(hold->release) || entry->was_regained) && !is_excused(hold);
        if (!was_stopped)
            continue;
        books[entry->key].updates_in_flight += entry->section && hold->ending == ENDING_UNFINISHED;
        books[entry->key].unsettled_orders += is_unsettled(checker, entry);
    }
    return at_risk;
}

/* Returns whether two holds that both count were at work together. */
static bool count_overlaps(Checker *checker, Books *all_books, int64_t *totals)
{
    bool at_risk = false;
    for (int32_t number = 1; number <= (int32_t)checker->sections->len; number++) {
        CriticalSection section = g_array_index(checker->sections, CriticalSection, number - 1);
        Entry *entry = entry_of(checker, section.hold);
        Books *books = &all_books[entry->key];
        if (entry->hold.is_uncertain)
            continue;
        if (books->longest.until >= number) {
            entry->hold.overlapped = true;
            entry->overlapping = books->longest.hold;
            totals[TOTAL_OVERLAPS]++;
        }
        if (section.until >= books->longest.until)
            books->longest = section;
        if (!is_excused(&entry->hold)) {
            at_risk |= books->unexcused_until >= number;
            books->unexcused_until = MAX(books->unexcused_until, section.until);
        }
    }
    return at_risk;
}

/* The hold that placed this order; NULL if the order no longer stands. */
static Entry *standing_order(const Checker *checker, guint index)
{
    Entry *entry = entry_of(checker, g_array_index(checker->orders, int32_t, index));
    return entry->hold.ending == ENDING_ORDERED ? entry : NULL;
}

/* A table with a place for the first seller of each item of each key. */
static int32_t *new_seller_table(const Checker *checker, Books *all_books)
{
    for (guint key = 0; key < checker->keys->len; key++) {
        all_books[key].lowest = INT32_MAX;
        all_books[key].highest = INT32_MIN;
    }
    for (guint i = 0; i < checker->orders->len; i++) {
        const Entry *entry = standing_order(checker, i);
        if (!entry || entry->hold.item == NO_FIGURE)
            continue;
        Books *books = &all_books[entry->key];
        books->lowest = MIN(books->lowest, entry->hold.item);
        books->highest = MAX(books->highest, entry->hold.item);
    }
    size_t size = 0;
    for (Books *books = all_books; books < all_books + checker->keys->len; books++) {
        books->first_seller = size;
        size += (size_t)MAX((int64_t)books->highest - books->lowest + 1, 0);
    }
    return g_new0(int32_t, size + 1);
}

static void count_orders(Checker *checker, Books *all_books, int64_t *totals)
{
    g_autofree int32_t *sellers = new_seller_table(checker, all_books);
    for (guint i = 0; i < checker->orders->len; i++) {
        Entry *entry = standing_order(checker, i);
        if (!entry)
            continue;
        Hold *hold = &entry->hold;
        Books *books = &all_books[entry->key];
        int64_t stock = key_state(checker, entry->key)->stock;
        hold->oversold = ++books->orders > stock && stock != NO_FIGURE;
        books->oversold += hold->oversold;
        totals[TOTAL_LAST_ORDER] = MAX(totals[TOTAL_LAST_ORDER], hold->finished);
        if (hold->item == NO_FIGURE)
            continue;
        int32_t *seller = &sellers[books->first_seller + (size_t)(hold->item - books->lowest)];
        if (!*seller) {
            *seller = hold->n;
        } else if (books->put_back-- <= 0) {
            hold->duplicate_of = *seller;
            books->duplicates++;
        }
    }
}

static int64_t drift_of(const KeyState *key, const Books *books)
{
    if (key->stock == NO_FIGURE || key->final_stock == NO_FIGURE)
        return 0;
    int64_t drift = key->final_stock - (key->stock - books->orders);
    return drift < 0 ? MIN(drift + books->updates_in_flight, 0)
                     : MAX(drift - books->unsettled_orders, 0);
}

/* Returns whether the books are corrupt. One key's drift never cancels that of another. */
static bool balance_books(Checker *checker, const Books *all_books, int64_t *totals)
{
    bool is_corrupt = false;
    int64_t stock = 0, gained = 0, leaked = 0;
    for (int32_t number = 0; number < (int32_t)checker->keys->len; number++) {
        KeyState *key = key_state(checker, number);
        const Books *books = &all_books[number];
        key->drift = drift_of(key, books);
        *(key->drift > 0 ? &gained : &leaked) += ABS(key->drift);
        stock += key->stock == NO_FIGURE ? 0 : key->stock;
        totals[TOTAL_FINAL_STOCK] += key->final_stock == NO_FIGURE ? 0 : key->final_stock;
        totals[TOTAL_ORDERS] += books->orders;
        totals[TOTAL_OVERSOLD] += books->oversold;
        totals[TOTAL_DUPLICATE_ITEMS] += books->duplicates;
        is_corrupt |= MAX(books->oversold, books->duplicates) > books->unsettled_orders;
    }
    totals[TOTAL_STOCK_DRIFT] = gained ? gained + leaked : -leaked;
    totals[TOTAL_UNSOLD] = MAX(MIN(stock, checker->config.purchases) - totals[TOTAL_ORDERS], 0);
    return is_corrupt || totals[TOTAL_STOCK_DRIFT] != 0;
}

Outcome checker_outcome(Checker *checker, const Closing *closing)
{
    if (closing->stuck)
        ownership_still_refuses(checker, closing->stuck_key, closing->duration);
    else
        ownership_count_last_stalls(checker);
    Outcome outcome = {
        .seed = closing->seed,
        .cut_short = closing->cut_short,
        .jammed = closing->stuck,
        .stock_unknown = closing->stock_unknown,
        .values[TOTAL_GAVE_UP] = checker->gave_up,
        .values[TOTAL_DURATION] = closing->duration,
        .values[TOTAL_LOCK_ROUND_TRIPS] = closing->lock_round_trips,
        .values[TIMING_STALL_MAX] = MAX(checker->longest_stall.length, checker->longest_open_stall),
    };
    g_autofree Books *books = g_new0(Books, checker->keys->len + 1);
    bool was_stopped = closing->cut_short || closing->stuck;
    bool lost_lock = count_holds(checker, was_stopped, books, outcome.values);
    bool overlapped = count_overlaps(checker, books, outcome.values);
    count_orders(checker, books, outcome.values);
    time_holds(checker, &outcome);

    if (balance_books(checker, books, outcome.values))
        outcome.verdict = VERDICT_CORRUPT;
    else if (closing->stuck)
        outcome.verdict = VERDICT_STUCK;
    else if ((lost_lock || overlapped) && !checker->config.update_is_guarded)
        outcome.verdict = VERDICT_AT_RISK;
    else
        outcome.verdict = closing->cut_short ? VERDICT_INCONCLUSIVE : VERDICT_SAFE;
    return outcome;
}
