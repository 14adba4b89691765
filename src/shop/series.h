/* The sales of one scenario in a shop, summed up and judged. */
#pragma once

#include "shop/sale.h"
#include "study/evidence.h"

typedef struct {
    Conclusion found; /* the caller frees its parts */
    ShopSale worst;
    char *replay; /* the command for that sale */
} Series;

/* With seeds that rise from the scenario's. False if no sale opened. It stops at one cut short. */
bool series_run(Shop *shop, const Scenario *scenario, bool is_judged, const StudyOptions *options,
                Series *series, GError **error);

/* `flashlock run` for a scenario's arguments and a seed, with `more` options (or NULL) at its end.
 */
char *series_command(const char *arguments, int64_t seed, const StudyOptions *options,
                     const char *more);
