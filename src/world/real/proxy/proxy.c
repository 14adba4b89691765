/* Only the proxy's thread touches its state. Other threads send it requests, and wait. */
#include "world/real/proxy/proxy.h"

#include "world/real/proxy/relay.h"
#include "world/real/thread.h"

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/un.h>
#include <unistd.h>

struct Proxy {
    pthread_t thread;
    struct event_base *events;
    pthread_mutex_t submitting; /* one request at a time */
    _Atomic(const struct Request *) request;
    sem_t request_done;
    int doorbell; /* readable while a request waits */
    struct event *doorbell_event;
    GPtrArray *clients, *listeners;
};

struct ProxyClient {
    Proxy *proxy;
    RelayGroup group;
    struct event *flush_timer;
};

typedef struct {
    ProxyClient *client;
    struct evconnlistener *socket;
    struct sockaddr_un server;
    ProxyWatcher watcher;
} Listener;

typedef struct Request {
    void (*run)(const struct Request *request);
    ProxyClient *client;
    Listener *listener;
    int socket;
    Micros until;
    bool drop;
    void (*function)(void *context);
    void *context;
} Request;

static bool out_of_files(GError **error)
{
    return no_answer(error,
                     "the proxy cannot open a socket (%s). Raise ulimit -n, or use fewer "
                     "buyers",
                     g_strerror(errno));
}

/* ---- The thread ---- */

static void on_doorbell(int doorbell, G_GNUC_UNUSED short what, void *context)
{
    Proxy *proxy = context;
    eventfd_read(doorbell, &(eventfd_t){0});
    const Request *request = proxy->request;
    if (request->run)
        request->run(request);
    else
        event_base_loopbreak(proxy->events);
    sem_post(&proxy->request_done);
}

/* A request with nothing to run ends the thread. */
static void submit(Proxy *proxy, const Request *request)
{
    if (request->run && pthread_equal(pthread_self(), proxy->thread)) {
        request->run(request);
        return;
    }
    pthread_mutex_lock(&proxy->submitting);
    proxy->request = request;
    eventfd_write(proxy->doorbell, 1);
    while (sem_wait(&proxy->request_done) < 0)
        continue;
    pthread_mutex_unlock(&proxy->submitting);
}

static void *run_events(void *events)
{
    event_base_dispatch(events);
    return NULL;
}

static void client_free(void *context)
{
    ProxyClient *client = context;
    relays_close(&client->group);
    event_free(client->flush_timer);
    g_free(client);
}

static void listener_free(void *context)
{
    Listener *listener = context;
    evconnlistener_free(listener->socket);
    g_free(listener);
}

static void free_stopped(Proxy *proxy)
{
    g_ptr_array_unref(proxy->listeners);
    g_ptr_array_unref(proxy->clients);
    g_clear_pointer(&proxy->doorbell_event, event_free);
    g_clear_pointer(&proxy->events, event_base_free);
    close(proxy->doorbell);
    sem_destroy(&proxy->request_done);
    pthread_mutex_destroy(&proxy->submitting);
    g_free(proxy);
}

static bool start(Proxy *proxy, GError **error)
{
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_IGNORE_ENV);
    proxy->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    proxy->events = proxy->doorbell < 0 ? NULL : event_base_new_with_config(config);
    event_config_free(config);
    if (!proxy->events)
        return out_of_files(error);
    proxy->doorbell_event =
        event_new(proxy->events, proxy->doorbell, EV_READ | EV_PERSIST, on_doorbell, proxy);
    event_add(proxy->doorbell_event, NULL);
    return thread_start(&proxy->thread, run_events, proxy->events, error);
}

Proxy *proxy_new(GError **error)
{
    Proxy *proxy = g_new0(Proxy, 1);
    pthread_mutex_init(&proxy->submitting, NULL);
    sem_init(&proxy->request_done, 0, 0);
    proxy->clients = g_ptr_array_new_with_free_func(client_free);
    proxy->listeners = g_ptr_array_new_with_free_func(listener_free);
    if (start(proxy, error))
        return proxy;
    free_stopped(proxy);
    return NULL;
}

void proxy_free(Proxy *proxy)
{
    submit(proxy, &(Request){0});
    pthread_join(proxy->thread, NULL);
    free_stopped(proxy);
}

static void call_function(const Request *request)
{
    request->function(request->context);
}

void proxy_call(Proxy *proxy, void (*function)(void *context), void *context)
{
    submit(proxy, &(Request){.run = call_function, .function = function, .context = context});
}

