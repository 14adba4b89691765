#include "lab/workers.h"

#include "lab/question.h"

#include <errno.h>
#include <event2/bufferevent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 8, MOST_MEMORY_MB = 512 };

typedef struct {
    Workers *workers;
    pid_t pid;
    struct bufferevent *pipe;
    void *asker;
} Worker;

/* ---- In the worker's process ---- */

static void set_limits(void)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(SECONDS_FOR_ANSWER);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* which map terabytes */
    rlim_t memory = (rlim_t)MOST_MEMORY_MB << 20;
    setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
#endif
}

static _Noreturn void work(const Lab *lab, const Topic *topic, const char *question, int output)
{
    set_limits();
    dup2(output, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1); /* or it would keep the server's connections open */
    _exit(fputs(answer(lab, topic, question), stdout) == EOF || fflush(stdout) != 0);
}

/* ---- In the server's ---- */

static void refuse(const Workers *workers, void *asker, const char *message)
{
    g_autoptr(cJSON) refusal = refusal_to_json(message);
    g_autofree char *text = cJSON_PrintUnformatted(refusal);
    struct evbuffer *buffer = evbuffer_new();
    evbuffer_add(buffer, text, strlen(text));
    workers->answered(asker, buffer);
    evbuffer_free(buffer);
}

static char *why_it_ended(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (number == SIGKILL)
        return g_strdup("this sale was stopped to make room for others; try again");
    if (number == SIGALRM)
        return g_strdup_printf("this takes more than %d s; make the sale smaller, or use `run`",
                               SECONDS_FOR_ANSWER);
    return g_strdup_printf("this needs more than %d MB, or flashlock has crashed; make the sale "
                           "smaller, or use `run`",
                           MOST_MEMORY_MB);
}

static void finish(Worker *worker)
{
    Workers *workers = worker->workers;
    int status = -1;
    waitpid(worker->pid, &status, 0);
    g_autofree char *why = status == 0 ? NULL : why_it_ended(status);
    if (why)
        refuse(workers, worker->asker, why);
    else
        workers->answered(worker->asker, bufferevent_get_input(worker->pipe));
    bufferevent_free(worker->pipe);
    g_queue_remove(&workers->running, worker);
    g_free(worker);
}

static void on_pipe_closed(G_GNUC_UNUSED struct bufferevent *pipe, G_GNUC_UNUSED short what,
                           void *worker)
{
    finish(worker);
}

/* It may have ended well already, but the rest of its answer is still in the pipe. */
static void end_oldest(Workers *workers)
{
    Worker *worker = g_queue_peek_head(&workers->running);
    struct evbuffer *answer = bufferevent_get_input(worker->pipe);
    kill(worker->pid, SIGKILL);
    evbuffer_unfreeze(answer, false);
    while (evbuffer_read(answer, bufferevent_getfd(worker->pipe), -1) > 0)
        continue;
    finish(worker);
}

void workers_ask(Workers *workers, const Topic *topic, const char *question, void *asker)
{
    if (workers->running.length == MOST_WORKERS)
        end_oldest(workers);
    int ends[2] = {-1, -1};
    pid_t pid = pipe(ends) == 0 ? fork() : -1;
    int cause = errno;
    if (pid == 0)
        work(workers->lab, topic, question, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        g_autofree char *why = g_strconcat("cannot start a process: ", g_strerror(cause), NULL);
        refuse(workers, asker, why);
        return;
    }
    evutil_make_socket_nonblocking(ends[0]);
    Worker *worker = g_new(Worker, 1);
    *worker =
        (Worker){workers, pid,
                 bufferevent_socket_new(workers->events, ends[0], BEV_OPT_CLOSE_ON_FREE), asker};
    bufferevent_setcb(worker->pipe, NULL, NULL, on_pipe_closed, worker);
    bufferevent_enable(worker->pipe, EV_READ);
    g_queue_push_tail(&workers->running, worker);
}

void workers_end_all(Workers *workers)
{
    while (workers->running.length)
        end_oldest(workers);
}
