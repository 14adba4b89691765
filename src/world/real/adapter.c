#include "world/adapter.h"

#include "world/real/process/process.h"
#include "world/real/state.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ANSWER_TIMEOUT (30 * SECOND)

enum { LONGEST_LINE = 256, ERRORS_KEPT = 1500, FILES_EACH = 8, LOOK_EVERY_MS = 100 };

struct Adapter {
    Task *task;
    Process *process;
    int questions, answers;
    int errors; /* a file in memory, so that a talkative adapter never waits for us to read */
    char heard[LONGEST_LINE + 1];
    size_t heard_length, line_length;
};

static const RedisUrl *server_of(Task *task)
{
    return &real_world(task->world)->nodes.all[ROLE_LOCK].peer.url;
}

static char **environment_for(Task *task, const char *key, const char *ttl_ms)
{
    g_autofree char *url = redis_url_text(server_of(task));
    char **environment = g_environ_setenv(g_get_environ(), "FLASHLOCK_REDIS", url, TRUE);
    const char *ca_file = real_world(task->world)->nodes.ca_file;
    if (ca_file) { /* a URL cannot name it, but OpenSSL and Node.js read these */
        environment = g_environ_setenv(environment, "SSL_CERT_FILE", ca_file, TRUE);
        environment = g_environ_setenv(environment, "NODE_EXTRA_CA_CERTS", ca_file, TRUE);
    }
    environment = g_environ_setenv(environment, "FLASHLOCK_KEY", key, TRUE);
    return g_environ_setenv(environment, "FLASHLOCK_TTL_MS", ttl_ms, TRUE);
}

static bool launch(Adapter *adapter, const char *command, char **environment, GError **error)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    adapter->errors = memfd_create("adapter", MFD_CLOEXEC);
    if (adapter->errors < 0 || pipe2(input, O_CLOEXEC) < 0 || pipe2(output, O_CLOEXEC) < 0)
        error_set(error, EXIT_NO_ANSWER, "%s. Raise ulimit -n", g_strerror(errno));
    else
        adapter->process = process_start(
            &(Launch){.arguments = (const char *const[]){"/bin/sh", "-c", command, NULL},
                      .environment = (const char *const *)environment,
                      .input = input[0],
                      .output = output[1],
                      .errors = adapter->errors},
            error);
    adapter->questions = input[1];
    adapter->answers = output[0];
    close(input[0]);
    close(output[1]);
    fcntl(adapter->questions, F_SETFL, O_NONBLOCK);
    fcntl(adapter->errors, F_SETFL, O_APPEND);
    return adapter->process && process_tie_family(adapter->process, error);
}

Adapter *adapter_start(Task *task, const char *command, const char *key, const char *ttl_ms)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = environment_for(task, key, ttl_ms);
    Adapter *adapter = g_new(Adapter, 1);
    *adapter = (Adapter){.task = task, .questions = -1, .answers = -1, .errors = -1};
    if (open_files_reserve((task->world->needs.buyers + 1) * (FILES_EACH + 2), &error) &&
        launch(adapter, command, environment, &error))
        return adapter;
    world_fail(task, "an adapter could not be started: %s", error->message);
    adapter_free(adapter);
    return NULL;
}

/* Where the part of its standard error that we keep begins. What comes before is given up. */
static off_t trim_errors(const Adapter *adapter)
{
    off_t start = MAX(lseek(adapter->errors, 0, SEEK_END) - ERRORS_KEPT, 0);
    if (start > 0)
        fallocate(adapter->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    return start;
}

static void append_last_errors(GString *text, const Adapter *adapter)
{
    char tail[ERRORS_KEPT + 1] = {0};
    off_t start = trim_errors(adapter);
    ssize_t length = pread(adapter->errors, tail, ERRORS_KEPT, start);
    const char *line_break = start > 0 ? strchr(tail, '\n') : NULL;
    g_auto(GStrv) lines = g_strsplit(line_break && line_break[1] ? line_break : tail, "\n", -1);
    g_string_append(text, length > 0 ? ". The last of its standard error:"
                                     : ". It wrote nothing to standard error");
    const char *joint = " ";
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line))
            continue;
        g_string_append_printf(text, "%s%s", joint, *line);
        joint = " | ";
    }
}

