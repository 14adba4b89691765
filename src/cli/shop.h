/* What `run` and `compare` do with --shop. */
#pragma once

#include "cli/request.h"

/* Also true if an option is given that only goes with --shop, which shop_perform then refuses. */
bool shop_is_asked_for(const Request *request);

bool shop_perform(Request *request, bool tries_each_hazard, GError **error);
