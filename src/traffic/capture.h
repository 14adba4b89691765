/* The output of MONITOR, line by line, as people save it. */
#pragma once

#include "base/input.h"
#include "traffic/traffic.h"

enum { UNREADABLE_LINES_SHOWN = 5 };

typedef struct {
    Traffic *traffic;
    /* Called with each command before the traffic has it; or NULL. */
    void (*watch)(void *context, const TrafficCommand *command);
    void *context;

    int32_t line;
    Micros first, last; /* the times of its commands; 0 before the first */
    int64_t unreadable;
    int32_t unreadable_lines[UNREADABLE_LINES_SHOWN];
    int32_t restart_line; /* the first at which the time went back, or 0 */

    GArray *words;
    Micros shift; /* added to times since a restart, to keep them rising */
    int32_t stray_count, stray_lines[UNREADABLE_LINES_SHOWN]; /* since the last command */
    bool is_broken;
} Capture;

void capture_init(Capture *capture, const TrafficOptions *options);

/* The line has no ending, and is changed. */
void capture_add_line(Capture *capture, char *line);

/* Adds every line, and finishes the traffic. It fails if none is a command, and quotes none. */
bool capture_read(Capture *capture, Input *input, GError **error);

/* Adds a sentence for each way in which the capture, or what was made of it, falls short. */
void capture_note_limits(const Capture *capture, GPtrArray *notes);

void capture_clear(Capture *capture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)
