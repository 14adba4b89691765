/* A green answer needs evidence. This says when a sale in a shop has not given it. */
#pragma once

#include "result/story.h"
#include "shop/record.h"

/*
 * Why the sale shows nothing, as a sentence with no capital or full stop; or NULL. It sets
 * `is_bad_luck` if repeats come by chance, so that another seed may test what this one did not.
 */
char *why_shop_is_untested(const SaleRecord *record, const Story *story, bool *is_bad_luck);

/* The same, if nothing counts as an order, or if refusals seem to count as orders. */
char *why_shop_is_miscounted(const SaleRecord *record);

/* Names the bugs that a sale of this shape cannot show. */
void shop_note_untested(const Scenario *scenario, GPtrArray *notes);
