/* The sentence for each finding but a lapse. */
#include "history/account/explain.h"

const Detail *fault_on(const Checker *checker, int32_t hold, FaultKind kind)
{
    const Detail *longest = NULL;
    list_each(const Detail, fault, checker->faults)
        if (fault->hold == hold && fault->fault == kind &&
            (!longest || fault->length > longest->length))
            longest = fault;
    return longest;
}

const Hold *first_hold(const Checker *checker, bool (*test)(const Hold *))
{
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        const Hold *hold = &entry_of(checker, n)->hold;
        if (test(hold))
            return hold;
    }
    return NULL;
}

bool crashed_mid_update(const Hold *hold)
{
    return hold->ending == ENDING_CRASHED && hold->stock_read > 0;
}

int32_t first_item_of_both(const Checker *checker, const Hold *duplicate)
{
    return MIN(duplicate->item, entry_of(checker, duplicate->duplicate_of)->hold.item);
}

Label item_words(int32_t item)
{
    return item < 1 ? (Label){"an item that does not exist"} : label_printf("item %s", COUNT(item));
}

char *explain_overlap(const Checker *checker, int32_t hold)
{
    const Entry *entry = entry_of(checker, hold);
    if (checker->config.has_own_update)
        return g_strdup_printf("hold %d began its work at %s, before hold %d had run the script",
                               hold, MS(entry->hold.read), entry->overlapping);
    return g_strdup_printf("hold %d read the stock at %s, before hold %d had finished its update",
                           hold, MS(entry->hold.read), entry->overlapping);
}

const KeyState *first_drifted_key(const Checker *checker)
{
    const KeyState *key = key_state(checker, 0);
    while (!key->drift)
        key++;
    return key;
}

char *explain_drift(const Checker *checker)
{
    const KeyState *key = first_drifted_key(checker);
    int64_t drift = key->drift, sold = key->standing_units, due = key->stock - sold;
    bool counts_units = sold != key->standing_orders;
    const Hold *crashed = first_hold(checker, crashed_mid_update);
    g_autofree char *why =
        drift > 0 && (counts_units || checker->knows_units_missed)
            ? g_strdup_printf("it has %s too many", COUNT(drift))
        : drift > 0 ? g_strdup_printf("%s %s lost", COUNT(drift),
                                      drift == 1 ? "update was" : "updates were")
        : crashed   ? g_strdup_printf(
                          "%s left the stock with no order, and hold %d crashed during its update",
                          COUNT(-drift), crashed->n)
                  : g_strdup_printf("%s left the stock with no order", COUNT(-drift));
    /* A sale that was stopped may have updates in flight. The checker does not count them as drift.
     */
    int64_t in_flight = ABS(key->final_stock - due - drift);
    g_autofree char *allowance =
        in_flight ? g_strdup_printf("besides %s still in progress, ", COUNT(in_flight)) : NULL;
    return g_strdup_printf("the stock%s%s ended at %s, but %s minus %s %s is %s: %s%s",
                           key->name ? " of " : "", key->name ? key->name : "",
                           COUNT(key->final_stock), COUNT(key->stock), COUNT(sold),
                           counts_units ? "units sold"
                           : sold == 1  ? "order"
                                        : "orders",
                           COUNT(due), allowance ? allowance : "", why);
}

static const char *how_left(const Checker *checker, const Entry *entry)
{
    const Detail *crash = fault_on(checker, entry->hold.n, FAULT_CRASH);
    if (entry->removal == EFFECT_UNNESTED)
        return "had entered the lock twice, but released it only once,";
    if (entry->removal == EFFECT_MISSED)
        return "ran a release that freed nothing";
    if (entry->hold.ending == ENDING_UNHEARD)
        return "never got the reply to its acquire";
    if (crash)
        return crash->failpoint == AT_MID_ACQUIRE ? "crashed before it had set an expiry,"
                                                  : "crashed";
    return entry->hold.released == NEVER ? "ended with no release" : "failed to release";
}

char *explain_leaving(const Checker *checker, int32_t hold)
{
    const Entry *entry = entry_of(checker, hold);
    return g_strdup_printf("hold %d %s at %s", hold, how_left(checker, entry), MS(entry->ended));
}

char *explain_stuck(const Checker *checker, int32_t number)
{
    const KeyState *key = key_state(checker, number);
    bool is_opaque = checker->config.lock_is_opaque;
    if (!key->lock.ended_holds)
        return g_strdup("the lock has refused everyone from the start, for 3 TTLs");
    const Entry *left = key->last_left ? entry_of(checker, key->last_left) : NULL;
    if (!left || (is_opaque && left->ended != key->lock.last_end))
        return g_strdup_printf("nobody has held the lock since %s, yet it still refuses everyone "
                               "3 TTLs later",
                               MS(key->lock.last_end));
    g_autofree char *how = explain_leaving(checker, key->last_left);
    if (left->hold.lease_end > left->ended + left->lease)
        return g_strdup_printf("%s, and its renewal goes on, so nobody can have the lock again",
                               how);
    if (checker->config.has_local_lock &&
        fault_on(checker, key->last_left, FAULT_FORGOTTEN_RELEASE))
        return g_strdup_printf(
            "%s, and its host's mutex stays locked, so no buyer there can have the lock again",
            how);
    if (is_opaque)
        return g_strdup_printf("%s, and 3 TTLs later its lock still refuses everyone", how);
    return g_strdup_printf("%s, and its lock does not expire, so nobody can have it again", how);
}

bool explain_has_stall(const Checker *checker)
{
    const Stall *stall = &checker->longest_stall;
    return stall->length && entry_of(checker, stall->after)->hold.lost == NEVER;
}

char *explain_stall(const Checker *checker)
{
    const Stall *stall = &checker->longest_stall;
    g_autofree char *how = explain_leaving(checker, stall->after);
    return g_strdup_printf("%s, and %s passed before hold %d got the lock", how, MS(stall->length),
                           stall->until);
}
