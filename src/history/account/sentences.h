#pragma once

#include "history/account/scene.h"

/* A moment in words, and what a step says of it beside them. */
typedef struct {
    GString *text; /* the sentence is appended, with no full stop */
    Tone tone;
    int32_t other; /* a second hold that it is about, or 0 */
} Telling;

/* The scenes stand as just before the moment. A finish may bring its write, to be told as one. */
void tell_moment(Telling *telling, const Scenes *scenes, const Moment *moment, const Moment *write);
