/* From the holds to the totals and the verdict. Each key has books of its own. */
#include "history/ownership.h"
#include "history/timing.h"

/* What is counted for one key. */
typedef struct {
    CriticalSection longest; /* of those begun so far, the one that lasts longest */
    int32_t unexcused_until; /* the same, among those that count */
    int32_t lowest, highest; /* of the items sold */
    size_t first_seller;     /* where its items begin in the table of sellers */
    int64_t units, put_back; /* an item that was put back may be sold again */
    int64_t oversold, duplicates;
    /* How much drift the unfinished updates of a stopped sale can explain. */
    int64_t units_in_flight, unsettled_units;
} Books;

static Books *new_books(const Checker *checker)
{
    Books *books = g_new(Books, checker->keys->len + 1);
    for (guint key = 0; key <= checker->keys->len; key++)
        books[key] = (Books){.lowest = INT32_MAX, .highest = INT32_MIN};
    return books;
}

/* on_lost_lock kept this hold's order off the books, so its lapse did no harm. */
static bool is_excused(const Hold *hold)
{
    return hold->ending == ENDING_CANCELLED || hold->ending == ENDING_WITHHELD;
}

/* An order that might still have been taken back, had the sale gone on. */
static bool is_unsettled(const Checker *checker, const Entry *entry)
{
    return entry->hold.ending == ENDING_ORDERED &&
           (entry->is_compensating || (checker->config.compensates && entry->ended == NEVER));
}

/* Returns whether any hold that counts lost its lock, or was returned twice. */
static bool count_holds(Checker *checker, bool was_stopped, Books *books, int64_t *totals)
{
    bool at_risk = false;
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        Entry *entry = entry_of(checker, n);
        Hold *hold = &entry->hold;
        if (entry->is_freed)
            hold->lost = NEVER;
        hold->overran = ownership_overran(checker, entry);
        totals[TIMING_HOLD_COUNT]++;
        totals[TOTAL_OVERRUNS] += hold->overran;
        totals[TOTAL_FAILED_RELEASES] += hold->release > RELEASE_OK;
        totals[TOTAL_FOREIGN_RELEASES] += hold->release == RELEASE_FOREIGN;
        totals[TOTAL_REJECTED_WRITES] +=
            hold->ending == ENDING_REJECTED || hold->ending == ENDING_WITHHELD;
        if (hold_is_taken_back(hold)) {
            totals[hold->ending == ENDING_RETURNED ? TOTAL_RETURNED_ORDERS
                                                   : TOTAL_CANCELLED_ORDERS] += !hold->follows;
            books[entry->key].put_back += hold->ending == ENDING_RETURNED ? 0 : hold->units;
        }
        at_risk |= (release_lost_lock(hold->release) || entry->was_regained) && !is_excused(hold);
        at_risk |= entry->is_returned_twice; /* another error may have hidden the units it added */
        if (!was_stopped)
            continue;
        if (entry->section && hold->ending == ENDING_UNFINISHED)
            books[entry->key].units_in_flight += hold->units;
        books[entry->key].unsettled_units += is_unsettled(checker, entry) ? hold->units : 0;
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
    for (guint i = 0; i < checker->orders->len; i++) {
        const Entry *entry = standing_order(checker, i);
        if (!entry || entry->hold.item == NO_FIGURE)
            continue;
        Books *books = &all_books[entry->key];
        books->lowest = MIN(books->lowest, entry->hold.item - entry->hold.units + 1);
        books->highest = MAX(books->highest, entry->hold.item);
    }
    size_t size = 0;
    for (Books *books = all_books; books < all_books + checker->keys->len; books++) {
        books->first_seller = size;
        size += (size_t)MAX((int64_t)books->highest - books->lowest + 1, 0);
    }
    return g_new0(int32_t, size + 1);
}

/* A hold's items are its `item` and those just below it. */
static void note_seller(Hold *hold, Books *books, int32_t *sellers)
{
    int32_t *seller = &sellers[books->first_seller + (size_t)(hold->item - books->lowest)];
    for (int32_t unit = 0; unit < hold->units; unit++) {
        if (!seller[-unit]) {
            seller[-unit] = hold->n;
        } else if (books->put_back > 0) {
            books->put_back--;
        } else {
            hold->duplicate_of = hold->duplicate_of ? hold->duplicate_of : seller[-unit];
            books->duplicates++;
        }
    }
}

/* The next of the returns that began before this order was placed, or NULL. */
static const Entry *next_return_before(const Checker *checker, guint order, guint *returns_seen)
{
    if (*returns_seen == checker->returns->len)
        return NULL;
    const Return *next = &g_array_index(checker->returns, Return, *returns_seen);
    if (next->orders_before > order)
        return NULL;
    ++*returns_seen;
    return entry_of(checker, next->hold);
}

