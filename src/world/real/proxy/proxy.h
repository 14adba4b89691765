/*
 * A proxy between clients and their servers, which can hold, reject or drop what passes. It has a
 * thread of its own, and needs no World. Any thread may call it, and so may a watcher.
 */
#pragma once

#include "base/duration.h"
#include "base/error.h"

typedef struct Proxy Proxy;

/* A buyer or a process. A fault strikes all of its connections. It lasts as long as the proxy. */
typedef struct ProxyClient ProxyClient;

/*
 * `sent` runs on the proxy's thread each time that a client's bytes have been passed to the server.
 * Nothing else passes until it returns. If it returns true, that connection's replies are parked.
 * A client's connections are numbered from 1.
 */
typedef struct {
    bool (*sent)(void *context, int connection); /* NULL if nobody watches */
    void *context;
} ProxyWatcher;

Proxy *proxy_new(GError **error);

/* Closes every connection. What is still held is never delivered. */
void proxy_free(Proxy *proxy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proxy, proxy_free)

ProxyClient *proxy_add_client(Proxy *proxy);

/* Runs `function` on the proxy's thread, and waits. It may use what the watchers use. */
void proxy_call(Proxy *proxy, void (*function)(void *context), void *context);

/* ---- Two ways in. `server` is the path of a unix socket ---- */

/* Listens on a new unix socket, which belongs in a private folder. */
bool proxy_listen_at(ProxyClient *client, const char *path, const char *server,
                     ProxyWatcher watcher, GError **error);

/* Listens on 127.0.0.1, and gives the port, or 0. The server must ask for a password. */
int proxy_listen_on_loopback(ProxyClient *client, const char *server, ProxyWatcher watcher,
                             GError **error);

/* ---- Faults. `until` is on the monotonic clock. It replaces the last, so 0 ends one ---- */

/* Holds the traffic both ways, and then delivers it, even if the client has hung up by then. */
void proxy_hold(ProxyClient *client, Micros until);

/* Answers each Redis command with an error, and passes none on. */
void proxy_reject(ProxyClient *client, Micros until);

/* Delivers the replies that a watcher parked; or closes those connections, and so loses them. */
void proxy_deliver_parked(ProxyClient *client);
void proxy_drop_parked(ProxyClient *client);
