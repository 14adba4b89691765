/*
 * `flashlock lab`: a page, served on loopback, that asks the virtual engine questions.
 *
 *     server -> worker (a process for each question) -> answer -> question, game, board
 */
#pragma once

#include "scenario/draft.h"

/* What the command line gave. Only this may name a file. */
typedef struct {
    const Draft *start;      /* the sale that the page opens with */
    const OwnLock *own_lock; /* the lock of every lesson; or NULL */
} Lab;

enum {
    LARGEST_QUESTION = 16 << 10, /* in bytes */
    SECONDS_FOR_ANSWER = 10,
};