static void count_orders(Checker *checker, Books *all_books, int64_t *totals)
{
    g_autofree int32_t *sellers = new_seller_table(checker, all_books);
    for (guint i = 0, returns_seen = 0; i < checker->orders->len; i++) {
        /* A return explains only an item that is sold again after it. */
        for (const Entry *back; (back = next_return_before(checker, i, &returns_seen));)
            if (back->hold.ending == ENDING_RETURNED)
                all_books[back->key].put_back += back->hold.units;
        Entry *entry = standing_order(checker, i);
        if (!entry)
            continue;
        Hold *hold = &entry->hold;
        Books *books = &all_books[entry->key];
        int64_t stock = key_state(checker, entry->key)->stock;
        books->units += hold->units;
        hold->oversold = books->units > stock && stock != NO_FIGURE;
        books->oversold = hold->oversold ? books->units - stock : 0;
        totals[TOTAL_ORDERS] += !hold->follows;
        totals[TOTAL_LAST_ORDER] = MAX(totals[TOTAL_LAST_ORDER], hold->finished);
        if (hold->item != NO_FIGURE)
            note_seller(hold, books, sellers);
    }
}

/* An order that was left unpaid had still been placed. One that was cancelled at once had not. */
static bool was_placed(const Hold *hold)
{
    return hold->ending == ENDING_ORDERED || hold->ending == ENDING_RETURNED;
}

/* A return does not undo an oversell. An unpaid order stands until its return begins. */
static void count_oversold_before_returns(Checker *checker, Books *all_books)
{
    g_autofree int64_t *units = g_new0(int64_t, checker->keys->len + 1);
    for (guint i = 0, returns_seen = 0; i < checker->orders->len; i++) {
        for (const Entry *back; (back = next_return_before(checker, i, &returns_seen));)
            units[back->key] -= was_placed(&back->hold) ? back->hold.units : 0;
        Entry *entry = entry_of(checker, g_array_index(checker->orders, int32_t, i));
        Hold *hold = &entry->hold;
        if (!was_placed(hold))
            continue;
        KeyState *key = key_state(checker, entry->key);
        units[entry->key] += hold->units;
        key->most_units = MAX(key->most_units, units[entry->key]);
        if (key->stock == NO_FIGURE || units[entry->key] <= key->stock)
            continue;
        hold->oversold = true;
        Books *books = &all_books[entry->key];
        books->oversold = MAX(books->oversold, units[entry->key] - key->stock);
    }
}

static void count_repeats(Checker *checker, int64_t *totals)
{
    if (!checker->requests->len)
        return;
    g_autoptr(GHashTable) first_orders = g_hash_table_new(g_int64_hash, g_int64_equal);
    list_each(OrderedRequest, order, checker->requests) {
        Hold *hold = &entry_of(checker, order->hold)->hold;
        if (!was_placed(hold))
            continue;
        const OrderedRequest *first = g_hash_table_lookup(first_orders, &order->request);
        if (first)
            hold->repeat_of = first->hold;
        else
            g_hash_table_insert(first_orders, &order->request, order);
        totals[TOTAL_REPEAT_ORDERS] += first != NULL;
    }
}

static int64_t drift_of(const KeyState *key, const Books *books)
{
    if (key->stock == NO_FIGURE || key->final_stock == NO_FIGURE)
        return 0;
    int64_t drift = key->final_stock - (key->stock - books->units);
    return drift < 0 ? MIN(drift + books->units_in_flight, 0)
                     : MAX(drift - books->unsettled_units, 0);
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
        totals[TOTAL_UNITS_SOLD] += books->units;
        totals[TOTAL_UNSOLD] += CLAMP(key->stock - books->units, 0, key->units_missed);
        totals[TOTAL_OVERSOLD] += books->oversold;
        totals[TOTAL_DUPLICATE_ITEMS] += books->duplicates;
        is_corrupt |= MAX(books->oversold, books->duplicates) > books->unsettled_units;
    }
    totals[TOTAL_STOCK_DRIFT] = gained ? gained + leaked : -leaked;
    if (!checker->knows_units_missed)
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
        .values[TOTAL_DEADLOCKS] = deadlock_count(&checker->deadlocks),
        .values[TOTAL_DURATION] = closing->duration,
        .values[TOTAL_LOCK_ROUND_TRIPS] = closing->lock_round_trips,
        .values[TIMING_STALL_MAX] = MAX(checker->longest_stall.length, checker->longest_open_stall),
    };
    g_autofree Books *books = new_books(checker);
    bool was_stopped = closing->cut_short || closing->stuck;
    bool lost_lock = count_holds(checker, was_stopped, books, outcome.values);
    bool overlapped = count_overlaps(checker, books, outcome.values);
    count_orders(checker, books, outcome.values);
    if (outcome.values[TOTAL_RETURNED_ORDERS])
        count_oversold_before_returns(checker, books);
    count_repeats(checker, outcome.values);
    time_holds(checker, &outcome);

    if (balance_books(checker, books, outcome.values) || outcome.values[TOTAL_REPEAT_ORDERS])
        outcome.verdict = VERDICT_CORRUPT;
    else if (closing->stuck)
        outcome.verdict = VERDICT_STUCK;
    else if (((lost_lock || overlapped) && !checker->config.update_is_guarded) ||
             outcome.values[TOTAL_DEADLOCKS])
        outcome.verdict = VERDICT_AT_RISK;
    else
        outcome.verdict = closing->cut_short ? VERDICT_INCONCLUSIVE : VERDICT_SAFE;
    return outcome;
}
