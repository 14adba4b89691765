/*
 * Not part of the program: a library that a private Redis server loads through LD_PRELOAD. It adds
 * the number in CLOCK_FILE to the time of day, by which Redis expires keys and answers TIME.
 */
#include "world/real/redis/preload/clock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const ClockOffset *offset;

__attribute__((constructor)) static void map_offset(void)
{
    int file = open(CLOCK_FILE, O_RDONLY | O_CLOEXEC);
    void *mapped = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    offset = mapped == MAP_FAILED ? NULL : mapped;
    close(file);
}

int gettimeofday(struct timeval *tv, __attribute__((unused)) void *tz)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t micros = now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000 + (offset ? *offset : 0);
    *tv = (struct timeval){.tv_sec = micros / 1000000, .tv_usec = micros % 1000000};
    return 0;
}
