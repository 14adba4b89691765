#include "shop/service.h"

#include "base/interrupt.h"
#include "shop/address.h"
#include "world/real/process/output.h"
#include "world/real/process/port.h"
#include "world/real/process/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define LONGEST_START MINUTE
#define LOOK_EVERY (5 * MILLISECOND)

enum { MOST_SURPRISES = 10, OUTPUT_KEPT = 1 << 16, OUTPUT_SHOWN = 600 };

typedef struct {
    Process *process; /* or NULL */
    int output;       /* a file in memory */
    int port;
    Label address;
    Micros started;
    bool is_ready;
    atomic_bool was_killed;
} Instance;

struct Service {
    const ShopFile *file;
    const RedisAccess *access;
    int surprises; /* instances that ended by themselves, after they had been ready */
    /* The proxy's thread must not signal an instance while it is looked at or replaced. */
    pthread_mutex_t tending;
    Instance instances[MOST_INSTANCES];
};

/* ---- Commands and their output ---- */

/* Secrets are hidden before the text is cut, so that no half of one is left. */
static bool add_output(const Service *service, const char *whose, int output, GError **error)
{
    g_autofree char *text = output_tail(output, OUTPUT_KEPT);
    g_autofree char *quote = secrets_quote(service->file->secrets, text, SIZE_MAX);
    if (!*quote || !error || !*error)
        return false;
    glong excess = MAX(g_utf8_strlen(quote, -1) - OUTPUT_SHOWN, 0);
    g_autofree char *cause = (*error)->message;
    (*error)->message =
        g_strdup_printf("%s. The end of %s output: %s%s", cause, whose, excess ? "..." : "",
                        g_utf8_offset_to_pointer(quote, excess));
    return true;
}

void service_add_output(const Service *service, GError **error)
{
    for (int i = 0; service->file->start && i < service->file->instances; i++)
        if (add_output(service, "the service's", service->instances[i].output, error))
            return;
}

static GStrv environment_for(const RedisAccess *redis)
{
    GStrv environment = g_get_environ();
    if (!redis->port)
        return environment;
    g_autofree char *url =
        g_strdup_printf("redis://:%s@127.0.0.1:%d", redis->password, redis->port);
    environment = g_environ_setenv(environment, "REDIS_URL", url, TRUE);
    environment = g_environ_setenv(environment, "REDIS_HOST", "127.0.0.1", TRUE);
    environment = g_environ_setenv(environment, "REDIS_PORT", integer_text(redis->port).text, TRUE);
    return g_environ_setenv(environment, "REDIS_PASSWORD", redis->password, TRUE);
}

static Process *run_shell(const Service *service, const Template *command, Launch launch,
                          GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    template_append(command, &(SlotValues){0}, line);
    const char *arguments[] = {"/bin/sh", "-c", line->str, NULL};
    launch.arguments = arguments;
    launch.folder = service->file->folder;
    launch.ties_family = true;
    return process_start(&launch, error);
}

static void trim_outputs(const Service *service)
{
    for (int i = 0; i < service->file->instances; i++)
        output_trim(service->instances[i].output, OUTPUT_KEPT);
}

static bool await_success(const Process *process, const Launch *launch, Micros longest,
                          GError **error)
{
    for (Micros began = g_get_monotonic_time(); !process_has_ended(process); g_usleep(LOOK_EVERY)) {
        output_trim(launch->output, OUTPUT_KEPT);
        output_trim(launch->errors, OUTPUT_KEPT);
        if (interrupt_requested())
            return no_answer(error, "interrupted");
        if (g_get_monotonic_time() - began > longest)
            return no_answer(error, "the command did not end in %s", duration_text(longest).text);
    }
    return process_exit_code(process) == 0 ||
           no_answer(error, "the command failed, with exit code %d", process_exit_code(process));
}

char *service_run(const Service *service, const Template *command, const SlotValues *values,
                  Micros longest, GError **error)
{
    g_auto(GStrv) environment =
        slots_to_environment(values, environment_for(&service->access[service->file->instances]));
    Launch launch = {.environment = (const char *const *)environment,
                     .output = output_new(),
                     .errors = output_new()};
    Process *process = run_shell(service, command, launch, error);
    char *text = process && await_success(process, &launch, longest, error)
                     ? output_tail(launch.output, OUTPUT_KEPT)
                     : NULL;
    g_clear_pointer(&process, process_free);
    if (!text && !add_output(service, "its", launch.errors, error))
        add_output(service, "its", launch.output, error);
    close(launch.output);
    close(launch.errors);
    return text;
}

/* ---- Instances ---- */

Service *service_new(const ShopFile *file, const RedisAccess *access)
{
    Service *service = g_new0(Service, 1);
    service->file = file;
    service->access = access;
    pthread_mutex_init(&service->tending, NULL);
    for (int i = 0; i < file->instances; i++)
        service->instances[i].output = output_new();
    return service;
}

