#include "history/ledger.h"

enum { MOST_RENEWALS_KEPT = 100000 };

Ledger *ledger_new(void)
{
    Ledger *ledger = g_new0(Ledger, 1);
    entries_init(&ledger->entries);
    ledger->turns = g_array_new(FALSE, FALSE, sizeof(CriticalSection));
    ledger->orders = g_array_new(FALSE, FALSE, sizeof(int32_t));
    ledger->stock_changes = g_array_new(FALSE, FALSE, sizeof(StockChange));
    ledger->renewals = g_array_new(FALSE, FALSE, sizeof(Renewal));
    ledger->injections = g_array_new(FALSE, FALSE, sizeof(Injection));
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    entries_clear(&ledger->entries);
    GArray *arrays[] = {ledger->turns, ledger->orders, ledger->stock_changes, ledger->renewals,
                        ledger->injections};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(ledger);
}

void ledger_open(Ledger *ledger, const CheckerConfig *checker)
{
    entries_empty(&ledger->entries);
    *ledger = (Ledger){
        .checker = *checker,
        .entries = ledger->entries,
        .turns = g_array_set_size(ledger->turns, 0),
        .orders = g_array_set_size(ledger->orders, 0),
        .stock_changes = g_array_set_size(ledger->stock_changes, 0),
        .renewals = g_array_set_size(ledger->renewals, 0),
        .injections = g_array_set_size(ledger->injections, 0),
        .stalled_since = NEVER,
    };
}

/* A thread may record its theft before its victim has recorded the grant. */
static void tell_victim(Ledger *ledger, const Entry *thief)
{
    if (thief->victim > ledger_holds(ledger))
        return;
    Entry *entry = ledger_entry(ledger, thief->victim);
    entry->hold.lost = thief->hold.released;
    entry->taken_by = thief->hold.n;
    entry->taker_fault = 0;
}

static void add_grant(Ledger *ledger, const Event *event)
{
    /* Two threads may number their holds in one order and record them in the other. */
    entries_reach(&ledger->entries, event->hold);
    Entry *entry = ledger_entry(ledger, event->hold);
    entry->ended = NEVER;
    entry->hold = (Hold){
        .n = event->hold,
        .buyer = event->buyer,
        .stock_read = NO_FIGURE,
        .item = NO_FIGURE,
        .requested = event->requested,
        .acquired = event->at,
        .read = NEVER,
        .work = NEVER,
        .lease_end = ledger->checker.lease && !ledger->checker.renewals_are_unseen
                         ? event->at + ledger->checker.lease
                         : NEVER,
        .finished = NEVER,
        .released = NEVER,
        .lost = NEVER,
    };
    ledger->live_holds++;
    if (!ledger->checker.is_per_host) /* where a grant says nothing of the other hosts */
        ledger->gave_up_on_holder = false;
    if (ledger->last_thief && ledger_entry(ledger, ledger->last_thief)->victim == event->hold)
        tell_victim(ledger, ledger_entry(ledger, ledger->last_thief));

    if (ledger->stalled_since != NEVER &&
        event->at - ledger->stalled_since > ledger->longest_stall) {
        ledger->longest_stall = event->at - ledger->stalled_since;
        ledger->longest_stall_after = ledger->last_abandoned;
        ledger->longest_stall_until = event->hold;
    }
    ledger->stalled_since = NEVER;
}

static void add_read(Ledger *ledger, Entry *entry, const Event *event)
{
    entry->hold.read = event->at;
    entry->hold.stock_read = event->stock;
    if (event->stock <= 0) {
        entry->hold.ending = ENDING_SOLD_OUT;
        return;
    }
    entry->hold.work = event->work;
    g_array_append_val(ledger->turns, ((CriticalSection){event->hold, INT32_MAX}));
    entry->turn = (int32_t)ledger->turns->len;
}

static void end_turn(Ledger *ledger, Entry *entry, Ending ending)
{
    entry->hold.ending = ending;
    if (entry->turn)
        g_array_index(ledger->turns, CriticalSection, entry->turn - 1).until =
            (int32_t)ledger->turns->len;
}

