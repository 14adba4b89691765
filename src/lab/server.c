#include "lab/server.h"

#include "base/embedded.h"
#include "lab/setup.h"
#include "lab/workers.h"
#include "result/words.h"
#include "world/real/unique.h"

#include <errno.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <string.h>

enum { IDLE_SECONDS = 60, FORBIDDEN = 403 };

extern const TextFile lab_page_index_html;

struct LabServer {
    struct event_base *events;
    struct evhttp *http;
    struct event *interrupt, *termination;
    Workers workers;
    GString *index;
    int port;
    Label token;
};

/* ---- Replies ---- */

static void reply(struct evhttp_request *request, int status, const char *type)
{
    static const char *const always[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
         "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        evhttp_add_header(headers, always[i][0], always[i][1]);
    evhttp_add_header(headers, "Content-Type", label_printf("%s; charset=utf-8", type).text);
    evhttp_send_reply(request, status, NULL, NULL);
}

static void send_text(struct evhttp_request *request, int status, const char *type,
                      const char *text)
{
    evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
    reply(request, status, type);
}

static void send_answer(void *request, struct evbuffer *answer)
{
    evbuffer_add_buffer(evhttp_request_get_output_buffer(request), answer);
    reply(request, HTTP_OK, "application/json");
}

/* ---- Who may ask ---- */

/* Any other name is another site's, which has pointed it at this machine. */
static bool is_our_host(const LabServer *server, const char *host)
{
    const char *port = host + strcspn(host, ":");
    bool is_loopback = g_str_has_prefix(host, "127.0.0.1") || g_str_has_prefix(host, "localhost");
    return is_loopback && (size_t)(port - host) == strlen("localhost") &&
           strcmp(*port ? port + 1 : "80", integer_text(server->port).text) == 0;
}

static bool is_from_our_page(const LabServer *server, struct evhttp_request *request)
{
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    const char *host = evhttp_find_header(headers, "Host");
    const char *origin = evhttp_find_header(headers, "Origin");
    if (!host || !is_our_host(server, host))
        return false;
    return !origin || strcmp(origin, label_printf("http://%s", host).text) == 0;
}

/* What follows "/TOKEN", or NULL. The time that this takes tells nothing about the token. */
static const char *after_token(const LabServer *server, const char *path)
{
    if (!path || strlen(path) <= SECRET_LENGTH)
        return NULL;
    int difference = 0;
    for (int i = 0; i < SECRET_LENGTH; i++)
        difference |= path[i + 1] ^ server->token.text[i];
    return difference ? NULL : path + 1 + SECRET_LENGTH;
}

/* ---- What they ask for ---- */

/* Only the scripts and style sheets that are compiled in. No request reaches the file system. */
static bool send_file(struct evhttp_request *request, const char *path)
{
    const char *type = g_str_has_suffix(path, ".js")    ? "text/javascript"
                       : g_str_has_suffix(path, ".css") ? "text/css"
                                                        : NULL;
    for (const TextFile *const *file = embedded_files; type && *file; file++) {
        if (strcmp(path, (*file)->path) == 0) {
            send_text(request, HTTP_OK, type, (*file)->text);
            return true;
        }
    }
    return false;
}

static bool ask(LabServer *server, struct evhttp_request *request, const char *name)
{
    const Topic *topic = topic_named(name);
    if (!topic)
        return false;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    evbuffer_add(body, "", 1);
    workers_ask(&server->workers, topic, (const char *)evbuffer_pullup(body, -1), request);
    return true;
}

static void on_request(struct evhttp_request *request, void *context)
{
    LabServer *server = context;
    const char *path =
        after_token(server, evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));
    bool is_post = evhttp_request_get_command(request) == EVHTTP_REQ_POST;
    if (!path || !is_from_our_page(server, request)) {
        send_text(request, FORBIDDEN, "text/plain",
                  "Open the whole address that `flashlock lab` printed.\n");
    } else if (!*path) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Location",
                          label_printf("/%s/", server->token.text).text);
        reply(request, HTTP_MOVETEMP, "text/plain");
    } else if (!is_post && strcmp(path, "/") == 0) {
        send_text(request, HTTP_OK, "text/html", server->index->str);
    } else if (!(is_post ? ask(server, request, path + 1) : send_file(request, path + 1))) {
        send_text(request, HTTP_NOTFOUND, "text/plain", "The lab has no such page.\n");
    }
}

/* ---- The server ---- */

/* Both tables are the program's own, and hold no text of the user's. */
static GString *index_page(const Lab *lab)
{
    g_autoptr(cJSON) words = words_to_json();
    g_autoptr(cJSON) setup = setup_to_json(lab);
    g_autofree char *words_text = cJSON_PrintUnformatted(words);
    g_autofree char *setup_text = cJSON_PrintUnformatted(setup);
    GString *page = g_string_new(lab_page_index_html.text);
    g_string_replace(page, "{{words}}", words_text, 1);
    g_string_replace(page, "{{setup}}", setup_text, 1);
    return page;
}

static bool listen_on(LabServer *server, int port, GError **error)
{
    struct evhttp_bound_socket *bound =
        evhttp_bind_socket_with_handle(server->http, "127.0.0.1", (uint16_t)port);
    struct sockaddr_in address = {0};
    if (!bound || getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address,
                              &(socklen_t){sizeof address}) != 0)
        return no_answer(error, "cannot listen on port %d: %s; give another --port, or none", port,
                         g_strerror(errno));
    /* Connections inherit this. Without it, the end of a long reply can wait 40 ms for an ACK. */
    setsockopt(evhttp_bound_socket_get_fd(bound), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    server->port = ntohs(address.sin_port);
    return true;
}

static void on_signal(G_GNUC_UNUSED int number, G_GNUC_UNUSED short what, void *events)
{
    event_base_loopbreak(events);
}

LabServer *lab_server_new(const Lab *lab, int port, GError **error)
{
    g_autoptr(LabServer) server = g_new0(LabServer, 1);
    struct event_base *events = server->events = event_base_new();
    server->workers = (Workers){lab, events, send_answer, G_QUEUE_INIT};
    server->index = index_page(lab);
    server->http = evhttp_new(events);
    evhttp_set_max_headers_size(server->http, LARGEST_QUESTION);
    evhttp_set_max_body_size(server->http, LARGEST_QUESTION);
    evhttp_set_timeout(server->http, IDLE_SECONDS);
    evhttp_set_allowed_methods(server->http, UINT16_MAX); /* so that the token is checked first */
    evhttp_set_gencb(server->http, on_request, server);

    /* Not base/interrupt.h, whose thread would make it unsafe to fork. */
    signal(SIGPIPE, SIG_IGN);
    server->interrupt = evsignal_new(events, SIGINT, on_signal, events);
    server->termination = evsignal_new(events, SIGTERM, on_signal, events);
    event_add(server->interrupt, NULL);
    event_add(server->termination, NULL);
    return secret_make(&server->token, error) && listen_on(server, port, error)
               ? g_steal_pointer(&server)
               : NULL;
}

void lab_server_free(LabServer *server)
{
    workers_end_all(&server->workers);
    evhttp_free(server->http);
    event_free(server->interrupt);
    event_free(server->termination);
    event_base_free(server->events);
    g_string_free(server->index, TRUE);
    g_free(server);
}

char *lab_server_address(const LabServer *server)
{
    return g_strdup_printf("http://127.0.0.1:%d/%s/", server->port, server->token.text);
}

void lab_server_run(LabServer *server)
{
    event_base_dispatch(server->events);
}
