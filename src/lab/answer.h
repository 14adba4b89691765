/* The lab's answers. Each is a JSON object, which has "error" if the question was refused. */
#pragma once

#include "lab/lab.h"

typedef struct Topic Topic;

/* By the last part of its address: sale, shares, page, play, hint or attack. NULL for any other. */
const Topic *topic_named(const char *name);

/* `text` is a question. This has no bound on its time or memory; a worker gives it those. */
char *answer(const Lab *lab, const Topic *topic, const char *text);
