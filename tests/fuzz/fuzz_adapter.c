/*
 * What an adapter prints: its replies, and after a zero byte its standard error. The functions of
 * process.h are defined here, so that the linker leaves out the ones that could start a command.
 */
#include "support.h"

#include "lock/own.h"
#include "world/real/process/process.h"
#include "world/real/state.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

struct Process {
    int input; /* kept open, so that questions can be sent */
};

static const char *printed;
static size_t printed_size;

Process *process_start(const Launch *launch, G_GNUC_UNUSED GError **error)
{
    static Process process;
    size_t replies = strnlen(printed, printed_size);
    if (write(launch->output, printed, printed_size) < 0 ||
        write(launch->errors, printed + replies, printed_size - replies) < 0)
        g_error("cannot pass the input on");
    process.input = dup(launch->input);
    return &process;
}

void process_free(Process *process)
{
    close(process->input);
}

bool process_has_ended(G_GNUC_UNUSED const Process *process)
{
    return true;
}

bool open_files_reserve(G_GNUC_UNUSED int count, G_GNUC_UNUSED GError **error)
{
    return true;
}

void process_signal(G_GNUC_UNUSED const Process *process, G_GNUC_UNUSED int number)
{
}

void process_signal_alone(G_GNUC_UNUSED const Process *process, G_GNUC_UNUSED int number)
{
}

static void stop(G_GNUC_UNUSED World *world)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    printed = (const char *)data;
    printed_size = MIN(size, PIPE_BUF);
    char host[] = "db", password[] = "p@ss", command[] = "adapter";
    RealWorld world = {.world.driver = &(Driver){.stop = stop}, .stop.descriptor = -1};
    world.nodes.all[ROLE_LOCK].peer.url = (RedisUrl){.host = host, .password = password};
    SharedLock shared = {.scenario = &(Scenario){.own_lock = &(OwnLock){.command = command}},
                         .key = "lock",
                         .fenced = size % 2};
    Lock lock = {.shared = &shared, .task = &(Task){.world = &world.world, .buyer = 1}};

    lock_own_adapter.open(&lock);
    while (!world_stopped(lock.task))
        if (lock_own_adapter.attempt(&lock, FOREVER) == ATTEMPT_GRANTED)
            lock_own_adapter.release(&lock);
    lock_own_adapter.close(&lock);

    g_autofree char *message = world.world.failure;
    g_assert(g_utf8_validate(message, -1, NULL) && !strchr(message, '\033'));
    g_assert(!strstr(message, password));
    return 0;
}
