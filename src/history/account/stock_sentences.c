#include "history/account/stock_sentences.h"

#include "history/account/explain.h"
#include "history/account/orders.h"

void tell_read(const Context *context)
{
    const Hold *hold = context->hold;
    if (context->config->has_own_update) {
        tell(context, "Hold %d has %s of work to do before it runs the script", hold->n,
             MS(MAX(hold->work, 0)));
        return;
    }
    HoldList working = snapshot_list(context->snapshot, STATE_WORKING);
    tell(context, "Hold %d %s%s ", hold->n,
         checker_lock_scope(context->config) == SCOPE_NONE ? "takes no lock, and " : "",
         context->config->reads_before_lock ? "uses what its buyer read earlier," : "reads");
    if (hold->stock_read == NO_FIGURE)
        tell(context, "the stock");
    else
        tell(context, "a stock of %s", COUNT(hold->stock_read));
    if (!context->entry->section) {
        if (hold->stock_read > 0)
            tell(context, ", which is less than the %d that it wants", hold->units);
        else
            tell(context, ": there is nothing to sell");
        return;
    }
    if (hold->token_rank)
        tell(context, " with token %d", hold->token_rank);
    if (hold->overlapped && working.count) {
        tell(context, ", before ");
        tell_holds(context, working, "has finished", "have finished");
    }
    if (hold->work > 0)
        tell(context, ". It has %s of work to do", MS(hold->work));
}

static void say_stock_moves(const Context *context, const Detail *change)
{
    int32_t was = context->snapshot->stock;
    if (was == NO_FIGURE)
        tell(context, ", and the stock is now %s", COUNT(change->stock));
    else if (was == change->stock)
        tell(context, ", and the stock stays at %s", COUNT(was));
    else
        tell(context, ", and the stock goes %sfrom %s to %s", change->stock > was ? "up " : "",
             COUNT(was), COUNT(change->stock));
}

/* A lost update: the write sets what the hold worked out from an old read. */
static void say_overwrite(const Context *context, const Detail *write)
{
    const Snapshot *snapshot = context->snapshot;
    int32_t missed = snapshot->writes - context->state->writes_at_read;
    if (!write->is_blind || !missed || snapshot->stock == context->hold->stock_read)
        return;
    tell(context, ". Its write is based on the %s that it read, so it overwrites ",
         COUNT(context->hold->stock_read));
    if (missed == 1)
        tell(context,
             hold_state(context->snapshots, snapshot->last_writer)->is_taken_back
                 ? "the return of hold %d's order"
                 : "the write of hold %d",
             snapshot->last_writer);
    else
        tell(context, "the %s writes made since", COUNT(missed));
    tell_tone(context, TONE_BAD, snapshot->last_writer);
}

void tell_write(const Context *context)
{
    tell(context, "Hold %d writes", context->hold->n);
    say_stock_moves(context, context->detail);
    say_overwrite(context, context->detail);
}

static void tell_rejection(const Context *context)
{
    const Hold *hold = context->hold;
    tell(context, "The store rejects the write of hold %d: ", hold->n);
    if (hold->token_rank && hold->token_rank < context->snapshot->highest_token)
        tell(context, "it has token %d, but the store has seen %d", hold->token_rank,
             context->snapshot->highest_token);
    else
        tell(context, "what it read is out of date");
    tell(context, ". There is no order");
}

static void tell_sale(const Context *context)
{
    const Hold *hold = context->hold;
    int64_t stock = key_state(context->snapshots->checker, context->entry->key)->stock;
    if (hold->item == NO_FIGURE)
        tell(context, "Hold %d places an order", hold->n);
    else if (hold->units > 1)
        tell(context, "Hold %d sells %d units", hold->n, hold->units);
    else
        tell(context, "Hold %d sells %s", hold->n, item_words(hold->item).text);
    if (context->write)
        say_stock_moves(context, context->write);
    if (hold->ending != ENDING_ORDERED && !hold_is_taken_back(hold))
        tell(context, ". The order counts only once it is committed");
    if (context->write)
        say_overwrite(context, context->write);
    if (hold->duplicate_of && hold->item >= 1)
        tell(context, ". Hold %d has already sold %s", hold->duplicate_of,
             hold->units > 1 ? "some of them" : "that item");
    if (hold->repeat_of)
        tell(context, ". Hold %d has already placed an order for this request", hold->repeat_of);
    if (hold->oversold)
        tell(context, ". That makes %s %s for a stock of %s",
             COUNT(MAX(context->snapshot->orders, context->snapshot->units_sold) + hold->units),
             hold->units > 1 || context->snapshot->units_sold > context->snapshot->orders
                 ? "units"
                 : "orders",
             COUNT(stock));
    if (hold->duplicate_of || hold->oversold || hold->repeat_of)
        tell_tone(context, TONE_BAD, hold->duplicate_of ? hold->duplicate_of : hold->repeat_of);
}

void tell_finish(const Context *context)
{
    int32_t hold = context->hold->n;
    if (context->hold->ending == ENDING_REJECTED)
        tell_rejection(context);
    else if (context->hold->ending == ENDING_WITHHELD)
        tell(context, "Hold %d cannot confirm that the lock is its own, so it places no order",
             hold);
    else if (context->hold->ending == ENDING_SOLD_OUT && context->config->has_own_update)
        tell(context, "The script says no to hold %d, as there is too little stock", hold);
    else if (context->hold->ending == ENDING_SOLD_OUT)
        tell(context,
             "Hold %d finds that the stock has run out since its read, and places no order", hold);
    else if (context->hold->ending == ENDING_BACKED_OUT)
        tell(context, "Hold %d places no order, since its buyer cannot have the rest of its cart",
             hold);
    else if (context->hold->ending == ENDING_DECLINED)
        tell(context, "The script says no to hold %d, so there is no order", hold);
    else if (context->hold->ending == ENDING_REPEAT)
        tell(context, "Hold %d finds that its request has been done already, and does nothing",
             hold);
    else if (context->hold->ending == ENDING_RESTOCKED)
        tell(context, "Hold %d took the lock only to put those units back", hold);
    else
        tell_sale(context);
}

void tell_cancel(const Context *context)
{
    tell(context, "Hold %d's release failed, so its order is cancelled", context->hold->n);
    say_stock_moves(context, context->detail);
}

void tell_return(const Context *context)
{
    bool is_again = context->state->is_taken_back;
    tell(context,
         is_again ? "Hold %d's order is cancelled once more"
                  : "Hold %d's order was not paid, so it is cancelled",
         context->hold->n);
    say_stock_moves(context, context->detail);
    tell_tone(context, is_again ? TONE_BAD : TONE_NEUTRAL, 0);
}

void tell_deadlock(const Context *context)
{
    const Checker *checker = context->snapshots->checker;
    g_autofree char *cycle = explain_deadlock(checker, context->detail->deadlock);
    tell(context, "A deadlock: %s", cycle);
    int32_t other = deadlock_members(&checker->deadlocks, context->detail->deadlock)->hold;
    tell_tone(context, TONE_WARNING, hold_state(context->snapshots, other) ? other : 0);
}

void tell_rollback(const Context *context)
{
    tell(context, "Hold %d's write is rolled back", context->hold->n);
    say_stock_moves(context, context->detail);
}
