#include "world/real/postgres/private_server.h"

#include "base/interrupt.h"
#include "world/real/process/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOME_NAME "pg"
#define LOOK_EVERY (2 * MILLISECOND)
#define LONGEST_START MINUTE
#define LONGEST_STOP (8 * SECOND) /* the server gives its children 5 s, and then kills them */
#define LONGEST_STOP_AFTER_INTERRUPT (400 * MILLISECOND)

/* The lines of postmaster.pid, which is there for as long as the server has shared memory. */
enum { SHARED_MEMORY_LINE = 6, STATUS_LINE = 7 };

struct PrivatePostgres {
    char *programs; /* the folder of initdb and postgres */
    char *name;     /* for messages */
    Folder *folder;
    /*
     * The server's own folder inside that one. PostgreSQL will not run as root, and the account
     * that it then gets cannot pass through ours; so it comes in by this descriptor, as `door`.
     */
    int home;
    Label door;
    uid_t user;
    gid_t group;
    Process *process; /* initdb, and then the server */
};

/* Debian keeps each version off PATH, in a folder of its own. */
static char *find_programs(GError **error)
{
    glob_t found = {0};
    glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb", 0, NULL, &found);
    g_autofree char *initdb = found.gl_pathc ? g_strdup(found.gl_pathv[found.gl_pathc - 1])
                                             : g_find_program_in_path("initdb");
    globfree(&found);
    g_autofree char *real = initdb ? realpath(initdb, NULL) : NULL;
    if (real)
        return g_path_get_dirname(real);
    error_set(error, EXIT_NO_ANSWER,
              "there is no PostgreSQL server to start. Install the package postgresql, or name a "
              "running one with --postgres URL");
    return NULL;
}

bool private_postgres_is_installed(GError **error)
{
    g_autofree char *programs = find_programs(error);
    return programs != NULL;
}

static bool make_home(PrivatePostgres *server, GError **error)
{
    server->user = geteuid();
    server->group = getegid();
    if (server->user == 0) {
        const struct passwd *account = getpwnam("postgres");
        if (!account && !(account = getpwnam("nobody")))
            return no_answer(error, "PostgreSQL will not run as root, and there is no account "
                                    "named postgres or nobody. Run flashlock as another user");
        server->user = account->pw_uid;
        server->group = account->pw_gid;
    }
    int parent = server->folder->descriptor;
    if (mkdirat(parent, HOME_NAME, 0700) < 0 ||
        (server->home = openat(parent, HOME_NAME, O_DIRECTORY | O_CLOEXEC)) < 0 ||
        fchown(server->home, server->user, server->group) < 0)
        return no_answer(error, "cannot make a folder for PostgreSQL in %s (%s). Set TMPDIR",
                         server->folder->path, g_strerror(errno));
    server->door = label_printf("/proc/self/fd/%d", server->home);
    return true;
}

static void prepare_child(void *context)
{
    const PrivatePostgres *server = context;
    fcntl(server->home, F_SETFD, 0);
    if (geteuid() == 0 &&
        (setgroups(0, NULL) < 0 || setgid(server->group) < 0 || setuid(server->user) < 0))
        _exit(1);
}

/* `arguments[0]` is the bare name of the program. */
static bool launch(PrivatePostgres *server, const char **arguments, GError **error)
{
    int log = folder_open_log(server->folder, error);
    if (log < 0)
        return false;
    g_autofree char *program = g_build_filename(server->programs, arguments[0], NULL);
    g_autofree char *data = g_strdup_printf("PGDATA=%s/data", server->door.text);
    arguments[0] = program;
    const char *environment[] = {data, "LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin", NULL};
    server->process = process_start(&(Launch){.arguments = arguments,
                                              .environment = environment,
                                              .folder = "/",
                                              .errors = log,
                                              .prepare = prepare_child,
                                              .context = server},
                                    error);
    close(log);
    return server->process;
}

