#include "history/audit.h"

/* on_lost_lock kept this hold's order off the books, so its lapse did no harm. */
static bool is_excused(const Hold *hold)
{
    return hold->ending == ENDING_CANCELLED || hold->ending == ENDING_WITHHELD;
}

/* An order that compensation might still have cancelled, had the sale gone on. */
static bool is_unsettled(const Ledger *ledger, const Entry *entry)
{
    return ledger->checker.compensates && entry->hold.ending == ENDING_ORDERED &&
           (entry->compensating || entry->ended == NEVER);
}

bool audit_overran(const Ledger *ledger, const Hold *hold)
{
    const CheckerConfig *checker = &ledger->checker;
    /* Only where a shared owner defeats the lock is a failed release no proof of a lapse. */
    if ((checker->is_reentered || checker->losers_free_it) && hold->released < hold->lease_end)
        return false;
    return checker->lease && release_lost_lock(hold->release) && hold->lost == NEVER;
}

/* Returns whether any hold that counts lost its lock. */
static bool count_holds(Ledger *ledger, int64_t *totals)
{
    bool at_risk = false;
    for (int32_t n = 1; n <= ledger_holds(ledger); n++) {
        Hold *hold = &ledger_entry(ledger, n)->hold;
        if (hold->release == RELEASE_OK)
            hold->lost = NEVER;
        hold->overran = audit_overran(ledger, hold);
        totals[TOTAL_OVERRUNS] += hold->overran;
        totals[TOTAL_FAILED_RELEASES] += hold->release > RELEASE_OK;
        totals[TOTAL_FOREIGN_RELEASES] += hold->release == RELEASE_FOREIGN;
        totals[TOTAL_REJECTED_WRITES] +=
            hold->ending == ENDING_REJECTED || hold->ending == ENDING_WITHHELD;
        totals[TOTAL_CANCELLED_ORDERS] += hold->ending == ENDING_CANCELLED;
        at_risk |= release_lost_lock(hold->release) && !is_excused(hold);
    }
    totals[TIMING_HOLD_COUNT] = ledger_holds(ledger);
    return at_risk;
}

/* Returns whether two holds that both count were at work together. */
static bool count_overlaps(Ledger *ledger, int64_t *totals)
{
    bool at_risk = false;
    CriticalSection longest = {0};
    int32_t counted_until = 0;
    for (int32_t number = 1; number <= (int32_t)ledger->turns->len; number++) {
        CriticalSection turn = g_array_index(ledger->turns, CriticalSection, number - 1);
        Entry *entry = ledger_entry(ledger, turn.hold);
        if (longest.until >= number) {
            entry->hold.overlapped = true;
            entry->overlapping = longest.hold;
            totals[TOTAL_OVERLAPS]++;
        }
        if (turn.until >= longest.until)
            longest = turn;
        if (!is_excused(&entry->hold)) {
            at_risk |= counted_until >= number;
            counted_until = MAX(counted_until, turn.until);
        }
    }
    return at_risk;
}

static Hold *order_number(const Ledger *ledger, guint index)
{
    return &ledger_entry(ledger, g_array_index(ledger->orders, int32_t, index))->hold;
}

static void count_orders(Ledger *ledger, int64_t *totals)
{
    int32_t lowest = INT32_MAX, highest = INT32_MIN;
    for (guint i = 0; i < ledger->orders->len; i++) {
        lowest = MIN(lowest, order_number(ledger, i)->item);
        highest = MAX(highest, order_number(ledger, i)->item);
    }
    g_autofree int32_t *first_seller =
        g_new0(int32_t, ledger->orders->len ? (size_t)(highest - lowest) + 1 : 1);

    int64_t put_back = totals[TOTAL_CANCELLED_ORDERS];
    for (guint i = 0; i < ledger->orders->len; i++) {
        Hold *hold = order_number(ledger, i);
        hold->oversold = false;
        if (hold->ending != ENDING_ORDERED)
            continue;
        hold->oversold = ++totals[TOTAL_ORDERS] > ledger->checker.stock;
        totals[TOTAL_OVERSOLD] += hold->oversold;
        totals[TOTAL_LAST_ORDER] = MAX(totals[TOTAL_LAST_ORDER], hold->finished);

        int32_t *seller = &first_seller[hold->item - lowest];
        if (!*seller) {
            *seller = hold->n;
        } else if (put_back-- <= 0) { /* an item that was put back may be sold again */
            hold->duplicate_of = *seller;
            totals[TOTAL_DUPLICATE_ITEMS]++;
        }
    }
    int64_t could_sell = MIN(ledger->checker.stock, ledger->checker.purchases);
    totals[TOTAL_UNSOLD] = MAX(could_sell - totals[TOTAL_ORDERS], 0);
}

