#include "world/real/redis/private_server.h"

#include "world/real/process/startup.h"
#include "world/real/redis/preload/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "redis.sock"
#define LOOK_EVERY (MILLISECOND / 2)
#define LONGEST_START (20 * SECOND)

struct PrivateRedis {
    char *program;
    int most_clients;
    Folder *folder;
    struct sockaddr_un address;
    Process *process;
    char **environment;
    int clock_library;         /* a file in memory; -1 unless its clock can move */
    ClockOffset *clock_offset; /* or NULL */
};

static char *find_program(GError **error)
{
    char *program = g_find_program_in_path("redis-server");
    if (!program)
        program = g_find_program_in_path("valkey-server");
    if (!program)
        error_set(error, EXIT_NO_ANSWER,
                  "neither redis-server nor valkey-server is on PATH. Install the package "
                  "redis-server, name a running server with --redis URL, or use --engine virtual");
    return program;
}

/* The library stays in memory, since TMPDIR may forbid running code. */
static bool preload_clock(PrivateRedis *server, GError **error)
{
    int file = openat(server->folder->descriptor, CLOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *offset =
        write(file, &(int64_t){0}, sizeof(ClockOffset)) < 0
            ? MAP_FAILED
            : mmap(NULL, sizeof(ClockOffset), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    server->clock_offset = offset == MAP_FAILED ? NULL : offset;
    server->clock_library = memfd_create("clock", MFD_CLOEXEC);
    bool is_ready =
        server->clock_offset && write(server->clock_library, clock_library, clock_library_size) > 0;
    if (!is_ready)
        error_set(error, EXIT_NO_ANSWER, "cannot prepare the clock of a private Redis server (%s)",
                  g_strerror(errno));
    close(file);
    Label library = label_printf("/proc/%d/fd/%d", getpid(), server->clock_library);
    server->environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", library.text, TRUE);
    return is_ready;
}

static bool launch(PrivateRedis *server, GError **error)
{
    int log = folder_open_log(server->folder, error);
    if (log < 0)
        return false;
    Label clients = integer_text(server->most_clients);
    /* clang-format off */
    const char *arguments[] = {
        server->program,
        "--port", "0",
        "--unixsocket", SOCKET_NAME,
        "--unixsocketperm", "700",
        "--save", "",
        "--appendonly", "no",
        "--hz", "500", /* an idle server ends a blocked command up to 1/hz late */
        "--maxclients", clients.text,
        "--tcp-backlog", clients.text,
        NULL,
    };
    /* clang-format on */
    server->process =
        process_start(&(Launch){.arguments = arguments,
                                .environment = (const char *const *)server->environment,
                                .folder = server->folder->path,
                                .output = log,
                                .errors = log},
                      error);
    close(log);
    return server->process;
}

PrivateRedis *private_redis_new(int most_clients, bool clock_can_move, GError **error)
{
    PrivateRedis *server = g_new0(PrivateRedis, 1);
    server->most_clients = most_clients;
    server->clock_library = -1;
    server->program = find_program(error);
    server->folder = server->program ? folder_new(error) : NULL;
    if (!server->folder || (clock_can_move && !preload_clock(server, error)) ||
        !launch(server, error)) {
        private_redis_free(server);
        return NULL;
    }
    server->address.sun_family = AF_UNIX;
    g_snprintf(server->address.sun_path, sizeof server->address.sun_path, "%s/" SOCKET_NAME,
               server->folder->short_path);
    return server;
}

static bool is_listening(const void *context)
{
    const PrivateRedis *server = context;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool listening =
        connect(probe, (const struct sockaddr *)&server->address, sizeof server->address) == 0;
    close(probe);
    return listening;
}

bool private_redis_await(PrivateRedis *server, GError **error)
{
    Startup startup = {server->program, "--redis URL", server->folder,
                       server->process, LOOK_EVERY,    LONGEST_START};
    return startup_await(&startup, is_listening, server, error);
}

bool private_redis_restart(PrivateRedis *server, GError **error)
{
    g_clear_pointer(&server->process, process_free);
    return launch(server, error) && private_redis_await(server, error);
}

void private_redis_set_clock(PrivateRedis *server, Micros ahead)
{
    if (server->clock_offset)
        *server->clock_offset = ahead;
}

const char *private_redis_socket(const PrivateRedis *server)
{
    return server->address.sun_path;
}

const Folder *private_redis_folder(const PrivateRedis *server)
{
    return server ? server->folder : NULL;
}

void private_redis_free(PrivateRedis *server)
{
    g_clear_pointer(&server->process, process_free);
    g_clear_pointer(&server->folder, folder_free);
    if (server->clock_offset)
        munmap((void *)server->clock_offset, sizeof(ClockOffset));
    if (server->clock_library >= 0)
        close(server->clock_library);
    g_strfreev(server->environment);
    g_free(server->program);
    g_free(server);
}
