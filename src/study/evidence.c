#include "study/evidence.h"

#include "sale/stuck/stuck.h"
#include "scenario/tail.h"

static char *why_fault_missed(const Fault *fault, const Summary *summary)
{
    const char *kind = fault_kind_names[fault->kind];
    int64_t holds = summary->spreads[TIMING_HOLD_COUNT].max;
    if (fault->hold > holds)
        return g_strdup_printf(
            "the %s fault never happened, because hold %s never came: the lock was granted %s at "
            "most. Name an earlier hold, or give more buyers, stock or tries",
            kind, count_text(fault->hold).text, counted(holds, "time").text);
    if (fault->at == AT_RETURN)
        return g_strdup_printf("the %s fault never happened, because it found no unpaid order. "
                               "Give --unpaid 100%%, or name a hold that places an order",
                               kind);
    Label who = fault->hold ? label_printf("hold %s never got", count_text(fault->hold).text)
                            : label_printf("no hold got");
    return g_strdup_printf("the %s fault never happened, because %s as far as %s. Name another "
                           "hold or place, or give more stock",
                           kind, who.text,
                           fault->at == AT_GRANT ? "a grant" : failpoint_names[fault->at]);
}

/* A fault that strikes only by chance may rightly miss, just as long work may not be drawn. */
static bool is_certain(const Fault *fault)
{
    return fault->hold || fault->chance >= 1;
}

/* A grant that came too late to use counts as a hold, but its buyer never reached the stock. */
static bool nobody_got_lock(const Scenario *scenario, const Summary *summary)
{
    double purchases = (double)scenario->buyers * (double)scenario->purchases;
    return summary->spreads[TIMING_HOLD_COUNT].max == 0 ||
           (scenario->fault_count == 0 && summary->spreads[TOTAL_GAVE_UP].mean >= purchases &&
            summary->spreads[TOTAL_ORDERS].max == 0);
}

/* With more stock, such a repeat might have placed a second order. */
static bool repeat_found_no_stock(const Summary *summary, size_t hazard)
{
    return fault_set_has(&summary->injected, hazard) && !fault_set_has(&summary->tested, hazard) &&
           summary->spreads[TOTAL_REPEAT_ORDERS].max == 0;
}

static const char *why_repeats_are_untested(const Scenario *scenario, const Summary *summary)
{
    bool found_no_stock = repeat_found_no_stock(summary, HAZARD_RESEND);
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        if (fault->kind != FAULT_REPEAT)
            continue;
        if (fault->chance > 0 && !fault_set_has(&summary->injected, i))
            return "the repeat fault never happened. Give more --runs or a larger chance, or name "
                   "a hold";
        found_no_stock |= fault->at != AT_RETURN && repeat_found_no_stock(summary, i);
    }
    return found_no_stock ? "the stock ran out, or a request failed, before a repeat could place a "
                            "second order. Give more stock, or fewer buyers or faults"
                          : NULL;
}

static bool can_overwrite_return(const Plan *plan)
{
    const Scenario *scenario = &plan->scenario;
    bool takes_turns = plan->checker.release_commits ||
                       (scenario->restock == RESTOCK_LOCKED && plan->checker.is_exclusive);
    return scenario->buyers * scenario->purchases > 1 &&
           (scenario->update == UPDATE_STALE_READ || scenario->update == UPDATE_RELEASE_FIRST ||
            (scenario->update == UPDATE_READ_WRITE && !takes_turns));
}

static const char *why_returns_are_untested(const Plan *plan, const Summary *summary)
{
    if (plan->scenario.unpaid == 0 || plan->scenario.stock == 0)
        return NULL;
    if (!fault_set_has(&summary->injected, HAZARD_RETURN))
        return "no order was returned. Give more --runs, or a larger share as unpaid";
    if (can_overwrite_return(plan) && !fault_set_has(&summary->tested, HAZARD_RETURN))
        return "a checkout can overwrite a return, but every return came after the last checkout. "
               "Give a shorter return_after, or more stock and buyers";
    return NULL;
}

static bool stock_check_is_untested(const Scenario *scenario, const Summary *summary)
{
    return scenario->update == UPDATE_OWN && !fault_set_has(&summary->tested, HAZARD_REFUSAL);
}

/* Only with more stock than demand is a sale plainly about its repeats, and not the last item. */
static bool script_passed_repeats(const Scenario *scenario, const Summary *summary)
{
    bool is_tested = fault_set_has(&summary->tested, HAZARD_RESEND);
    for (size_t i = 0; i < scenario->fault_count; i++)
        is_tested |= scenario->faults[i].kind == FAULT_REPEAT &&
                     scenario->faults[i].at != AT_RETURN && fault_set_has(&summary->tested, i);
    return is_tested && fault_set_has(&summary->injected, HAZARD_REFUSAL) &&
           scenario->buyers * scenario->purchases * scenario->quantity.most < scenario->stock;
}

/* A script that ignores the stock does as well as a right one, until the stock runs out. */
static char *why_script_is_untested(const Scenario *scenario, const Summary *summary)
{
    if (!stock_check_is_untested(scenario, summary) || script_passed_repeats(scenario, summary))
        return NULL;
    if (fault_set_has(&summary->injected, HAZARD_EARLY_REFUSAL))
        return g_strdup("the script said no to a new buyer while there was enough stock, so its "
                        "check of the stock was not tested. See how it compares the stock with "
                        "the quantity");
    return g_strdup_printf("the script never said no to a new buyer when the stock was too low, so "
                           "its check of the stock was not tested. Give %s",
                           scenario->precheck ? "--precheck false, and more buyers than stock"
                                              : "more buyers, or less stock");
}

