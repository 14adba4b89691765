/* Watches a server, or every primary of its cluster, with MONITOR. It sends nothing that writes. */
#pragma once

#include "base/duration.h"

typedef struct {
    const char *url;
    const char *ca_file;                           /* or NULL */
    Micros span;                                   /* Ctrl-C ends it earlier */
    void (*began)(const char *place, Micros span); /* or NULL */
} MonitorRequest;

typedef struct {
    char *place;     /* fit to print */
    char *cut_short; /* why it ended early, unless by Ctrl-C; or NULL */
    char *note;      /* a sentence, or NULL */
} MonitorResult;

void monitor_result_clear(MonitorResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MonitorResult, monitor_result_clear)

/* Gives each line, without its ending, in the order of their times. `take` may change the line. */
bool monitor_watch(const MonitorRequest *request, void (*take)(void *context, char *line),
                   void *context, MonitorResult *result, GError **error);

/* Gives the whole lines that have come from these `Watched` nodes, up to that time. */
void monitor_deliver(const GPtrArray *nodes, Micros until, void (*take)(void *context, char *line),
                     void *context);