static void stop_instance(Instance *instance)
{
    g_clear_pointer(&instance->process, process_free);
    instance->is_ready = false;
    instance->was_killed = false;
}

void service_stop(Service *service)
{
    for (int i = 0; i < service->file->instances; i++)
        stop_instance(&service->instances[i]);
}

void service_free(Service *service)
{
    service_stop(service);
    for (int i = 0; i < service->file->instances; i++)
        close(service->instances[i].output);
    pthread_mutex_destroy(&service->tending);
    g_free(service);
}

/* Each start gets a new port, since the old one may not be free yet. */
static bool launch_instance(Service *service, int index, GError **error)
{
    Instance *instance = &service->instances[index];
    stop_instance(instance);
    struct sockaddr_in address;
    int reservation = port_reserve(&address);
    if (reservation < 0)
        return no_answer(error, "no port is free for the service (%s)", g_strerror(errno));
    close(reservation); /* The service may bind without SO_REUSEADDR. */
    instance->port = ntohs(address.sin_port);
    instance->address = label_printf("http://127.0.0.1:%d", instance->port);
    instance->started = g_get_monotonic_time();
    g_auto(GStrv) environment = g_environ_setenv(environment_for(&service->access[index]), "PORT",
                                                 integer_text(instance->port).text, TRUE);
    instance->process = run_shell(service, service->file->start,
                                  (Launch){.environment = (const char *const *)environment,
                                           .output = instance->output,
                                           .errors = instance->output},
                                  error);
    return instance->process;
}

/* False if it will never be ready. */
static bool look_for_port(const Service *service, Instance *instance, GError **error)
{
    if (process_has_ended(instance->process)) {
        error_set(error, EXIT_NO_ANSWER,
                  "start: the command ended, with exit code %d, before its port opened. It must "
                  "stay in the foreground, and listen on $PORT",
                  process_exit_code(instance->process));
    } else if (g_get_monotonic_time() - instance->started > LONGEST_START) {
        error_set(error, EXIT_NO_ANSWER,
                  "start: nothing listened on 127.0.0.1:%d after %s. The service must take its "
                  "port from $PORT",
                  instance->port, duration_text(LONGEST_START).text);
    } else {
        int probe = address_connect(instance->address.text, LOOK_EVERY);
        instance->is_ready = probe >= 0;
        if (instance->is_ready)
            close(probe);
        return true;
    }
    add_output(service, "its", instance->output, error);
    return false;
}

bool service_start(Service *service, GError **error)
{
    for (int i = 0; service->file->start && i < service->file->instances; i++) {
        Instance *instance = &service->instances[i];
        bool is_running =
            instance->process && !instance->was_killed && !process_has_ended(instance->process);
        if (!is_running && !launch_instance(service, i, error))
            return false;
        while (!instance->is_ready) {
            g_usleep(LOOK_EVERY);
            trim_outputs(service);
            if (interrupt_requested())
                return no_answer(error, "interrupted");
            if (!look_for_port(service, instance, error))
                return false;
        }
    }
    return true;
}

static bool note_surprise(Service *service, const Instance *instance, GPtrArray *notes,
                          GError **error)
{
    GError *surprise = NULL;
    error_set(&surprise, EXIT_NO_ANSWER,
              "An instance ended by itself during a sale, with exit code %d",
              process_exit_code(instance->process));
    add_output(service, "its", instance->output, &surprise);
    if (++service->surprises > MOST_SURPRISES) {
        g_propagate_error(error, surprise);
        return false;
    }
    if (service->surprises == 1)
        note_add(notes, "%s", surprise->message);
    g_error_free(surprise);
    return true;
}

bool service_tend(Service *service, GPtrArray *notes, GError **error)
{
    bool is_good = true;
    trim_outputs(service);
    pthread_mutex_lock(&service->tending);
    for (int i = 0; is_good && service->file->start && i < service->file->instances; i++) {
        Instance *instance = &service->instances[i];
        if (instance->was_killed)
            is_good = launch_instance(service, i, error);
        else if (!instance->is_ready)
            is_good = look_for_port(service, instance, error);
        else if (process_has_ended(instance->process))
            is_good = note_surprise(service, instance, notes, error) &&
                      launch_instance(service, i, error);
    }
    pthread_mutex_unlock(&service->tending);
    return is_good;
}

const char *service_address(const Service *service, int instance)
{
    const Instance *it = &service->instances[instance];
    if (!service->file->start)
        return service->file->url;
    return it->is_ready && !it->was_killed ? it->address.text : NULL;
}

void service_signal(Service *service, int instance, int signal)
{
    Instance *it = &service->instances[instance];
    pthread_mutex_lock(&service->tending);
    if (signal == SIGKILL)
        it->was_killed = true;
    if (it->process)
        process_signal(it->process, signal);
    pthread_mutex_unlock(&service->tending);
}
