#include "lab/board.h"

#include "world/virtual/inspect.h"

static cJSON *add_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static cJSON *add_offer(cJSON *list, const Offer *offer)
{
    cJSON *object = add_object(list);
    cJSON_AddNumberToObject(object, "buyer", offer->buyer);
    cJSON_AddStringToObject(object, "text", offer->words.text);
    cJSON_AddNumberToObject(object, "wait_ms", duration_in_ms(offer->wait));
    cJSON_AddNumberToObject(object, "at_ms", duration_in_ms(offer->decision.at));
    cJSON_AddBoolToObject(object, "is_late", offer->is_late);
    cJSON_AddBoolToObject(object, "is_fault", offer->decision.kind == DECIDE_FAULT);
    return object;
}

/*
 * A command belongs to the last turn before it. A turn at a failpoint takes no time, so the
 * commands of its own moment came before it.
 */
static bool is_before(const TraceLine *line, const Offer *turn)
{
    return line->at < turn->decision.at + (turn->decision.kind != DECIDE_MOVE);
}

static void add_turns(cJSON *list, const Game *game)
{
    const Offer *turns = (const Offer *)(void *)game->turns->data;
    for (guint turn = 0, next = 0; turn < game->turns->len; turn++) {
        cJSON *commands = cJSON_AddArrayToObject(add_offer(list, &turns[turn]), "commands");
        for (; next < game->trace->len; next++) {
            const TraceLine *line = &g_array_index(game->trace, TraceLine, next);
            if (turn + 1 < game->turns->len && !is_before(line, &turns[turn + 1]))
                break;
            cJSON *command = add_object(commands);
            cJSON_AddNumberToObject(command, "buyer", line->buyer);
            cJSON_AddStringToObject(command, "request", line->request);
            if (line->reply)
                cJSON_AddStringToObject(command, "reply", line->reply);
        }
    }
}

static void add_buyers(cJSON *list, const Game *game)
{
    bool has_lock = checker_lock_scope(&game->space.plan.checker) != SCOPE_NONE;
    for (int i = 0; i < game->space.bounds.buyers; i++) {
        const BuyerView *view = &game->position.buyers[i];
        cJSON *buyer = add_object(list);
        cJSON_AddStringToObject(buyer, "doing", game->position.doings[i]);
        cJSON_AddBoolToObject(buyer, "believes", view->believes && has_lock);
        if (view->token > 0) /* as text, since a double cannot hold every token */
            cJSON_AddStringToObject(buyer, "token", integer_text(view->token).text);
        if (view->stock_read != NO_FIGURE)
            cJSON_AddNumberToObject(buyer, "stock_read", (double)view->stock_read);
    }
}

static void add_keys(cJSON *list, const Game *game)
{
    list_each(const KeyView, view, game->position.keys) {
        g_autofree char *name = text_printable(view->name), *value = text_printable(view->value);
        cJSON *key = add_object(list);
        cJSON_AddStringToObject(key, "name", name);
        cJSON_AddStringToObject(key, "value", value);
        if (view->role >= ROLE_LOCK && game->space.bounds.nodes > 1)
            cJSON_AddNumberToObject(key, "node", view->role + 1);
        if (view->time_left < FOREVER)
            cJSON_AddNumberToObject(key, "left_ms", duration_in_ms(view->time_left));
    }
}

cJSON *board_to_json(const Game *game)
{
    cJSON *board = cJSON_CreateObject();
    cJSON_AddItemToObject(board, "scenario", scenario_to_json(&game->space.plan.scenario));
    cJSON_AddNumberToObject(board, "stock", (double)game->space.bounds.stock);
    add_turns(cJSON_AddArrayToObject(board, "turns"), game);
    if (game->offers->len == 0)
        return board;
    cJSON *position = cJSON_AddObjectToObject(board, "position");
    cJSON_AddNumberToObject(position, "now_ms", duration_in_ms(game->position.now));
    cJSON_AddNumberToObject(position, "orders", (double)game->position.orders);
    add_buyers(cJSON_AddArrayToObject(position, "buyers"), game);
    add_keys(cJSON_AddArrayToObject(position, "keys"), game);
    cJSON *offers = cJSON_AddArrayToObject(position, "offers");
    list_each(Offer, offer, game->offers)
        add_offer(offers, offer);
    return board;
}

static char *bounds_words(const SearchSpace *space)
{
    const Bounds *bounds = &space->bounds;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d buyers, a stock of %d, work of up to %s, ", (int)bounds->buyers,
                    (int)bounds->stock, duration_words(space->most_work).text);
    if (bounds->faults)
        g_string_append_printf(text, "up to %d faults", (int)bounds->faults);
    else
        g_string_append(text, "no faults");
    const char *joint = " (";
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        if (space->hazards.faults[kind]) {
            g_string_append_printf(text, "%s%s", joint, fault_kind_names[kind]);
            joint = ", ";
        }
    }
    g_string_append_printf(text, "%s, up to %d commands that are held back, and up to %d retries",
                           bounds->faults ? ")" : "", (int)bounds->reorderings, (int)bounds->polls);
    return g_string_free(text, FALSE);
}

cJSON *search_to_json(const Game *game, const Search *search)
{
    g_autofree char *bounds = bounds_words(&game->space);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "result",
                            search->found                ? "found"
                            : search_is_complete(search) ? "impossible"
                                                         : "unknown");
    cJSON_AddNumberToObject(object, "tried", (double)search->tried);
    cJSON_AddStringToObject(object, "bounds", bounds);
    return object;
}
