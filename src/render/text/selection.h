/* Which of a story's holds its timeline shows. */
#pragma once

#include "result/story.h"

enum { MOST_HOLDS = 20 };

typedef struct {
    const char *key;       /* the lock whose holds it draws; NULL for all */
    const char *other_key; /* in a deadlock, the lock that its holder waits for; or NULL */
    const Hold *holds[MOST_HOLDS];
    int count;
    int64_t folded; /* holds that found no stock, and to which nothing happened */
} Selection;

/* Markdown has room for more than a terminal has. */
Selection select_holds(const Story *story, bool is_markdown);

bool is_deadlocked(const Story *story, const Hold *hold);
