/* A child's output, as a file in memory, so that a talkative child never waits for us to read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A descriptor; or -1, with errno set. */
int output_new(void);

/* Frees all but the last `kept` bytes. Returns whether any came before those. */
bool output_trim(int output, size_t kept);

/* The last `most` bytes, as a new string. */
char *output_tail(int output, size_t most);
