/* `run --shop` and `compare --shop`. Each returns NULL only if nothing was learned. */
#pragma once

#include "shop/shop.h"
#include "study/study.h"

Report *study_shop_run(const ShopOptions *given, const Scenario *scenario,
                       const StudyOptions *options, GError **error);

/* One row for each hazard. If it `is_judged`, the draft's expect decides the exit code. */
Report *study_shop_hazards(const ShopOptions *given, const Draft *original, bool is_judged,
                           const StudyOptions *options, GError **error);
