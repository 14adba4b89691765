/* One HTTP client, on libcurl. It has its own cookies, and one request under way at most. */
#pragma once

#include "shop/file.h"
#include "shop/gate.h"

#include <curl/curl.h>

enum { LONGEST_ANSWER = 1 << 20 };

typedef struct {
    CURL *curl;
    int status;      /* of the answer; 0 if none came */
    GString *answer; /* its body, or the first LONGEST_ANSWER bytes */

    char *base;
    const HttpRequest *request;
    GString *url, *body;
    struct curl_slist *headers;
    int ready_socket; /* connected ahead of time, or -1 */
    int sockets[2];   /* the last that libcurl opened, for IPv4 and for IPv6 */
    Gate gate;
    int redirects;
    bool was_sent, has_ready_socket, is_held;
} HttpClient;

/* `owner` is what CURLINFO_PRIVATE gives. */
HttpClient *http_client_new(void *owner);
void http_client_free(HttpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpClient, http_client_free)

/* Opens the connection for its next request to `base`. False if that takes too long. */
bool http_connect_ahead(HttpClient *client, const char *base);

/* Its next request is kept back once the TLS handshake is done, until http_let_go. */
void http_hold(HttpClient *client);
void http_let_go(HttpClient *client);

/* Makes the request ready for libcurl to perform. */
void http_prepare(HttpClient *client, const char *base, const HttpRequest *request,
                  const SlotValues *values);

/* Sets the status, once libcurl is done. */
void http_finish(HttpClient *client, CURLcode result);

/* If the answer redirects to the same host, this makes that request ready, and is true. */
bool http_follow_redirect(HttpClient *client);

/* Prepares, performs and finishes it, with its redirects. Ctrl-C ends it. */
CURLcode http_ask(HttpClient *client, const char *base, const HttpRequest *request,
                  const SlotValues *values, Micros longest);
