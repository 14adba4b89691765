#include "history/account/orders.h"

#include "history/account/explain.h"

char *explain_deadlock(const Checker *checker, int32_t number)
{
    enum { MOST_TOLD = 4 };
    guint count = deadlock_at(&checker->deadlocks, number)->count;
    const StalledHold *members = deadlock_members(&checker->deadlocks, number);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, MOST_TOLD); i++) {
        const Entry *entry = entry_of(checker, members[i].hold);
        if (count == 2 && i == 1)
            g_string_append_printf(text, ", and buyer %d does the reverse", entry->hold.buyer);
        else
            g_string_append_printf(text, "%sbuyer %d holds %s and waits for %s", i ? "; " : "",
                                   entry->hold.buyer, key_state(checker, entry->key)->name,
                                   key_state(checker, members[i].wanted_key)->name);
    }
    if (count > MOST_TOLD)
        g_string_append_printf(text, "; and so on, in a cycle of %s buyers", COUNT(count));
    return g_string_free(text, FALSE);
}

char *explain_repeat(const Checker *checker, int32_t hold)
{
    const Hold *repeat = &entry_of(checker, hold)->hold;
    return g_strdup_printf(
        "buyer %d's request came twice, and holds %d and %d each placed its order: %s",
        repeat->buyer, MIN(hold, repeat->repeat_of), MAX(hold, repeat->repeat_of),
        checker->config.looks_for_repeats
            ? "both checked for an earlier order, and there was none yet"
        : checker->config.has_own_update ? "the script said yes to both"
                                         : "nothing checks for a repeat");
}

char *explain_double_return(const Checker *checker, int32_t hold)
{
    return g_strdup_printf(
        "the cancellation of hold %d's order came twice, and each put its units back: %s", hold,
        checker->config.looks_for_repeats
            ? "both checked for an earlier one, and there was none yet"
            : "nothing checks for a repeat");
}

char *explain_overwritten_return(const Checker *checker)
{
    g_autofree const Detail **last_return = g_new0(const Detail *, checker->keys->len);
    list_each(const Detail, detail, checker->details) {
        if (detail->kind != STEP_RETURN && detail->kind != STEP_WRITE)
            continue;
        const Entry *entry = entry_of(checker, detail->hold);
        const Detail *returned = last_return[entry->key];
        if (detail->kind == STEP_RETURN)
            last_return[entry->key] = detail;
        else if (detail->is_blind && returned && returned->order > entry->order[MARK_READ])
            return g_strdup_printf(
                "hold %d's unpaid order went back into the stock at %s, while hold %d was working. "
                "Hold %d then wrote a value based on its earlier read, so the return was lost",
                returned->hold, MS(returned->at), detail->hold, detail->hold);
    }
    return NULL;
}
