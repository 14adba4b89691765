/* The title, tone and meaning of each thing that a report shows. Every view takes them from here.
 */
#pragma once

#include "result/story.h"

#include <cJSON.h>

typedef struct {
    const char *title;
    Tone tone;
    const char *meaning; /* with no capital or full stop */
    const char *sign;    /* so that nothing depends on a colour */
} Words;

extern const Words verdict_words[VERDICT_COUNT], finding_words[FINDING_KIND_COUNT];

/* A span's sign is its mark on the terminal, if it is drawn there. */
extern const Words span_words[SPAN_KIND_COUNT];

/* "duplicate items" for duplicate_items, and "wait p99" for wait_ms.p99. */
Label measure_title(Measure measure);

/* The tone of a value other than 0. It is neutral unless the measure counts some trouble. */
Tone measure_tone(Measure measure);

/* What came of a hold: "item 3 again", "reply lost". */
Label hold_outcome_words(const Hold *hold);

/* All the tables, for the HTML page. */
cJSON *words_to_json(void);
