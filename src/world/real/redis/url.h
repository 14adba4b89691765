/* The address of a Redis server, as its user writes it. */
#pragma once

#include "base/error.h"

typedef struct {
    char *socket_path; /* of a unix socket; else there is a host and a port */
    char *host;
    int port;
    bool tls;
    char *user, *password; /* either may be NULL */
    int database;
} RedisUrl;

/* No error quotes the text, since any part of a mistyped URL may be a password. */
bool redis_url_parse(const char *text, RedisUrl *url, GError **error);

/* "host:port" or the socket's path, as a new string that is fit to print. */
char *redis_url_place(const RedisUrl *url);

/* The whole URL, password and all, as client libraries read it. Never to be printed. */
char *redis_url_text(const RedisUrl *url);

void redis_url_clear(RedisUrl *url);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RedisUrl, redis_url_clear)