/* How far the books of a sale that was stopped may be out with nothing wrong. */
typedef struct {
    int64_t updates_in_flight, unsettled_orders;
} Slack;

static Slack slack_of(const Ledger *ledger)
{
    Slack slack = {0};
    for (int32_t n = 1; n <= ledger_holds(ledger); n++) {
        const Entry *entry = ledger_entry(ledger, n);
        slack.updates_in_flight += entry->turn && entry->hold.ending == ENDING_UNFINISHED;
        slack.unsettled_orders += is_unsettled(ledger, entry);
    }
    return slack;
}

/* Returns whether the books are corrupt. */
static bool balance_books(const Ledger *ledger, const Closing *closing, int64_t *totals)
{
    Slack slack = closing->cut_short || closing->stuck ? slack_of(ledger) : (Slack){0};
    if (!closing->stock_unknown) {
        int64_t drift = closing->final_stock - (ledger->checker.stock - totals[TOTAL_ORDERS]);
        totals[TOTAL_FINAL_STOCK] = closing->final_stock;
        totals[TOTAL_STOCK_DRIFT] = drift < 0 ? MIN(drift + slack.updates_in_flight, 0)
                                              : MAX(drift - slack.unsettled_orders, 0);
    }
    return totals[TOTAL_STOCK_DRIFT] != 0 ||
           MAX(totals[TOTAL_OVERSOLD], totals[TOTAL_DUPLICATE_ITEMS]) > slack.unsettled_orders;
}

/* Moves the value of this rank, counted from 0, to its sorted place: Hoare's selection. */
static Micros select_rank(Micros *values, int64_t count, int64_t rank)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        Micros pivot = values[low + (high - low) / 2];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                Micros swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
    return values[rank];
}

/* p50, p99 and the largest, each by nearest rank, with so many more times that had no end. */
static void rank_times(Micros *times, int64_t count, int64_t endless, int64_t *three)
{
    static const int percents[] = {50, 99, 100};
    int64_t done = 0;
    for (size_t i = 0; count + endless && i < G_N_ELEMENTS(percents); i++) {
        int64_t rank = ((count + endless) * percents[i] + 99) / 100 - 1;
        three[i] = rank < count ? select_rank(times + done, count - done, rank - done) : FOREVER;
        done = rank;
    }
}

static void time_holds(const Ledger *ledger, Outcome *outcome)
{
    g_autofree Micros *times = g_new(Micros, ledger_holds(ledger) + 1);
    for (int is_wait = 0; is_wait <= 1; is_wait++) {
        const GArray *dropped =
            is_wait ? ledger->entries.dropped_waits : ledger->entries.dropped_lengths;
        int64_t count = 0;
        for (; count < dropped->len; count++)
            times[count] = g_array_index(dropped, Micros, count);
        for (int32_t n = 1; n <= ledger_holds(ledger); n++) {
            const Entry *entry = ledger_entry(ledger, n);
            if (entry->hold.n && is_wait)
                times[count++] = entry->hold.acquired - entry->hold.requested;
            else if (entry->hold.n && entry->ended != NEVER)
                times[count++] = entry->ended - entry->hold.acquired;
        }
        rank_times(times, count, 0, &outcome->values[is_wait ? TIMING_WAIT_P50 : TIMING_HOLD_P50]);
        if (is_wait && ledger->gave_up)
            rank_times(times, count, ledger->gave_up, outcome->waits_of_all);
    }
}

Outcome audit(Ledger *ledger, const Closing *closing)
{
    Outcome outcome = {
        .seed = closing->seed,
        .cut_short = closing->cut_short,
        .jammed = closing->stuck,
        .stock_unknown = closing->stock_unknown,
        .values[TOTAL_GAVE_UP] = ledger->gave_up,
        .values[TOTAL_DURATION] = closing->duration,
        .values[TOTAL_LOCK_ROUND_TRIPS] = closing->lock_round_trips,
        .values[TIMING_STALL_MAX] = ledger->longest_stall,
    };
    bool lost_lock = count_holds(ledger, outcome.values);
    bool overlapped = count_overlaps(ledger, outcome.values);
    count_orders(ledger, outcome.values);
    time_holds(ledger, &outcome);

    if (balance_books(ledger, closing, outcome.values))
        outcome.verdict = VERDICT_CORRUPT;
    else if (closing->stuck)
        outcome.verdict = VERDICT_STUCK;
    else if ((lost_lock || overlapped) && !ledger->checker.update_is_guarded)
        outcome.verdict = VERDICT_AT_RISK;
    else
        outcome.verdict = closing->cut_short ? VERDICT_INCONCLUSIVE : VERDICT_SAFE;
    return outcome;
}
