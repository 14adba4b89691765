#include "world/real/process/output.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

int output_new(void)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    if (output >= 0)
        fcntl(output, F_SETFL, O_APPEND);
    return output;
}

static off_t start_of_tail(int output, size_t length)
{
    return MAX(lseek(output, 0, SEEK_END) - (off_t)length, 0);
}

bool output_trim(int output, size_t kept)
{
    off_t start = start_of_tail(output, kept);
    if (start > 0)
        fallocate(output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    return start > 0;
}

char *output_tail(int output, size_t most)
{
    char *text = g_malloc0(most + 1);
    if (pread(output, text, most, start_of_tail(output, most)) < 0)
        *text = '\0';
    return text;
}
