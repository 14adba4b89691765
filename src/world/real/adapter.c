#include "world/adapter.h"
#include "world/real/process/output.h"

#include "world/real/process/process.h"
#include "world/real/redis/proxied.h"
#include "world/real/sleep.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define ANSWER_TIMEOUT (30 * SECOND)

enum { LONGEST_LINE = 256, ERRORS_KEPT = 1500, FILES_EACH = 16, LOOK_EVERY_MS = 100 };

struct Adapter {
    Task *task;
    const char *command, *ttl_ms;
    Process *process;
    int questions, answers;
    int errors;
    char heard[LONGEST_LINE + 1];
    size_t heard_length, line_length;
    Label awaited; /* for messages: what it has been asked to do */
    bool is_deaf;  /* the question could not be sent */

    Tap *tap; /* NULL if it reaches its server with no proxy */
    Micros partitioned_until, disconnected_until;
    bool is_rejected, has_met_fault;
};

static const RedisUrl *server_of(Task *task)
{
    return &real_world(task->world)->nodes.all[ROLE_LOCK].peer.url;
}

static char **environment_for(const Adapter *adapter, const char *key)
{
    Task *task = adapter->task;
    g_autofree char *url = redis_url_text(
        adapter->tap ? &(RedisUrl){.socket_path = adapter->tap->socket_path} : server_of(task));
    char **environment = g_environ_setenv(g_get_environ(), "FLASHLOCK_REDIS", url, TRUE);
    const char *ca_file = real_world(task->world)->nodes.ca_file;
    if (ca_file) { /* a URL cannot name it, but OpenSSL and Node.js read these */
        environment = g_environ_setenv(environment, "SSL_CERT_FILE", ca_file, TRUE);
        environment = g_environ_setenv(environment, "NODE_EXTRA_CA_CERTS", ca_file, TRUE);
    }
    environment = g_environ_setenv(environment, "FLASHLOCK_KEY", key, TRUE);
    return g_environ_setenv(environment, "FLASHLOCK_TTL_MS", adapter->ttl_ms, TRUE);
}

static bool launch(Adapter *adapter, const char *key, GError **error)
{
    g_auto(GStrv) environment = environment_for(adapter, key);
    adapter->awaited = (Label){"print \"ready\""};
    adapter->heard_length = adapter->line_length = 0;
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    adapter->errors = output_new();
    if (adapter->errors < 0 || pipe2(input, O_CLOEXEC) < 0 || pipe2(output, O_CLOEXEC) < 0)
        error_set(error, EXIT_NO_ANSWER, "%s. Raise ulimit -n", g_strerror(errno));
    else
        adapter->process = process_start(
            &(Launch){.arguments = (const char *const[]){"/bin/sh", "-c", adapter->command, NULL},
                      .environment = (const char *const *)environment,
                      .input = input[0],
                      .output = output[1],
                      .errors = adapter->errors,
                      .ties_family = true},
            error);
    adapter->questions = input[1];
    adapter->answers = output[0];
    close(input[0]);
    close(output[1]);
    fcntl(adapter->questions, F_SETFL, O_NONBLOCK);
    return adapter->process;
}

Adapter *adapter_start(Task *task, const char *command, const char *key, const char *ttl_ms)
{
    g_autoptr(GError) error = NULL;
    Node *node = &real_world(task->world)->nodes.all[ROLE_LOCK];
    Adapter *adapter = g_new(Adapter, 1);
    *adapter = (Adapter){task, command, ttl_ms, .questions = -1, .answers = -1, .errors = -1};
    if (open_files_reserve((task->world->needs.buyers + 1) * FILES_EACH, &error) &&
        node->private_server)
        adapter->tap = proxied_add_tap(task, node, key, &error);
    if (!error && launch(adapter, key, &error))
        return adapter;
    world_fail(task, "an adapter could not be started: %s", error->message);
    adapter_free(adapter);
    return NULL;
}

static void kill_process(Adapter *adapter)
{
    g_clear_pointer(&adapter->process, process_free);
    close(adapter->questions);
    close(adapter->answers);
    close(adapter->errors);
}

/* It keeps its way through the proxy, and so any outage that has struck it. */
void adapter_restart(Adapter *adapter, const char *key)
{
    if (world_stopped(adapter->task))
        return;
    g_autoptr(GError) error = NULL;
    kill_process(adapter);
    if (adapter->tap)
        adapter->tap->lock_key = key;
    if (!launch(adapter, key, &error))
        world_fail(adapter->task, "an adapter could not be started: %s", error->message);
}

static void append_last_errors(GString *text, const Adapter *adapter)
{
    g_autofree char *tail = output_tail(adapter->errors, ERRORS_KEPT);
    const char *line_break = output_trim(adapter->errors, ERRORS_KEPT) ? strchr(tail, '\n') : NULL;
    g_auto(GStrv) lines = g_strsplit(line_break && line_break[1] ? line_break : tail, "\n", -1);
    g_string_append(text, *tail ? ". The last of its standard error:"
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
                               {real_world(adapter->task->world)->stop.descriptor, POLLIN, 0},
                               {adapter->tap ? adapter->tap->has_parked : -1, POLLIN, 0}};
    bool had_ended = process_has_ended(adapter->process);
    if (poll(watched, G_N_ELEMENTS(watched), LOOK_EVERY_MS) <= 0 || !watched[0].revents)
        return !had_ended;
    ssize_t length = read(adapter->answers, adapter->heard + adapter->heard_length,
                          LONGEST_LINE - adapter->heard_length);
    adapter->heard_length += (size_t)MAX(length, 0);
    return length > 0;
}

