/* What flashlock shares with the library that moves a private server's clock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In the server's folder. It holds one ClockOffset: how many microseconds the clock is ahead. */
#define CLOCK_FILE "clock"
typedef _Atomic int64_t ClockOffset;

/* The library itself, which the build compiles into the program. */
extern const unsigned char clock_library[];
extern const size_t clock_library_size;
