#include "shop/http.h"

#include "base/interrupt.h"
#include "shop/address.h"

#include <string.h>
#include <unistd.h>

/* A connection that finds a full backlog is tried again after a second. */
#define LONGEST_CONNECT (1500 * MILLISECOND)

enum { MOST_REDIRECTS = 5 };

static size_t on_bytes(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *context)
{
    GString *answer = context;
    g_string_append_len(answer, bytes, (gssize)MIN(length, LONGEST_ANSWER - answer->len));
    return length;
}

static bool is_connected_to(int descriptor, const struct curl_sockaddr *address)
{
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    return getpeername(descriptor, (struct sockaddr *)&peer, &length) == 0 &&
           length == address->addrlen && memcmp(&peer, &address->addr, length) == 0;
}

static curl_socket_t on_open_socket(void *context, G_GNUC_UNUSED curlsocktype purpose,
                                    struct curl_sockaddr *address)
{
    HttpClient *client = context;
    int ready = client->ready_socket;
    client->has_ready_socket = ready >= 0 && is_connected_to(ready, address);
    if (client->has_ready_socket)
        client->ready_socket = -1;
    else
        ready = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    client->sockets[address->family == AF_INET6] = ready;
    return ready;
}

static int on_socket_options(void *context, G_GNUC_UNUSED curl_socket_t descriptor,
                             G_GNUC_UNUSED curlsocktype purpose)
{
    const HttpClient *client = context;
    return client->has_ready_socket ? CURL_SOCKOPT_ALREADY_CONNECTED : CURL_SOCKOPT_OK;
}

/* When a reused connection dies, libcurl sends the request again. That could order twice. */
static int on_sending(void *context, char *to, G_GNUC_UNUSED char *from, G_GNUC_UNUSED int to_port,
                      G_GNUC_UNUSED int from_port)
{
    HttpClient *client = context;
    bool may_go =
        !client->was_sent &&
        (!client->is_held || gate_shut(&client->gate, client->sockets[strchr(to, ':') != NULL]));
    client->was_sent = true;
    return may_go ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

HttpClient *http_client_new(void *owner)
{
    HttpClient *client = g_new(HttpClient, 1);
    *client = (HttpClient){.curl = curl_easy_init(),
                           .answer = g_string_new(NULL),
                           .url = g_string_new(NULL),
                           .body = g_string_new(NULL),
                           .ready_socket = -1};
    CURL *curl = client->curl;
    if (!curl)
        g_error("failed to allocate an HTTP client");
    curl_easy_setopt(curl, CURLOPT_PRIVATE, owner);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_COOKIEFILE, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "flashlock/" FLASHLOCK_VERSION);
    /* HTTP/2 would put all buyers on one connection. */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, client->answer);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, client);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket_options);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, client);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, client);
    if (g_getenv("CURL_CA_BUNDLE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, g_getenv("CURL_CA_BUNDLE"));
    return client;
}

static void close_ready_socket(HttpClient *client)
{
    if (client->ready_socket >= 0)
        close(client->ready_socket);
    client->ready_socket = -1;
}

void http_client_free(HttpClient *client)
{
    close_ready_socket(client);
    gate_clear(&client->gate);
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_string_free(client->answer, TRUE);
    g_string_free(client->url, TRUE);
    g_string_free(client->body, TRUE);
    g_free(client->base);
    g_free(client);
}

bool http_connect_ahead(HttpClient *client, const char *base)
{
    client->ready_socket = address_connect(base, LONGEST_CONNECT);
    return client->ready_socket >= 0;
}

void http_hold(HttpClient *client)
{
    client->is_held = true;
}

void http_let_go(HttpClient *client)
{
    client->is_held = false;
    gate_open(&client->gate);
}

static void aim_at(HttpClient *client, const char *url)
{
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_FRESH_CONNECT, (long)(client->ready_socket >= 0));
    g_string_truncate(client->answer, 0);
    client->was_sent = false;
    client->status = 0;
}

static void set_headers(HttpClient *client, const SlotValues *values)
{
    g_clear_pointer(&client->headers, curl_slist_free_all);
    for (guint i = 0; i < client->request->headers->len; i++) {
        template_append(client->request->headers->pdata[i], values,
                        g_string_truncate(client->body, 0));
        client->headers = curl_slist_append(client->headers, client->body->str);
    }
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
}

static void set_method(HttpClient *client, const char *method, bool has_body)
{
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    if (has_body)
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, client->body->str);
    else
        curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    if (g_str_equal(method, "HEAD"))
        curl_easy_setopt(client->curl, CURLOPT_NOBODY, 1L);
}

void http_prepare(HttpClient *client, const char *base, const HttpRequest *request,
                  const SlotValues *values)
{
    if (g_strcmp0(client->base, base) != 0) {
        g_free(client->base);
        client->base = g_strdup(base);
        curl_easy_setopt(client->curl, CURLOPT_PROXY, address_is_loopback(base) ? "" : NULL);
    }
    client->request = request;
    client->redirects = 0;
    set_headers(client, values);
    g_string_truncate(client->body, 0);
    if (request->body)
        template_append(request->body, values, client->body);
    set_method(client, request->method, request->body || !g_str_equal(request->method, "GET"));
    template_append(request->path, values, g_string_assign(client->url, base));
    aim_at(client, client->url->str);
}

void http_finish(HttpClient *client, CURLcode result)
{
    long status = 0;
    if (result == CURLE_OK)
        curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    client->status = (int)status;
    gate_clear(&client->gate);
    close_ready_socket(client);
}

bool http_follow_redirect(HttpClient *client)
{
    char *target = NULL;
    if (client->status / 100 == 3 && client->redirects++ < MOST_REDIRECTS)
        curl_easy_getinfo(client->curl, CURLINFO_REDIRECT_URL, &target);
    if (!target || !addresses_share_host(client->base, target))
        return false;
    if (client->status < 307)
        set_method(client, "GET", false);
    aim_at(client, g_string_assign(client->url, target)->str);
    return true;
}

static int on_progress(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t to_get,
                       G_GNUC_UNUSED curl_off_t got, G_GNUC_UNUSED curl_off_t to_send,
                       G_GNUC_UNUSED curl_off_t sent)
{
    return interrupt_requested();
}

CURLcode http_ask(HttpClient *client, const char *base, const HttpRequest *request,
                  const SlotValues *values, Micros longest)
{
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT_MS, (long)(longest / MILLISECOND));
    curl_easy_setopt(client->curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(client->curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(client->curl, CURLOPT_FORBID_REUSE, 1L);
    http_prepare(client, base, request, values);
    CURLcode result = CURLE_OK;
    do {
        result = curl_easy_perform(client->curl);
        http_finish(client, result);
    } while (http_follow_redirect(client));
    return result;
}