void adapter_fail(Adapter *adapter, const char *format, ...)
{
    int buyer = adapter->task->buyer;
    g_autoptr(GString) text = g_string_new(buyer ? NULL : "the adapter that probes the lock ");
    if (buyer)
        g_string_printf(text, "the adapter of buyer %d ", buyer);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    append_last_errors(text, adapter);

    const char *password = server_of(adapter->task)->password;
    if (password && *password) {
        g_autofree char *escaped = g_uri_escape_string(password, NULL, FALSE);
        g_string_replace(text, escaped, "***", 0);
        g_string_replace(text, password, "***", 0);
    }
    g_autofree char *printable = text_printable(text->str);
    world_fail(adapter->task, "%s", printable);
}

/* Adds to what was heard, if anything comes soon. False if nothing ever will. */
static bool listen_briefly(Adapter *adapter)
{
    struct pollfd watched[] = {{adapter->answers, POLLIN, 0},
                               {real_world(adapter->task->world)->stop.descriptor, POLLIN, 0}};
    bool had_ended = process_has_ended(adapter->process);
    if (poll(watched, G_N_ELEMENTS(watched), LOOK_EVERY_MS) <= 0 || !watched[0].revents)
        return !had_ended;
    ssize_t length = read(adapter->answers, adapter->heard + adapter->heard_length,
                          LONGEST_LINE - adapter->heard_length);
    adapter->heard_length += (size_t)MAX(length, 0);
    return length > 0;
}

/* An endless line is cut, and so is nonsense to whoever asked. */
static const char *take_line(Adapter *adapter)
{
    char *end = memchr(adapter->heard, '\n', adapter->heard_length);
    if (!end && adapter->heard_length < LONGEST_LINE)
        return NULL;
    adapter->line_length = end ? (size_t)(end - adapter->heard) + 1 : LONGEST_LINE;
    *(end ? end : adapter->heard + LONGEST_LINE) = '\0';
    return g_strstrip(adapter->heard);
}

static bool send_line(Adapter *adapter, const char *question)
{
    Label line = label_printf("%s\n", question);
    adapter->task->lock_round_trips++;
    return write(adapter->questions, line.text, strlen(line.text)) > 0;
}

const char *adapter_ask(Adapter *adapter, const char *question)
{
    adapter->heard_length -= adapter->line_length;
    memmove(adapter->heard, adapter->heard + adapter->line_length, adapter->heard_length);
    adapter->line_length = 0;

    Label awaited = question ? label_printf("answer \"%s\"", question) : (Label){"print \"ready\""};
    Micros deadline = g_get_monotonic_time() + ANSWER_TIMEOUT;
    bool is_alive = world_stopped(adapter->task) || !question || send_line(adapter, question);
    while (!world_stopped(adapter->task)) {
        const char *line = take_line(adapter);
        trim_errors(adapter);
        if (line)
            return line;
        if (!is_alive)
            adapter_fail(adapter, "ended, and did not %s", awaited.text);
        else if (g_get_monotonic_time() > deadline)
            adapter_fail(adapter,
                         "hung: it did not %s within %s. It must flush each line, and must not "
                         "wait for the lock",
                         awaited.text, duration_text(ANSWER_TIMEOUT).text);
        else
            is_alive = listen_briefly(adapter);
    }
    return NULL;
}

void adapter_freeze(Adapter *adapter, bool is_frozen)
{
    process_signal(adapter->process, is_frozen ? SIGSTOP : SIGCONT);
}

void adapter_free(Adapter *adapter)
{
    g_clear_pointer(&adapter->process, process_free);
    close(adapter->questions);
    close(adapter->answers);
    close(adapter->errors);
    g_free(adapter);
}
