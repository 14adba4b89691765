#pragma once

#include "result/story.h"

/* Adds the steps that matter in a small sale, each as a sentence that starts with its time. */
void story_outline(const Story *story, GPtrArray *sentences);