/* An endless line is cut, and so is nonsense to whoever asked. */
static bool has_line(const Adapter *adapter)
{
    return adapter->heard_length == LONGEST_LINE ||
           memchr(adapter->heard, '\n', adapter->heard_length);
}

static const char *take_line(Adapter *adapter)
{
    char *end = memchr(adapter->heard, '\n', adapter->heard_length);
    adapter->line_length = end ? (size_t)(end - adapter->heard) + 1 : LONGEST_LINE;
    *(end ? end : adapter->heard + LONGEST_LINE) = '\0';
    return g_strstrip(adapter->heard);
}

void adapter_send(Adapter *adapter, const char *question)
{
    adapter->heard_length -= adapter->line_length;
    memmove(adapter->heard, adapter->heard + adapter->line_length, adapter->heard_length);
    adapter->line_length = 0;
    if (world_stopped(adapter->task))
        return;
    if (adapter->tap)
        adapter->tap->has_removed_lock = false;
    Label line = label_printf("%s\n", question);
    adapter->awaited = label_printf("answer \"%s\"", question);
    adapter->task->lock_round_trips++;
    adapter->is_deaf = write(adapter->questions, line.text, strlen(line.text)) <= 0;
}

static bool has_parked(const Adapter *adapter)
{
    return adapter->tap && eventfd_read(adapter->tap->has_parked, &(eventfd_t){0}) == 0;
}

/* Waits for a line or a stop. True if a reply to the adapter was parked first. */
static bool await_line(Adapter *adapter)
{
    Micros outage_end = MAX(adapter->partitioned_until, adapter->disconnected_until);
    Micros deadline = MAX(g_get_monotonic_time(), outage_end) + ANSWER_TIMEOUT;
    for (bool is_alive = !adapter->is_deaf; !world_stopped(adapter->task);) {
        output_trim(adapter->errors, ERRORS_KEPT);
        if (has_parked(adapter))
            return true;
        if (has_line(adapter))
            break;
        if (!is_alive)
            adapter_fail(adapter, "ended, and did not %s%s", adapter->awaited.text,
                         adapter->has_met_fault
                             ? ". It must answer \"error\" when a fault makes a command fail"
                             : "");
        else if (g_get_monotonic_time() > deadline)
            adapter_fail(adapter,
                         "hung: it did not %s within %s. It must flush each line, and must not "
                         "wait for the lock",
                         adapter->awaited.text, duration_text(ANSWER_TIMEOUT).text);
        else
            is_alive = listen_briefly(adapter);
    }
    return false;
}

/* A reply that is parked now came too late to be awaited, so it goes on. */
const char *adapter_receive(Adapter *adapter)
{
    while (await_line(adapter))
        proxy_deliver_parked(adapter->tap->client);
    return world_stopped(adapter->task) ? NULL : take_line(adapter);
}

bool adapter_removed_lock(const Adapter *adapter)
{
    return adapter->tap && adapter->tap->has_removed_lock;
}

void adapter_watch_renewals(Adapter *adapter, void (*renewed)(void *context), void *context)
{
    Tap *tap = adapter->tap;
    if (!tap)
        return;
    pthread_mutex_lock(&tap->node->mutex);
    tap->renewed = renewed;
    tap->context = context;
    pthread_mutex_unlock(&tap->node->mutex);
}

/* ---- Faults ---- */

bool adapter_uses_proxy(const Adapter *adapter)
{
    return adapter->tap && adapter->tap->was_used;
}

bool adapter_lock_is_known(const Adapter *adapter)
{
    return adapter->tap && adapter->tap->has_seen_lock;
}

bool adapter_send_until_grant(Adapter *adapter, const char *question)
{
    Tap *tap = adapter->tap;
    tap->parks_grant = true;
    adapter_send(adapter, question);
    bool is_granted = await_line(adapter);
    tap->parks_grant = false;
    return is_granted;
}

void adapter_pass_grant(Adapter *adapter, bool is_lost)
{
    adapter->has_met_fault |= is_lost;
    (is_lost ? proxy_drop_parked : proxy_deliver_parked)(adapter->tap->client);
}

void adapter_partition(Adapter *adapter, Micros until)
{
    adapter->has_met_fault = true;
    adapter->partitioned_until =
        MAX(adapter->partitioned_until, real_monotonic(adapter->task, until));
    proxy_hold(adapter->tap->client, adapter->partitioned_until);
}

static void set_rejection(Adapter *adapter)
{
    adapter->has_met_fault = true;
    proxy_reject(adapter->tap->client,
                 adapter->is_rejected ? FOREVER : adapter->disconnected_until);
}

void adapter_disconnect(Adapter *adapter, Micros until)
{
    adapter->disconnected_until =
        MAX(adapter->disconnected_until, real_monotonic(adapter->task, until));
    set_rejection(adapter);
}

void adapter_reject(Adapter *adapter, bool is_rejected)
{
    if (adapter->is_rejected == is_rejected)
        return;
    adapter->is_rejected = is_rejected;
    set_rejection(adapter);
}

bool adapter_may_fail(const Adapter *adapter)
{
    return adapter->has_met_fault ||
           real_world(adapter->task->world)->nodes.all[ROLE_LOCK].epoch > 0;
}

void adapter_freeze(Adapter *adapter, bool is_frozen)
{
    process_signal(adapter->process, is_frozen ? SIGSTOP : SIGCONT);
}

void adapter_free(Adapter *adapter)
{
    kill_process(adapter);
    g_free(adapter);
}
