/* Bytes to and from a server, over TCP, TLS or a unix socket. No call here waits for ever. */
#pragma once

#include "world/real/io_timeout.h"
#include "world/real/redis/tls.h"
#include "world/real/redis/url.h"

/* The far end of links. Only `liveness` and `preferred` change while any is open. */
typedef struct {
    RedisUrl url;
    TlsTrust *trust; /* borrowed; set if url.tls */
    GArray *addresses;
    atomic_uint preferred; /* the address that answered last */
    Liveness liveness;
} Peer;

/* Looks the URL's host up. */
bool peer_resolve(Peer *peer, GError **error);
void peer_clear(Peer *peer);

/* Starts out as {.peer = ...}. */
typedef struct {
    Peer *peer;
    bool is_open, was_answered;
    int socket;
    Tls *tls;
    Wait wait;     /* the caller sets it before each exchange */
    char *trouble; /* after LINK_BROKEN: what the server did, and the fix */
} Link;

LinkStatus link_open(Link *link);
LinkStatus link_write(Link *link, const char *bytes, size_t length);

/* Waits for at least one byte. `length` goes in as the room for them. */
LinkStatus link_read(Link *link, char *bytes, size_t *length);

/* Whether the server has closed it. It neither waits nor reads. */
bool link_was_dropped(const Link *link);

/* Sets `trouble`, and is LINK_BROKEN. The text follows the server's name. */
LinkStatus link_break(Link *link, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Closes it, if it is open. It can be opened again. */
void link_close(Link *link);
