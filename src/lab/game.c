#include "lab/game.h"

#include "scenario/cart.h"
#include "world/virtual/inspect.h"

/* A hunt allows one, which a person would find too few. */
enum { REORDERINGS = 4 };

#define TIME_FOR_SEARCH ((SECONDS_FOR_ANSWER - 2) * SECOND)

const char *const game_hazards[] = {"slow",  "pause",   "crash",    "partition",
                                    "evict", "restart", "failover", NULL};

/* ---- Watching the walker ---- */

static void trace_line_clear(void *data)
{
    TraceLine *line = data;
    g_free(line->request);
    g_free(line->reply);
}

static void note_command(void *context, const TraceLine *line)
{
    Game *game = context;
    bool is_future = game->offers->len > 0; /* the sale runs on once it has been looked at */
    if (line->is_supervisor || !line->request || is_future)
        return;
    TraceLine copy = *line;
    copy.request = text_printable(line->request);
    copy.reply = line->reply ? text_printable(line->reply) : NULL;
    g_array_append_val(game->trace, copy);
}

/* A turn that only sends a command lands it too, since a person thinks of the two as one step. */
static bool is_sent_by_last_turn(const Game *game, const PathEnd *end, Decision decision)
{
    if (!end->course->has_only_sent || decision.kind != DECIDE_MOVE)
        return false;
    const Move *move = &end->junction.moves[decision.index];
    return move->kind == MOVE_LAND && !move->is_helper &&
           move->buyer == g_array_index(game->turns, Offer, game->turns->len - 1).buyer;
}

static void look(void *context, const PathEnd *end)
{
    Game *game = context;
    if (game->is_let_go)
        return;
    Position *position = &game->position;
    position->orders = sale_catch_up(end->runner->sale);
    for (guint i = 0; i < end->options->len; i++) {
        Offer offer = offer_for(end, i);
        g_array_append_val(game->offers, offer);
        if (game->landing < 0 && is_sent_by_last_turn(game, end, offer.decision))
            game->landing = (int)i;
    }
    position->now = end->junction.now;
    for (int i = 0; i < game->space.bounds.buyers; i++) {
        position->buyers[i] = sale_buyer_view(end->runner->sale, i + 1);
        position->doings[i] = doing_of(end, i + 1, position->buyers[i].is_present);
    }
    list_free(position->keys);
    position->keys = virtual_world_keys(end->runner->world);
}

/* ---- Moves ---- */

static bool replay(Game *game, GError **error)
{
    g_autoptr(GArray) forced = g_array_new(FALSE, FALSE, sizeof(Decision));
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(Decision));
    Visit visit = {.forced = forced, .options = options};
    g_array_set_size(game->trace, 0);
    g_array_set_size(game->offers, 0);
    game->landing = -1;
    if (!walker_visit(game->walker, &game->path, &visit, error))
        return false;
    if (game->landing < 0)
        return true;
    g_array_append_val(game->path.steps, g_array_index(options, Decision, game->landing));
    return replay(game, error);
}

static bool make_move(Game *game, int move, GError **error)
{
    if (game->offers->len == 0 || move < MOVE_LET_GO || move >= (int)game->offers->len)
        return bad_input(error, "moves: move %u cannot be made in this game; start again",
                         game->turns->len + 1);
    game->is_let_go = move == MOVE_LET_GO;
    Offer offer = game->is_let_go ? (Offer){.decision.at = game->position.now + 1,
                                            .words = {"Let the sale run to its end"}}
                                  : g_array_index(game->offers, Offer, move);
    g_array_append_val(game->turns, offer);
    if (!game->is_let_go)
        g_array_append_val(game->path.steps, offer.decision);
    return replay(game, error);
}

/* ---- The game ---- */

static bool read_hazards(const char *list, Hazards *hazards, GError **error)
{
    if (!hazards_read(list, hazards, error))
        return false;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (hazards->faults[kind] && !g_strv_contains(game_hazards, fault_kind_names[kind]))
            return bad_input(error, "hazards: a game has no %s; try it with `hunt`",
                             fault_kind_names[kind]);
    return true;
}

