/* What the sentence for one moment is made from, and how it is put together. */
#pragma once

#include "history/account/snapshot.h"

/* A moment in words, and what a step says of it beside them. */
typedef struct {
    GString *text; /* the sentence is appended, with no full stop */
    Tone tone;
    int32_t other; /* a second hold that it is about, or 0 */
} StepText;

typedef struct {
    StepText *step_text;
    const Snapshots *snapshots;
    const CheckerConfig *config;
    const Snapshot *snapshot;
    const Moment *moment;
    const Detail *detail, *write;
    const Entry *entry;
    const HoldState *state;
    const Hold *hold;
} Context;

void tell(const Context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Raises the step's tone, and names a second hold unless `other` is 0. */
void tell_tone(const Context *context, Tone tone, int32_t other);

/* "hold 1 has", "holds 1 and 2 have", "hold 1 and 7 more have". The first is the step's other hold.
 */
void tell_holds(const Context *context, HoldList holds, const char *one, const char *many);