/* A new string; NULL if the file or that line is not there. */
static char *pid_file_line(const PrivatePostgres *server, guint number)
{
    g_autofree char *path = g_strconcat(server->door.text, "/data/postmaster.pid", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return number < g_strv_length(lines) ? g_strdup(lines[number]) : NULL;
}

/* SysV memory outlives a server that is killed, unless it is marked to go with its last user. */
static bool doom_shared_memory(const void *server)
{
    g_autofree char *key_and_id = pid_file_line(server, SHARED_MEMORY_LINE);
    const char *id = key_and_id ? strrchr(key_and_id, ' ') : NULL;
    if (id)
        shmctl((int)strtol(id, NULL, 10), IPC_RMID, NULL);
    return id != NULL;
}

static bool has_ended(const void *process)
{
    return process_has_ended(process);
}

static bool is_ready(const void *server)
{
    g_autofree char *status = pid_file_line(server, STATUS_LINE);
    return status && g_str_has_prefix(status, "ready");
}

static Startup startup_of(const PrivatePostgres *server)
{
    return (Startup){server->name,    "--postgres URL", server->folder,
                     server->process, LOOK_EVERY,       LONGEST_START};
}

static bool make_database(PrivatePostgres *server, GError **error)
{
    const char *arguments[] = {"initdb",
                               "--no-sync",
                               "--auth=trust",
                               "--encoding=UTF8",
                               "--wal-segsize=1",
                               "--username=flashlock",
                               NULL};
    if (!launch(server, arguments, error))
        return false;
    Startup startup = startup_of(server);
    if (!startup_await(&startup, has_ended, server->process, error))
        return false;
    g_clear_pointer(&server->process, process_free);
    /* An initdb that fails removes what it had made. */
    return faccessat(server->home, "data/PG_VERSION", F_OK, 0) == 0 ||
           startup_failed(&startup, error);
}

static bool start(PrivatePostgres *server, int most_connections, bool can_deadlock, GError **error)
{
    Label connections = label_printf("--max_connections=%d", most_connections);
    /* clang-format off */
    const char *arguments[] = {
        "postgres",
        "-k", server->door.text,
        "--listen_addresses=",
        connections.text,
        "--shared_buffers=16MB",
        "--dynamic_shared_memory_type=mmap", /* files in our folder, and not in /dev/shm */
        "--fsync=off",
        /* 1 s is the default. Each waiter's check is costly, so other sales go without. */
        can_deadlock ? "--deadlock_timeout=1s" : "--deadlock_timeout=1h",
        "--log_min_messages=fatal",
        NULL,
    };
    /* clang-format on */
    if (!launch(server, arguments, error))
        return false;
    Startup startup = startup_of(server);
    return startup_await(&startup, doom_shared_memory, server, error) &&
           startup_await(&startup, is_ready, server, error);
}

/* Gives the process time to remove its shared memory and to see its children out. */
static void stop(PrivatePostgres *server, int signal)
{
    process_signal_alone(server->process, signal);
    process_signal_alone(server->process, SIGCONT);
    Micros began = g_get_monotonic_time();
    while (faccessat(server->home, "data/postmaster.pid", F_OK, 0) == 0 &&
           !(signal == SIGQUIT && process_has_ended(server->process)) &&
           g_get_monotonic_time() - began <
               (interrupt_requested() ? LONGEST_STOP_AFTER_INTERRUPT : LONGEST_STOP))
        g_usleep(LOOK_EVERY);
    doom_shared_memory(server);
    g_clear_pointer(&server->process, process_free);
}

PrivatePostgres *private_postgres_new(int most_connections, bool can_deadlock, GError **error)
{
    PrivatePostgres *server = g_new0(PrivatePostgres, 1);
    server->home = -1;
    server->programs = find_programs(error);
    server->name = g_strconcat("the PostgreSQL in ", server->programs, NULL);
    server->folder = server->programs ? folder_new(error) : NULL;
    bool has_database = server->folder && make_home(server, error) && make_database(server, error);
    if (has_database && start(server, most_connections, can_deadlock, error))
        return server;
    /* With initdb gone, the server that it was feeding runs out of input, and ends tidily. */
    if (!has_database && server->process)
        stop(server, SIGKILL);
    private_postgres_free(server);
    return NULL;
}

char *private_postgres_address(const PrivatePostgres *server)
{
    /* Everything is spelled out, so that no PG* variable of the user's applies. */
    return g_strdup_printf("host=%s hostaddr='' port=5432 user=flashlock dbname=postgres "
                           "password=none sslmode=disable gssencmode=disable requirepeer='' "
                           "channel_binding=disable target_session_attrs=any options=''",
                           server->door.text);
}

const Folder *private_postgres_folder(const PrivatePostgres *server)
{
    return server ? server->folder : NULL;
}

void private_postgres_free(PrivatePostgres *server)
{
    if (server->process)
        stop(server, SIGQUIT);
    if (server->home >= 0)
        close(server->home);
    g_clear_pointer(&server->folder, folder_free);
    g_free(server->programs);
    g_free(server->name);
    g_free(server);
}