static bool open_space(Game *game, Scenario *scenario, const char *hazard_list, Goal goal,
                       GError **error)
{
    static const char no_oversell[] =
        "{\"oversold\": 0, \"verdict\": \"safe,at-risk,stuck,corrupt\"}";
    Hazards hazards;
    scenario->purchases = 1;
    g_free(scenario->store);
    scenario->store = g_strdup("redis"); /* whose commands and keys the page can show */
    scenario->expect = goal == GOAL_OVERSELL ? cJSON_Parse(no_oversell) : NULL;
    if (!read_hazards(hazard_list, &hazards, error) ||
        !space_init(&game->space, scenario, scenario->expect, hazards, USUAL_DEPTH, error))
        return false;
    if (!scenario_is_plain(&game->space.plan.scenario))
        return bad_input(error, "a game has one product, and one request for one unit from each "
                                "buyer; choose another lesson");
    Bounds *bounds = &game->space.bounds;
    bounds->reorderings = REORDERINGS;
    bounds->departures = bounds->faults + REORDERINGS;
    return true;
}

Game *game_new(const Question *question, Scenario *scenario, Goal goal, GError **error)
{
    g_autoptr(Game) game = g_new0(Game, 1);
    game->deadline = g_get_monotonic_time() + TIME_FOR_SEARCH;
    game->path.steps = list_new(sizeof(Decision), NULL);
    game->turns = list_new(sizeof(Offer), NULL);
    game->offers = list_new(sizeof(Offer), NULL);
    game->trace = list_new(sizeof(TraceLine), trace_line_clear);
    if (!open_space(game, scenario, question->hazards, goal, error))
        return NULL;
    game->path.opening = (int)game->space.openings->len - 1; /* which has the most stock */
    game->onlooker = (Onlooker){{.context = game, .traced = note_command}, look};
    game->walker = walker_new(&game->space);
    walker_show(game->walker, &game->onlooker);
    bool goes_on = replay(game, error);
    for (size_t i = 0; i < question->move_count && goes_on; i++)
        goes_on = make_move(game, question->moves[i], error);
    return goes_on ? g_steal_pointer(&game) : NULL;
}

void game_free(Game *game)
{
    g_clear_pointer(&game->walker, walker_free);
    space_clear(&game->space);
    list_free(game->path.steps);
    list_free(game->turns);
    list_free(game->offers);
    list_free(game->trace);
    list_free(game->position.keys);
    g_free(game);
}

bool game_search(const Game *game, bool from_start, Search *search, GError **error)
{
    SearchLimits limits = {.most_schedules = UNLIMITED,
                           .deadline = game->deadline,
                           .from =
                               from_start ? &(Path){.opening = game->path.opening} : &game->path};
    return search_run(&game->space, &limits, search, error);
}

/* Whether so many schedules find the goal, once this decision is made. */
static bool leads_to_goal(const Game *game, Decision decision, int64_t schedules)
{
    g_autoptr(GArray) steps = g_array_copy(game->path.steps);
    Path path = {game->path.opening, g_array_append_val(steps, decision)};
    SearchLimits limits = {schedules, game->deadline, .from = &path};
    g_auto(Search) search = {0};
    return search_run(&game->space, &limits, &search, NULL) && search.found;
}

static bool is_same(Decision one, Decision other)
{
    return one.kind == other.kind && one.index == other.index && one.at == other.at;
}

int game_hint(const Game *game, const Search *search)
{
    const GArray *found = search->path.steps;
    guint made = game->path.steps->len;
    for (guint i = 0; i < game->offers->len; i++) {
        Decision decision = g_array_index(game->offers, Offer, i).decision;
        /* The search may use a fault that a person would find needless. */
        if (decision.kind == DECIDE_NO_FAULT && leads_to_goal(game, decision, UNLIMITED))
            return (int)i;
        /* A find with no further decision needs only a move that does not spoil it. */
        if (found->len > made ? is_same(decision, g_array_index(found, Decision, made))
                              : leads_to_goal(game, decision, 1))
            return (int)i;
    }
    return MOVE_LET_GO;
}

Transcript game_transcribe(const Game *game)
{
    Walker *walker = walker_new(&game->space);
    Transcript transcript = walker_transcribe(walker, &game->path);
    walker_free(walker);
    return transcript;
}
