/* What a scenario means to a shop: its crowd and its faults, and nothing of its lock. */
#pragma once

#include "scenario/scenario.h"
#include "shop/file.h"

/* Refuses a scenario that this shop cannot run. It starts nothing. */
bool shop_check_scenario(const Scenario *scenario, const ShopFile *file, GError **error);

/* Notes the keys that were given, and mean nothing to a shop. */
void shop_note_unused_keys(const Scenario *scenario, GPtrArray *notes);

/* The keys that do, as in a scenario file. */
cJSON *shop_scenario_to_json(const Scenario *scenario);
