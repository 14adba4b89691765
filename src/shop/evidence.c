#include "shop/evidence.h"

#include "result/report.h"
#include "scenario/cart.h"

static char *fitting_test(const SaleRecord *record, int status_limit)
{
    const ShopBooks *books = &record->books;
    int64_t orders = books_units_taken(books) / MAX(books->quantity, 1);
    return record->stock_unknown ? NULL
                                 : answers_fitting_test(&record->answers, orders, status_limit,
                                                        record->file->secrets);
}

static char *with_sample(const SaleRecord *record, const char *trouble, const char *fitting)
{
    g_autofree char *sample = answers_sample(&record->answers, record->file->secrets);
    if (!fitting)
        return g_strdup_printf("%s. The answers were like %s. Check \"buy\" in the shop file",
                               trouble, sample);
    return g_strdup_printf("%s. The answers were like %s. In \"buy\", this would match the change "
                           "in the stock: \"ordered\": %s",
                           trouble, sample, fitting);
}

char *why_shop_is_miscounted(const SaleRecord *record)
{
    const ShopBooks *books = &record->books;
    /* A crash may take with it every answer that was to confirm an order. */
    bool sold_unheard = record->watch.profile->confirms_orders &&
                        books->purchases[RESULT_UNKNOWN] && books_units_taken(books) > 0;
    if (!books->purchases[RESULT_ORDERED] && !sold_unheard) {
        g_autofree char *fitting = fitting_test(record, 500);
        return with_sample(record, "nothing was ordered", fitting);
    }
    /* Even a lost update takes one unit. A page that asks the buyer to log in takes none. */
    if (!record->watch.profile->confirms_orders && !record->stock_unknown &&
        !books_units_taken(books) &&
        (books->counted_orders == NOT_COUNTED || !books->counted_orders))
        return with_sample(record,
                           "the stock never changed, so perhaps the answers are not orders, or "
                           "\"stock\" may read another number",
                           NULL);
    bool may_be_refusals =
        !record->file->ordered.is_given &&
        books->purchases[RESULT_ORDERED] > books_first_stock(books) &&
        books_final_stock(books) == 0 &&
        (books->counted_orders == NOT_COUNTED || books->counted_orders <= books_first_stock(books));
    g_autofree char *fitting = may_be_refusals ? fitting_test(record, 300) : NULL;
    return fitting ? with_sample(record, "some answers with a 2xx status do not seem to be orders",
                                 fitting)
                   : NULL;
}

static char *why_missed(const SaleRecord *record, const Fault *fault)
{
    const char *kind = fault_kind_names[fault->kind];
    if (fault->kind == FAULT_REPEAT)
        return g_strdup("the repeat fault never happened. Name an earlier request as its hold, or "
                        "give a larger chance");
    if (!record->watch.profile->family && shop_fault_needs_lock(fault->kind))
        return g_strdup_printf("the %s fault never happened, because flashlock saw no Redis lock "
                               "in this shop. If it has one, let it use $REDIS_URL",
                               kind);
    return g_strdup_printf(
        "the %s fault never happened, because its hold %s. Name an earlier hold, "
        "or give more buyers",
        kind, record->faults.has_missed ? "ended too soon" : "never came");
}

static bool has_crashed(const SaleRecord *record)
{
    list_each(const Strike, strike, record->faults.strikes)
        if (strike->kind == FAULT_CRASH)
            return true;
    return false;
}

/*
 * The story leaves out an uncertain hold, and takes one with no release for dead. But unless its
 * instance crashed, that holder may have worked on, and skipped a release that was too late.
 */
static bool may_have_overrun(const SaleRecord *record)
{
    list_each(const TrafficHold, hold, record->watch.holds) {
        bool is_in_doubt = hold->end == END_UNRELEASED
                               ? hold->has_expired && !has_crashed(record)
                               : hold->end == END_UNCERTAIN && hold->may_have_overrun;
        if (is_in_doubt && !was_struck(record, hold->number))
            return true;
    }
    return false;
}

void shop_note_untested(const Scenario *scenario, GPtrArray *notes)
{
    int64_t units = scenario->quantity.most;
    if (units > 1 && units == scenario->quantity.least && scenario->stock % units == 0)
        note_add(notes,
                 "The stock is a multiple of the quantity, so a shop that checks for only one unit "
                 "can pass. To test that, give --stock %s.",
                 integer_text(scenario->stock + 1).text);
    if (scenario_has_repeats(scenario) &&
        scenario->buyers * scenario->purchases * units < scenario->stock)
        note_add(notes,
                 "The buyers want less than the stock, so a shop that never checks its stock "
                 "can pass. To test that, run a sale with more buyers than stock.");
}

char *why_shop_is_untested(const SaleRecord *record, const Story *story, bool *is_bad_luck)
{
    const Fault *chance_repeat = NULL;
    for (size_t i = 0; i < record->scenario->fault_count; i++) {
        const Fault *fault = &record->scenario->faults[i];
        bool is_certain = fault->hold || fault->chance >= 1;
        if (is_certain && !fault_set_has(&story->outcome.injected, i))
            return why_missed(record, fault);
        if (!is_certain && fault->kind == FAULT_REPEAT && fault->chance > 0)
            chance_repeat = fault;
    }
    if (story->outcome.verdict == VERDICT_SAFE && !record->file->is_guarded &&
        may_have_overrun(record))
        return g_strdup(
            "a lease ran out, and the traffic does not show if its holder was still "
            "working. Give the lock a longer TTL, and always release it by its owner's value");
    *is_bad_luck = chance_repeat != NULL;
    if (chance_repeat && !record->books.has_repeats)
        return why_missed(record, chance_repeat);
    if (record->books.has_repeats && !story->outcome.values[TOTAL_REPEAT_ORDERS] &&
        !books_show_tested_repeat(&record->books))
        return g_strdup("the repeats showed nothing: no repeated request was ordered, or the stock "
                        "ran out. Give more stock than the buyers can take");
    if (story->outcome.verdict != VERDICT_SAFE || record->faults.strikes->len ||
        record->books.has_repeats ||
        books_show_last_item_race(&record->books, record->scenario->quantity.most))
        return NULL;
    return g_strdup("the buyers did not race for the last item, so nothing could be oversold. Give "
                    "more buyers, or less stock");
}
