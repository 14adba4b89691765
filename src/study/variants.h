/* The combinations that a comparison runs. */
#pragma once

#include "study/compare.h"

typedef struct {
    char *name;
    cJSON *vary;
    Draft *draft; /* so that an error can name its line */
    Scenario *scenario;
    Draft *calm; /* in the table of hazards, the draft without its hazard; otherwise NULL */
} Variant;

/* An array of Variant that frees what they hold. */
GArray *variants_new(void);

/* Adds the draft's scenario with these keys changed. It takes `vary`; `name` may be NULL. */
bool variants_add(GArray *variants, const Draft *draft, const char *name, cJSON *vary,
                  GError **error);

/* Each scenario with each choice of the varied keys; the last key changes fastest. */
bool variants_add_varied(GArray *variants, const Comparison *comparison, GError **error);