static void add_finish(Ledger *ledger, Entry *entry, const Event *event)
{
    end_turn(ledger, entry, event->ending);
    entry->hold.finished = event->at;
    entry->hold.work = event->work;
    if (event->ending != ENDING_ORDERED)
        return;
    entry->hold.item = event->item;
    entry->hold.oversold = ++ledger->standing_orders > ledger->checker.stock;
    g_array_append_val(ledger->orders, event->hold);
}

static void add_stock_change(Ledger *ledger, const Event *event)
{
    if (ledger->checker.wants_story)
        g_array_append_val(ledger->stock_changes,
                           ((StockChange){event->at, event->hold, event->stock}));
}

static void add_renewal(Ledger *ledger, Entry *entry, const Event *event)
{
    if (event->renewed) {
        entry->hold.lease_end = event->at + ledger->checker.lease;
        if (entry->taker_fault == FAULT_CLOCK_JUMP + 1)
            entry->hold.lost = NEVER;
    }
    if (ledger->checker.wants_story && ledger->renewals->len < MOST_RENEWALS_KEPT)
        g_array_append_val(ledger->renewals, ((Renewal){event->at, event->hold, event->renewed}));
}

/* Such a lock admits one hold at a time, so an order that is not yet committed is the last. */
static Entry *uncommitted_order(const Ledger *ledger)
{
    const GArray *orders = ledger->orders;
    if (!ledger->checker.release_commits || !orders->len)
        return NULL;
    Entry *entry = ledger_entry(ledger, g_array_index(orders, int32_t, orders->len - 1));
    return entry->hold.release == RELEASE_OK ? NULL : entry;
}

static void withdraw_order(Ledger *ledger, Entry *entry, Ending ending)
{
    entry->hold.ending = ending;
    entry->hold.item = NO_FIGURE;
    entry->hold.oversold = false;
    ledger->standing_orders--;
    g_array_set_size(ledger->orders, ledger->orders->len - 1);
}

static void roll_back(Ledger *ledger, Entry *entry, Micros at)
{
    const Hold *hold = &entry->hold;
    if (entry == uncommitted_order(ledger))
        withdraw_order(ledger, entry, ENDING_ROLLED_BACK);
    const GArray *changes = ledger->stock_changes;
    if (changes->len && g_array_index(changes, StockChange, changes->len - 1).hold == hold->n)
        add_stock_change(ledger, &(Event){.at = at, .hold = hold->n, .stock = hold->stock_read});
}

void ledger_close(Ledger *ledger)
{
    Entry *entry = uncommitted_order(ledger);
    if (entry)
        withdraw_order(ledger, entry, ENDING_UNFINISHED);
}

static void end_hold(Ledger *ledger, Entry *entry, Micros at, bool abandoned)
{
    entry->ended = ledger->last_end = at;
    ledger->live_holds--;
    ledger->ended_holds++;
    ledger->refused_since_end = false;
    if (!abandoned)
        return;
    if (ledger->checker.release_commits)
        roll_back(ledger, entry, at);
    ledger->abandoned_holds++;
    ledger->last_abandoned = entry->hold.n;
    ledger->refused_since_abandon = false;
    if (entry->hold.n == ledger_holds(ledger))
        ledger->stalled_since = at;
}

static void add_releasing(Ledger *ledger, Entry *entry)
{
    entry->last_grant = ledger_holds(ledger);
    const Entry *latest = ledger_entry(ledger, entry->last_grant);
    bool latest_is_out = latest == entry || release_lost_lock(latest->hold.release);
    entry->victim = entry->last_grant + latest_is_out;
}

/* A foreign release freed the latest hold's lock, or that of one granted while it travelled. */
static void rob(Ledger *ledger, Entry *thief)
{
    while (thief->victim <= ledger_holds(ledger) &&
           ledger_entry(ledger, thief->victim)->hold.release == RELEASE_OK)
        thief->victim++;
    ledger->last_thief = thief->hold.n;
    tell_victim(ledger, thief);
}