/* NULL if the sales met all that the scenario has in store for them. */
static char *why_untested(const Plan *plan, const Summary *summary)
{
    const Scenario *scenario = &plan->scenario;
    if (scenario->stock > 0 && nobody_got_lock(scenario, summary))
        return g_strdup("no buyer ever got the lock, so the stock was never at risk. Give a longer "
                        "ttl or wait, or more tries");
    const Spread *spreads = summary->spreads;
    bool had_order = spreads[TOTAL_ORDERS].max || spreads[TOTAL_RETURNED_ORDERS].max ||
                     spreads[TOTAL_CANCELLED_ORDERS].max;
    if (scenario->update == UPDATE_OWN && scenario->stock > 0 && !had_order)
        return g_strdup(
            "the script never said yes, so the stock was never at risk. Check its keys, "
            "args and yes in calls.json");
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (is_certain(&scenario->faults[i]) && !fault_set_has(&summary->injected, i))
            return why_fault_missed(&scenario->faults[i], summary);
    if (summary->verdict == VERDICT_SAFE && summary->may_be_stuck)
        return g_strdup_printf(
            "a lock was left behind and may never come free, but no buyer asked for it after "
            "that. %s",
            lease_is_too_long_to_wait_for(plan)
                ? "Give a ttl of at most 5s, so that flashlock waits for it to expire"
                : "Give more buyers, or name an earlier hold");
    const char *why = why_repeats_are_untested(scenario, summary);
    why = why ? why : why_returns_are_untested(plan, summary);
    return why ? g_strdup(why) : why_script_is_untested(scenario, summary);
}

static char *why_work_is_unknown(const Batch *batch, const Summary *summary)
{
    if (!summary->open_work || (plan_survives_any_work(batch->plan) &&
                                !(batch->judge && judge_depends_on_times(batch->judge))))
        return NULL;
    const Measured *measured = batch->plan->scenario.work.measured;
    Micros last = tail_last_known(measured);
    double share = (double)measured_above(measured, last) / (double)measured->count;
    return g_strdup_printf("%s of the measured times are above %s, and the file does not say how "
                           "far. Measure again with larger buckets%s",
                           percent_text(share).text, duration_words(last).text,
                           batch->plan->scenario.timeout < FOREVER
                               ? ""
                               : ", or give the timeout that your application enforces");
}

static void withdraw_safe(Summary *summary)
{
    summary->verdicts[VERDICT_INCONCLUSIVE] += summary->verdicts[VERDICT_SAFE];
    summary->verdicts[VERDICT_SAFE] = 0;
    summary->verdict = MAX(summary->verdict, VERDICT_INCONCLUSIVE);
}

static void note_untested(const Scenario *scenario, const Summary *summary, GPtrArray *notes)
{
    if (stock_check_is_untested(scenario, summary) && summary->verdict == VERDICT_SAFE)
        note_add(notes, "This shows only that the script refuses a repeat. To test its check of "
                        "the stock too, run a sale with more buyers than stock.");
    else if (scenario->update == UPDATE_OWN && scenario->quantity.most > 1 &&
             summary->verdict == VERDICT_SAFE &&
             !fault_set_has(&summary->injected, HAZARD_PART_REFUSAL))
        note_add(notes,
                 "The script only had to say no at a stock of 0. To see whether it checks the "
                 "quantity, run it with --stock 3 --quantity 2.");
    for (size_t i = 0; i < scenario->fault_count; i++) {
        if (fault_set_has(&summary->injected, i) || scenario->faults[i].chance <= 0)
            continue;
        note_add(
            notes,
            "The %s fault never happened, so it was not tested. Give more --runs, or name a hold.",
            fault_kind_names[scenario->faults[i].kind]);
    }
}

/* Sales that all went wrong need no more evidence, and neither does a failed check. */
static bool shows_failure(const Conclusion *found)
{
    const Summary *summary = found->summary;
    if (summary->verdicts[VERDICT_STUCK] + summary->verdicts[VERDICT_CORRUPT] == summary->runs)
        return true;
    if (!found->checks)
        return summary->verdict >= VERDICT_STUCK;
    return summary->verdict != VERDICT_INCONCLUSIVE && !checks_passed(found->checks);
}

/* Takes `summary`. */
static Conclusion conclude(const Batch *batch, Summary *summary, const char *untested)
{
    const Scenario *scenario = &batch->plan->scenario;
    bool is_whole = summary->runs == batch->runs && !summary->cut_short;
    g_autofree char *why = is_whole ? g_strdup(untested) : NULL;
    if (why) {
        withdraw_safe(summary);
        if (batch->judge)
            judge_withdraw_safe(batch->judge);
    } else if (is_whole) {
        why = why_work_is_unknown(batch, summary);
        if (batch->notes)
            note_untested(scenario, summary, batch->notes);
    }

    Conclusion found = {summary, batch->judge ? judge_checks(batch->judge, summary) : NULL};
    if (shows_failure(&found))
        g_clear_pointer(&why, g_free);
    if (found.checks && !checks_passed(found.checks))
        summary->worst_seed = judge_failing_seed(batch->judge, summary, tally_worst(batch->tally));
    else if (found.checks && is_whole && !why)
        why = judge_why_too_few(batch->judge);
    summary->no_answer = g_steal_pointer(&why);
    return found;
}

Conclusion batch_conclude(const Batch *batch)
{
    Summary *summary = tally_summarise(batch->tally);
    g_autofree char *untested = why_untested(batch->plan, summary);
    return conclude(batch, summary, untested);
}

Conclusion batch_conclude_unless(const Batch *batch, const char *untested)
{
    return conclude(batch, tally_summarise(batch->tally), untested);
}
