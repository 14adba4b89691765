/* The sentence for each finding but a lapse. */
#include "history/explain_parts.h"

const Injection *injection_on(const Ledger *ledger, int32_t hold, FaultKind kind)
{
    const Injection *longest = NULL;
    for (guint i = 0; i < ledger->injections->len; i++) {
        const Injection *injection = &g_array_index(ledger->injections, Injection, i);
        if (injection->hold == hold && injection->kind == kind &&
            (!longest || injection->length > longest->length))
            longest = injection;
    }
    return longest;
}

char *explain_overlap(const Ledger *ledger, int32_t hold)
{
    const Entry *entry = ledger_entry(ledger, hold);
    return g_strdup_printf("hold %d read the stock at %s, before hold %d had finished its update",
                           hold, MS(entry->hold.read), entry->overlapping);
}

const Hold *first_hold(const Ledger *ledger, bool (*test)(const Hold *))
{
    for (int32_t n = 1; n <= ledger_holds(ledger); n++)
        if (test(&ledger_entry(ledger, n)->hold))
            return &ledger_entry(ledger, n)->hold;
    return NULL;
}

bool left_no_order(const Hold *hold)
{
    return hold->ending == ENDING_CRASHED && hold->stock_read > 0;
}

char *explain_drift(const Ledger *ledger, const Outcome *outcome)
{
    int64_t drift = outcome->values[TOTAL_STOCK_DRIFT];
    int64_t orders = outcome->values[TOTAL_ORDERS];
    const Hold *crashed = first_hold(ledger, left_no_order);
    g_autofree char *why =
        drift > 0 ? g_strdup_printf("%s %s lost", COUNT(drift),
                                    drift == 1 ? "update was" : "updates were")
        : crashed
            ? g_strdup_printf("%s left the shelf with no order, and hold %d crashed mid-update",
                              COUNT(-drift), crashed->n)
            : g_strdup_printf("%s left the shelf with no order", COUNT(-drift));
    int64_t final_stock = outcome->values[TOTAL_FINAL_STOCK], due = ledger->checker.stock - orders;
    /* What the audit forgave, since the sale was stopped with those unsettled. */
    int64_t in_flight = ABS(final_stock - due - drift);
    g_autofree char *allowance =
        in_flight ? g_strdup_printf("besides %s still in flight, ", COUNT(in_flight)) : NULL;
    return g_strdup_printf("the stock ended at %s, but %s less %s %s is %s: %s%s",
                           COUNT(final_stock), COUNT(ledger->checker.stock), COUNT(orders),
                           orders == 1 ? "order" : "orders", COUNT(due), allowance ? allowance : "",
                           why);
}

char *how_abandoned(const Ledger *ledger, int32_t hold)
{
    const Entry *entry = ledger_entry(ledger, hold);
    const Injection *crash = injection_on(ledger, hold, FAULT_CRASH);
    const char *how = entry->hold.ending == ENDING_UNHEARD ? "never heard of its grant"
                      : !crash                             ? "failed to release"
                      : crash->place == AT_MID_ACQUIRE     ? "crashed before it had set an expiry,"
                                                           : "crashed";
    return g_strdup_printf("hold %d %s at %s", hold, how, MS(entry->ended));
}

char *explain_stuck(const Ledger *ledger)
{
    if (!ledger_holds(ledger))
        return g_strdup("the lock has refused everyone from the start, for 3 TTLs");
    bool was_abandoned = ledger->last_abandoned &&
                         ledger_entry(ledger, ledger->last_abandoned)->ended == ledger->last_end;
    if (!ledger->last_abandoned || (ledger->checker.lock_is_opaque && !was_abandoned))
        return g_strdup_printf("nobody has held the lock since %s, yet it still refuses everyone "
                               "3 TTLs later",
                               MS(ledger->last_end));
    g_autofree char *how = how_abandoned(ledger, ledger->last_abandoned);
    if (ledger->checker.lock_is_opaque)
        return g_strdup_printf("%s, and 3 TTLs later its lock still refuses everyone", how);
    return g_strdup_printf("%s, and its lock does not expire, so nobody can have it again", how);
}

bool explain_has_stall(const Ledger *ledger)
{
    return ledger->longest_stall &&
           ledger_entry(ledger, ledger->longest_stall_after)->hold.lost == NEVER;
}

char *explain_stall(const Ledger *ledger)
{
    g_autofree char *how = how_abandoned(ledger, ledger->longest_stall_after);
    return g_strdup_printf("%s, and %s passed before hold %d was granted", how,
                           MS(ledger->longest_stall), ledger->longest_stall_until);
}
