/*
 * Each question is answered by a process of its own. So a slow one holds up no other, and can be
 * ended whatever it is doing.
 */
#pragma once

#include "lab/answer.h"

#include <event2/buffer.h>
#include <event2/event.h>

typedef struct {
    const Lab *lab;
    struct event_base *events;
    /* Is called once for each question, with its JSON answer. */
    void (*answered)(void *asker, struct evbuffer *answer);
    GQueue running; /* the oldest first */
} Workers;

/* The program must have one thread. If too many workers run, the oldest is ended. */
void workers_ask(Workers *workers, const Topic *topic, const char *question, void *asker);

void workers_end_all(Workers *workers);
