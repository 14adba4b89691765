/* The table of every lock against every hazard. */
#pragma once

#include "study/variants.h"

/* Adds its cells. The draft's own keys win over the table's small sale. */
bool grid_add_variants(GArray *variants, const Draft *draft, Engine engine, GError **error);

/*
 * `rows` has one for each variant. Searches those that are marked for it, for a sale that is worse
 * than their sampled ones, and for one that fails their checks.
 */
bool grid_search(const GArray *variants, GArray *rows, const StudyOptions *options, GError **error);
