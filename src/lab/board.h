/* A game as the page shows it. src/lab/page/lab.d.ts describes the JSON. */
#pragma once

#include "lab/game.h"

cJSON *board_to_json(const Game *game);

/* What a search came to, and the bounds within which that holds. */
cJSON *search_to_json(const Game *game, const Search *search);
