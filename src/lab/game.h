/* A small sale in which a person makes the search's decisions. Each question replays it anew. */
#pragma once

#include "lab/offers.h"
#include "lab/question.h"
#include "sale/inspect.h"
#include "study/hunt/search.h"

/* A move is the index of an offer, or this, which lets the sale run to its end. */
enum { MOVE_LET_GO = -1 };

extern const char *const game_hazards[]; /* those that a game may use, ending in NULL */

/* How things stand, while the game goes on. */
typedef struct {
    Micros now;
    BuyerView buyers[DIGEST_BUYERS];
    const char *doings[DIGEST_BUYERS];
    GArray *keys; /* of KeyView */
    int64_t orders;
} Position;

typedef struct {
    SearchSpace space;
    Walker *walker;
    Onlooker onlooker;
    Path path;
    GArray *turns;  /* of Offer: those that were taken */
    GArray *trace;  /* of TraceLine: the buyers' commands so far */
    GArray *offers; /* of Offer; none once the game is over */
    Position position;
    Micros deadline; /* for its searches, on the monotonic clock */
    bool is_let_go;
    int landing; /* the offer that lands the command which the last turn sent, or -1 */
} Game;

/* What counts as a broken lock. */
typedef enum { GOAL_OVERSELL, GOAL_CORRUPT_OR_STUCK } Goal;

/* Makes the question's moves. The scenario must outlive the game. */
Game *game_new(const Question *question, Scenario *scenario, Goal goal, GError **error);
void game_free(Game *game);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Game, game_free)

/*
 * Tries every way in which the game can go on, or could have gone from its start, until one
 * reaches the goal or the question's time is up.
 */
bool game_search(const Game *game, bool from_start, Search *search, GError **error);

/* A move towards the find of such a search. */
int game_hint(const Game *game, const Search *search);

/* The game so far, as a scenario. The caller frees its schedule. */
Transcript game_transcribe(const Game *game);
