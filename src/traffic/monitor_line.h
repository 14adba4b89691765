/*
 * One line of MONITOR's output:
 *
 *     1700000001.000000 [0 10.0.0.1:4001] "SET" "lock:42" "a\xff" "NX"
 */
#pragma once

#include "traffic/command.h"

/* The time that begins a line, and what follows it; or NULL if it begins with none. */
const char *monitor_line_time(const char *line, Micros *at);

/*
 * Takes the line apart in place. The command points into it, and into `words`, an array of Bytes.
 * Of a command that cannot touch a lock or a stock, only the name is read.
 */
bool monitor_line_parse(char *line, GArray *words, TrafficCommand *command);

/* The reverse, with a newline. */
void monitor_line_write(GString *line, const TrafficCommand *command);
