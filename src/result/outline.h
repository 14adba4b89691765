#pragma once

#include "result/story.h"

typedef enum {
    OUTLINE_WHOLE,
    OUTLINE_BRIEF, /* it ends with the last harm, and tells of one renewal, expiry and release */
    OUTLINE_BARE   /* and it leaves out the reads */
} Outline;

/* Adds the steps that matter in a small sale, each as a sentence that starts with its time. */
void story_outline(const Story *story, Outline outline, GPtrArray *sentences);
