#include "world/real/process/process.h"

#include "world/real/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct Process {
    const Launch *launch; /* only while it starts */
    pid_t parent;
    GPid id;
    GError *error;
    pthread_t parent_thread;
    sem_t started;
    atomic_bool ended;
    int exit_code;
    bool is_tied;
    int tie[2];
};

static void prepare_child(void *context)
{
    const Process *process = context;
    setsid();
    /* The child ties its own group, so the tie holds before its program can start another. */
    for (int end = 0; end < 2 && process->is_tied; end++)
        if (fcntl(process->tie[end], F_SETOWN, -getpid()) < 0)
            _exit(1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    /* The user changes first, because that would undo the settings that follow. */
    if (process->launch->prepare)
        process->launch->prepare(process->launch->context);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != process->parent)
        _exit(1);
}

static bool spawn(Process *process)
{
    const Launch *launch = process->launch;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        (launch->output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL) |
                        (launch->errors ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    return g_spawn_async_with_fds(launch->folder, (char **)launch->arguments,
                                  (char **)launch->environment, flags, prepare_child, process,
                                  &process->id, launch->input ? launch->input : -1,
                                  launch->output ? launch->output : -1,
                                  launch->errors ? launch->errors : -1, &process->error);
}

/*
 * The kernel kills the child when the *thread* that started it ends, so each child has a thread
 * that lasts as long as it does. The child is not reaped here, which keeps its id from reuse.
 */
static void *run_parent_thread(void *context)
{
    Process *process = context;
    bool spawned = spawn(process);
    sem_post(&process->started);
    siginfo_t end = {0};
    while (spawned && waitid(P_PID, process->id, &end, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    process->exit_code = end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
    process->ended = true;
    return NULL;
}

/*
 * When one end of a pipe closes, the kernel signals whoever owns the other. We alone hold both
 * ends, the child's group owns both, and the signal is SIGKILL, which ends a stopped process too.
 */
static bool open_tie(Process *process, GError **error)
{
    bool done = process->is_tied = pipe2(process->tie, O_CLOEXEC) == 0;
    for (int end = 0; end < 2 && done; end++)
        done = fcntl(process->tie[end], F_SETSIG, SIGKILL) == 0 &&
               fcntl(process->tie[end], F_SETFL, O_ASYNC) == 0;
    return done || no_answer(error, "cannot tie a process to flashlock: %s", g_strerror(errno));
}

static bool start_child(Process *process, GError **error)
{
    if (!thread_start(&process->parent_thread, run_parent_thread, process, error))
        return false;
    while (sem_wait(&process->started) < 0)
        continue;
    if (!process->error)
        return true;

    pthread_join(process->parent_thread, NULL);
    error_set(error, EXIT_NO_ANSWER, "cannot start %s: %s", process->launch->arguments[0],
              process->error->message);
    g_error_free(process->error);
    return false;
}

static void discard(Process *process)
{
    for (int end = 0; end < 2 && process->is_tied; end++)
        close(process->tie[end]);
    sem_destroy(&process->started);
    g_free(process);
}

Process *process_start(const Launch *launch, GError **error)
{
    Process *process = g_new0(Process, 1);
    process->launch = launch;
    process->parent = getpid();
    sem_init(&process->started, 0, 0);
    if ((!launch->ties_family || open_tie(process, error)) && start_child(process, error))
        return process;
    discard(process);
    return NULL;
}

bool process_has_ended(const Process *process)
{
    return process->ended;
}

int process_exit_code(const Process *process)
{
    return process->exit_code;
}

void process_signal(const Process *process, int number)
{
    kill(-process->id, number);
}

void process_signal_alone(const Process *process, int number)
{
    kill(process->id, number);
}

void process_free(Process *process)
{
    process_signal(process, SIGKILL);
    pthread_join(process->parent_thread, NULL);
    waitpid(process->id, NULL, 0);
    discard(process);
}

bool open_files_reserve(int count, GError **error)
{
    enum { OUR_OWN = 48 };
    rlim_t needed = (rlim_t)count + OUR_OWN;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < needed)
        return no_answer(
            error,
            "this sale needs %ju open files, and the limit is %ju. Raise it (ulimit -n "
            "%ju, as root or in limits.conf), or use fewer buyers or --engine virtual",
            (uintmax_t)needed, (uintmax_t)limit.rlim_max, (uintmax_t)needed);
    limit.rlim_cur = CLAMP(needed + SPARE_CONNECTIONS, limit.rlim_cur, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    return true;
}
