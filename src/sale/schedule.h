/*
 * The `schedule` key: the moves that a chooser made, as text, so that a sale can make them again.
 *
 *     1:arrive 1:lock 1:stock 2:arrive@999.9ms 1+:wake 1+:lock 2:lock3
 *
 * Each word is a buyer, with + for a task that acts for it, and what happens. `lock3` is a command
 * that lands on the third node. Without a time, a move comes a microsecond after the last.
 */
#pragma once

#include "world/choice.h"

typedef struct {
    GString *text;
    Micros last; /* the time of its last move */
} ScheduleWriter;

void schedule_append(ScheduleWriter *writer, const Move *moves, int index, Micros at);

/* A chooser that follows a schedule, and lets go at its end. */
typedef struct {
    Chooser chooser;
    Task *supervisor; /* fails the sale if a move cannot be made */
    const char *rest;
} ScheduleReader;

ScheduleReader schedule_reader(Task *supervisor, const char *schedule);
