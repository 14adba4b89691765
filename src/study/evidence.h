/* A green answer needs evidence. This says when a batch of sales has not given it. */
#pragma once

#include "study/batch.h"

typedef struct {
    Summary *summary; /* its worst sale is one that fails a check, if any does */
    GArray *checks;   /* NULL without a judge */
} Conclusion;

/*
 * Sums up a batch that has run. If its sales did not test what was asked, the summary's `no_answer`
 * says why, and none of them counts as safe.
 */
Conclusion batch_conclude(const Batch *batch);

/* The same, where the caller knows why the sales tested nothing. `untested` is NULL if they did. */
Conclusion batch_conclude_unless(const Batch *batch, const char *untested);
