#include "history/account/stock_sentences.h"

#include "history/account/explain.h"

void tell_read(const Context *context)
{
    const Hold *hold = context->hold;
    HoldList working = scene_list(context->scene, STATE_WORKING);
    tell(context, "Hold %d %sreads ", hold->n,
         checker_lock_scope(context->config) == SCOPE_NONE ? "takes no lock, and " : "");
    if (hold->stock_read == NO_FIGURE)
        tell(context, "the stock");
    else
        tell(context, "a stock of %s", COUNT(hold->stock_read));
    if (!context->entry->section) {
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
    int32_t was = context->scene->stock;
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
    const Scene *scene = context->scene;
    int32_t missed = scene->writes - context->state->writes_at_read;
    if (!write->is_blind || !missed || scene->stock == context->hold->stock_read)
        return;
    tell(context, ". Its write rests on the %s that it read, so it overwrites ",
         COUNT(context->hold->stock_read));
    if (missed == 1)
        tell(context, "the write of hold %d", scene->last_writer);
    else
        tell(context, "the %s writes made since", COUNT(missed));
    tell_tone(context, TONE_BAD, scene->last_writer);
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
    if (hold->token_rank && hold->token_rank < context->scene->highest_token)
        tell(context, "it has token %d, but the store has seen %d", hold->token_rank,
             context->scene->highest_token);
    else
        tell(context, "what it read is out of date");
    tell(context, ". There is no order");
}

static void tell_sale(const Context *context)
{
    const Hold *hold = context->hold;
    int64_t stock = key_state(context->scenes->checker, context->entry->key)->stock;
    if (hold->item == NO_FIGURE)
        tell(context, "Hold %d places an order", hold->n);
    else
        tell(context, "Hold %d sells %s", hold->n, item_words(hold->item).text);
    if (context->write)
        say_stock_moves(context, context->write);
    if (hold->ending != ENDING_ORDERED && hold->ending != ENDING_CANCELLED)
        tell(context, ". The order counts only once it is committed");
    if (context->write)
        say_overwrite(context, context->write);
    if (hold->duplicate_of && hold->item >= 1)
        tell(context, ". Hold %d has already sold that item", hold->duplicate_of);
    if (hold->oversold)
        tell(context, ". That makes %s orders for a stock of %s", COUNT(context->scene->orders + 1),
             COUNT(stock));
    if (hold->duplicate_of || hold->oversold)
        tell_tone(context, TONE_BAD, hold->duplicate_of);
}

void tell_finish(const Context *context)
{
    int32_t hold = context->hold->n;
    if (context->hold->ending == ENDING_REJECTED)
        tell_rejection(context);
    else if (context->hold->ending == ENDING_WITHHELD)
        tell(context, "Hold %d cannot confirm that the lock is its own, so it places no order",
             hold);
    else if (context->hold->ending == ENDING_SOLD_OUT)
        tell(context,
             "Hold %d finds that the stock has run out since its read, and places no order", hold);
    else
        tell_sale(context);
}

void tell_cancel(const Context *context)
{
    tell(context, "Hold %d's release failed, so its order is cancelled", context->hold->n);
    say_stock_moves(context, context->detail);
}

void tell_rollback(const Context *context)
{
    tell(context, "Hold %d's write is rolled back", context->hold->n);
    say_stock_moves(context, context->detail);
}