/* ---- Clients ---- */

/* Flushes the client's connections as soon as they are not held. */
static void schedule_flush(ProxyClient *client)
{
    Micros left = MAX(client->group.held_until - g_get_monotonic_time(), 0);
    event_add(client->flush_timer, &(struct timeval){left / SECOND, left % SECOND});
}

/* libevent counts from the clock as it last read it, so the timer can be early. */
static void on_flush_timer(G_GNUC_UNUSED int none, G_GNUC_UNUSED short what, void *context)
{
    ProxyClient *client = context;
    if (g_get_monotonic_time() < client->group.held_until)
        schedule_flush(client);
    else
        relays_flush(&client->group);
}

static void add_client(const Request *request)
{
    ProxyClient *client = request->client;
    client->group.events = client->proxy->events;
    client->flush_timer = evtimer_new(client->proxy->events, on_flush_timer, client);
    g_ptr_array_add(client->proxy->clients, client);
}

ProxyClient *proxy_add_client(Proxy *proxy)
{
    ProxyClient *client = g_new0(ProxyClient, 1);
    client->proxy = proxy;
    submit(proxy, &(Request){.run = add_client, .client = client});
    return client;
}

/* ---- Ways in ---- */

static struct sockaddr_un unix_address(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    return address;
}

/* If the server is down, the client is hung up on. */
static void on_accept(G_GNUC_UNUSED struct evconnlistener *source, int client,
                      struct sockaddr *address, G_GNUC_UNUSED int length, void *context)
{
    const Listener *listener = context;
    if (address->sa_family == AF_INET)
        setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server >= 0 &&
        connect(server, (const struct sockaddr *)&listener->server, sizeof listener->server) == 0) {
        evutil_make_socket_nonblocking(server);
        relay_start(&listener->client->group, client, server, listener->watcher);
        return;
    }
    close(client);
    if (server >= 0)
        close(server);
}

static void add_listener(const Request *request)
{
    Proxy *proxy = request->client->proxy;
    request->listener->socket =
        evconnlistener_new(proxy->events, on_accept, request->listener,
                           LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, request->socket);
    g_ptr_array_add(proxy->listeners, request->listener);
}

/* Sets `address` to the one that was bound. */
static bool listen_on(ProxyClient *client, struct sockaddr *address, socklen_t length,
                      const char *server, ProxyWatcher watcher, GError **error)
{
    int bound = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bound < 0)
        return out_of_files(error);
    if (bind(bound, address, length) < 0 || listen(bound, SOMAXCONN) < 0 ||
        getsockname(bound, address, &length) < 0) {
        error_set(error, EXIT_NO_ANSWER, "the proxy cannot listen (%s)", g_strerror(errno));
        close(bound);
        return false;
    }
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){.client = client, .server = unix_address(server), .watcher = watcher};
    submit(
        client->proxy,
        &(Request){.run = add_listener, .client = client, .listener = listener, .socket = bound});
    return true;
}

bool proxy_listen_at(ProxyClient *client, const char *path, const char *server,
                     ProxyWatcher watcher, GError **error)
{
    struct sockaddr_un address = unix_address(path);
    unlink(address.sun_path); /* an earlier proxy's */
    return listen_on(client, (struct sockaddr *)&address, sizeof address, server, watcher, error);
}

int proxy_listen_on_loopback(ProxyClient *client, const char *server, ProxyWatcher watcher,
                             GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return listen_on(client, (struct sockaddr *)&address, sizeof address, server, watcher, error)
               ? ntohs(address.sin_port)
               : 0;
}

/* ---- Faults ---- */

static void set_hold(const Request *request)
{
    request->client->group.held_until = request->until;
    schedule_flush(request->client);
}

void proxy_hold(ProxyClient *client, Micros until)
{
    submit(client->proxy, &(Request){.run = set_hold, .client = client, .until = until});
}

static void set_rejection(const Request *request)
{
    request->client->group.rejected_until = request->until;
}

void proxy_reject(ProxyClient *client, Micros until)
{
    submit(client->proxy, &(Request){.run = set_rejection, .client = client, .until = until});
}

static void unpark(const Request *request)
{
    relays_unpark(&request->client->group, request->drop);
    schedule_flush(request->client);
}

void proxy_deliver_parked(ProxyClient *client)
{
    submit(client->proxy, &(Request){.run = unpark, .client = client});
}

void proxy_drop_parked(ProxyClient *client)
{
    submit(client->proxy, &(Request){.run = unpark, .client = client, .drop = true});
}
