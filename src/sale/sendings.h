/* For each request, how many of its sendings a stock script has ordered, or may still order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Sendings Sendings;

Sendings *sendings_new(void);
void sendings_free(Sendings *sendings);

void sendings_add(Sendings *sendings, int64_t request);

/* Takes back a sending that took no stock. Returns whether the request has another. */
bool sendings_remove(Sendings *sendings, int64_t request);