static void add_release(Ledger *ledger, Entry *entry, const Event *event)
{
    Hold *hold = &entry->hold;
    hold->released = event->at;
    hold->release = event->release;
    /* Whatever the reply said, the lock cannot have been this hold's after a later grant. */
    if (hold->release == RELEASE_OK && ledger->checker.is_exclusive && entry->last_grant > hold->n)
        hold->release = event->freed ? RELEASE_FOREIGN : RELEASE_LOST;
    if (hold->release == RELEASE_FOREIGN)
        rob(ledger, entry);
    end_hold(ledger, entry, event->at, hold->release == RELEASE_ERROR);
    if (hold->release == RELEASE_OK && !entry->turn)
        entries_retire(&ledger->entries, hold->n);
}

static void take_lock(Entry *entry, const Event *injection)
{
    Hold *hold = &entry->hold;
    bool was_gone = hold->lease_end != NEVER && hold->lease_end < injection->at;
    if (entry->ended != NEVER || was_gone || (hold->lost != NEVER && hold->lost <= injection->at))
        return;
    hold->lost = injection->at;
    if (injection->fault == FAULT_CLOCK_JUMP && hold->lease_end != NEVER)
        hold->lost = hold->lease_end = MAX(injection->at, hold->lease_end - injection->length);
    entry->taken_by = injection->hold;
    entry->taker_fault = injection->fault + 1;
}

static void add_injection(Ledger *ledger, Entry *entry, const Event *event)
{
    /* Such a lease starts only with the second command. */
    if (event->place == AT_MID_ACQUIRE && event->fault == FAULT_CRASH)
        entry->hold.lease_end = NEVER;
    if (event->place == AT_MID_ACQUIRE && event->fault == FAULT_PAUSE)
        entry->hold.lease_end += event->length;
    if (event->takes_lock) {
        take_lock(entry, event);
        if (event->hold != ledger_holds(ledger))
            take_lock(ledger_entry(ledger, ledger_holds(ledger)), event);
    }
    if (ledger->checker.wants_story)
        g_array_append_val(ledger->injections, ((Injection){event->at, event->hold, event->fault,
                                                            event->place, event->length}));
}

static void add_to_hold(Ledger *ledger, Entry *entry, const Event *event)
{
    switch ((EventKind)event->kind) {
    case EVENT_READ:
        add_read(ledger, entry, event);
        break;
    case EVENT_WROTE:
        add_stock_change(ledger, event);
        break;
    case EVENT_FINISHED:
        add_finish(ledger, entry, event);
        break;
    case EVENT_RENEWAL:
        add_renewal(ledger, entry, event);
        break;
    case EVENT_RELEASING:
        add_releasing(ledger, entry);
        break;
    case EVENT_RELEASED:
        add_release(ledger, entry, event);
        break;
    case EVENT_INJECTED:
        add_injection(ledger, entry, event);
        break;
    case EVENT_ABANDONED:
        if (entry->hold.ending == ENDING_UNFINISHED)
            end_turn(ledger, entry, event->ending);
        end_hold(ledger, entry, event->at, true);
        break;
    case EVENT_COMPENSATING:
        entry->compensating = true;
        break;
    case EVENT_CANCELLED:
        entry->hold.ending = ENDING_CANCELLED;
        ledger->standing_orders--;
        add_stock_change(ledger, event);
        break;
    default:
        g_assert_not_reached();
    }
}

void ledger_add(Ledger *ledger, const Event *event)
{
    if (event->kind == EVENT_GRANTED) {
        add_grant(ledger, event);
    } else if (event->kind == EVENT_TURNED_AWAY) {
        ledger->gave_up += event->gave_up;
        ledger->gave_up_on_holder |= event->gave_up;
        ledger->refused_since_end = ledger->refused_since_abandon = true;
    } else {
        add_to_hold(ledger, ledger_entry(ledger, event->hold), event);
    }
}
