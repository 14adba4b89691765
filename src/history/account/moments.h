/* What happened to a story's holds, in one order. Each moment becomes a step, or a part of one. */
#pragma once

#include "history/ownership.h"

typedef struct {
    StepKind kind;
    Micros at;
    int64_t place;  /* in the order */
    uint32_t order; /* of the event behind it; 0 if it follows from others, as an expiry does */
    int32_t key;
    const Entry *entry;   /* NULL for a refusal */
    const Detail *detail; /* or NULL */
    LockFate fate;        /* of the hold's lock */
} Moment;

/* Of Moment. Their times never go back. */
GArray *moments_of(const Checker *checker, const Closing *closing, const Story *story);
