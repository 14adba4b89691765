#include "study/audit/collector.h"

#include "traffic/hold_list.h"

enum { FAR_LONGER = 10, MOST_TO_REVIEW = 2000 };

static void clear_tally(void *item)
{
    FamilyTally *tally = item;
    times_clear(&tally->holds);
    times_clear(&tally->waits);
    times_clear(&tally->leases);
    times_clear(&tally->renewal_periods);
}

static void clear_stock_trouble(void *item)
{
    g_free(((StockTrouble *)item)->key);
}

void collector_init(Collector *collector)
{
    *collector = (Collector){
        .tallies = list_new(sizeof(FamilyTally), clear_tally),
        .holds = hold_list_new(),
        .to_review = hold_list_new(),
        .stock_troubles = list_new(sizeof(StockTrouble), clear_stock_trouble),
    };
}

void collector_clear(Collector *collector)
{
    list_free(collector->tallies);
    list_free(collector->holds);
    list_free(collector->to_review);
    list_free(collector->stock_troubles);
}

FamilyTally *collector_tally(Collector *collector, const Family *family)
{
    while (collector->tallies->len <= (guint)family->index)
        g_array_append_val(collector->tallies, ((FamilyTally){.least_left = FOREVER}));
    return &g_array_index(collector->tallies, FamilyTally, family->index);
}

static void count(FamilyTally *tally, const TrafficHold *hold)
{
    int64_t *totals = tally->totals;
    totals[AUDIT_HOLDS]++;
    totals[AUDIT_OVERRUNS] += hold->end == END_OVERRAN;
    totals[AUDIT_LOST_LOCKS] += hold->end == END_LOST;
    totals[AUDIT_FOREIGN_RELEASES] += hold->victim != 0;
    totals[AUDIT_UNRELEASED] += !hold->ended.line;
    totals[AUDIT_NO_EXPIRY] += !hold->lease;
    tally->renewals += hold->renewal_count;
    tally->least_left = MIN(tally->least_left, hold->least_left);
    times_add(&tally->waits, hold->granted.at - hold->requested);
    times_add(&tally->leases, hold->lease);
    if (hold->ended.line)
        times_add(&tally->holds, hold->ended.at - hold->granted.at);
    if (hold->renewal_count)
        times_add(&tally->renewal_periods, hold->renewals[0].at - hold->granted.at);
}

static void keep(Collector *collector, FamilyTally *tally, const TrafficHold *hold,
                 KeptReason reason)
{
    static const struct {
        int of_family, in_all;
    } most[KEPT_REASON_COUNT] = {
        [KEPT_PLAIN] = {500, 2000},
        [KEPT_TROUBLED] = {2 * FINDINGS_KEPT_OF_A_KIND, 3000},
        [KEPT_WITNESS] = {4 * FINDINGS_KEPT_OF_A_KIND, 3000},
        [KEPT_LEFT] = {FINDINGS_KEPT_OF_A_KIND, 2000},
    };
    /* Many families that are no locks must not use up the room before a lock's first trouble. */
    bool has_room = collector->kept[reason] < most[reason].in_all ||
                    (!tally->kept[reason] && family_is_lock(hold->family));
    if (!has_room || tally->kept[reason] == most[reason].of_family)
        return;
    tally->kept[reason]++;
    collector->kept[reason]++;
    hold_list_add(collector->holds, hold);
}

static void tally_hold(Collector *collector, const TrafficHold *hold)
{
    FamilyTally *tally = collector_tally(collector, hold->family);
    tally->totals[AUDIT_LOST_UPDATES] += hold->update.is_stale;
    if (hold->end == END_OPEN && !hold->lease && hold->last_refusal.line)
        keep(collector, tally, hold, KEPT_TROUBLED);
    if (!hold->is_sure && !hold->lease && !hold->ended.line && !hold->lost.line)
        tally->longest_jam =
            MAX(tally->longest_jam, MAX(hold->granted.at, hold->last_refusal.at) - hold->requested);
    tally->possible_overruns += hold->may_have_overrun;
    /* One that wrote the stock stays, since the checker may find it at work beside another. */
    if (hold->end == END_OPEN || hold->end == END_UNCERTAIN ||
        (hold->may_have_overrun && !hold->update.written.line)) {
        tally->totals[AUDIT_UNCERTAIN]++;
        return;
    }
    count(tally, hold);
    keep(collector, tally, hold,
         hold->end == END_OVERRAN || hold->end == END_LOST ? KEPT_TROUBLED
         : hold->end == END_UNRELEASED && !hold->taken_by  ? KEPT_LEFT
         : hold->is_witness                                ? KEPT_WITNESS
                                                           : KEPT_PLAIN);
}

static void take_hold(void *context, const TrafficHold *hold)
{
    Collector *collector = context;
    if (hold->rests_on_connection && collector->to_review->len < MOST_TO_REVIEW)
        hold_list_add(collector->to_review, hold);
    else
        tally_hold(collector, hold);
}

static void take_lost_update(void *context, const char *key, const StockUpdate *late,
                             const StockUpdate *overwritten)
{
    Collector *collector = context;
    if (++collector->lost_updates > FINDINGS_KEPT_OF_A_KIND)
        return;
    StockTrouble trouble = {text_printable(key), *late, *overwritten};
    g_array_append_val(collector->stock_troubles, trouble);
}

static void take_below_zero(void *context, const char *key, const StockUpdate *update)
{
    Collector *collector = context;
    if (++collector->below_zero > FINDINGS_KEPT_OF_A_KIND)
        return;
    StockTrouble trouble = {.key = text_printable(key), .write = *update};
    g_array_append_val(collector->stock_troubles, trouble);
}

TrafficListener collector_listener(Collector *collector)
{
    return (TrafficListener){.settled = take_hold,
                             .lost_update = take_lost_update,
                             .below_zero = take_below_zero,
                             .context = collector};
}

bool tally_is_far_longer(const FamilyTally *tally, Micros time)
{
    return tally->holds.count && time > MAX(FAR_LONGER * tally->holds.max, SECOND);
}

/* It has no expiry, and refuses others until late in the capture, far longer than any hold took. */
static bool is_stuck(const FamilyTally *tally, const TrafficHold *hold, Micros end)
{
    Micros refused_for = hold->last_refusal.at - hold->granted.at;
    return tally_is_far_longer(tally, refused_for) &&
           end - hold->last_refusal.at < FAR_LONGER * refused_for;
}

void collector_finish(Collector *collector, Micros end)
{
    list_each(TrafficHold, hold, collector->to_review) {
        traffic_review(hold);
        tally_hold(collector, hold);
    }
    for (guint i = collector->holds->len; i-- > 0;) {
        const TrafficHold *hold = &g_array_index(collector->holds, TrafficHold, i);
        FamilyTally *tally = collector_tally(collector, hold->family);
        bool is_open = hold->end == END_OPEN;
        if (!family_is_lock(hold->family) || (is_open && !is_stuck(tally, hold, end))) {
            g_array_remove_index_fast(collector->holds, i);
        } else if (is_open) {
            tally->totals[AUDIT_UNCERTAIN]--;
            count(tally, hold);
        }
    }
    hold_list_sort(collector->holds);
}
