#include "world/real/redis/link.h"

#include "world/real/process/folder.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage room;
    };
    socklen_t length;
} Address;

static bool resolve_socket_path(Peer *peer, GError **error)
{
    Address address = {.local.sun_family = AF_UNIX, .length = sizeof address.local};
    size_t room = sizeof address.local.sun_path;
    if (g_strlcpy(address.local.sun_path, peer->url.socket_path, room) >= room)
        return no_answer(error, "has a path of over %zu bytes; name a shorter link to it",
                         room - 1);
    g_array_append_val(peer->addresses, address);
    return true;
}

bool peer_resolve(Peer *peer, GError **error)
{
    g_clear_pointer(&peer->addresses, g_array_unref);
    peer->addresses = g_array_new(false, false, sizeof(Address));
    peer->preferred = 0;
    if (peer->url.socket_path)
        return resolve_socket_path(peer, error);

    struct addrinfo *found = NULL;
    int failure = getaddrinfo(peer->url.host, integer_text(peer->url.port).text,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return no_answer(error, "cannot be found (%s). Check the host name", gai_strerror(failure));
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        Address address = {.length = each->ai_addrlen};
        memcpy(&address.room, each->ai_addr, each->ai_addrlen);
        g_array_append_val(peer->addresses, address);
    }
    freeaddrinfo(found);
    return true;
}

void peer_clear(Peer *peer)
{
    redis_url_clear(&peer->url);
    g_clear_pointer(&peer->addresses, g_array_unref);
}

LinkStatus link_break(Link *link, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *earlier = link->trouble; /* it may be among the arguments */
    link->trouble = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(earlier);
    return LINK_BROKEN;
}

static LinkStatus await_socket(Link *link, short events)
{
    switch (await_descriptor(link->socket, events, &link->wait, &link->peer->liveness)) {
    case WAIT_READY:
        return LINK_OK;
    case WAIT_TIMED_OUT:
        return LINK_TIMED_OUT;
    case WAIT_STOPPED:
        return LINK_STOPPED;
    default:
        if (link->tls && !link->peer->liveness.last_heard)
            return link_break(link, "gave no answer to the TLS handshake. If it does not speak "
                                    "TLS, use redis://");
        return link_break(link,
                          "has hung or is out of reach: no answer in %d s. Check the server, the "
                          "network, and that no script loops for ever",
                          (int)(HUNG_AFTER / SECOND));
    }
}

static LinkStatus cannot_connect(Link *link, int cause)
{
    if (cause == EMFILE || cause == ENFILE)
        return link_break(link, "cannot be reached, as we have too many open files. Raise the "
                                "limit (ulimit -n), or use fewer buyers");
    if (cause == EAGAIN)
        return link_break(link, "has hung: it accepts no more connections. Check the server");
    return link_break(link, "cannot be reached (%s). Check that it is running at that address",
                      g_strerror(cause));
}

/* A unix socket whose backlog is full says EAGAIN, and offers nothing to poll for. */
static int start_connecting(const Link *link, const Address *address)
{
    const Liveness *liveness = &link->peer->liveness;
    for (Micros waited = 0;; waited += MILLISECOND) {
        if (connect(link->socket, &address->any, address->length) == 0)
            return 0;
        if (errno != EAGAIN || waited > HUNG_AFTER || liveness->stop->at)
            return errno;
        g_usleep(MILLISECOND);
    }
}

static LinkStatus connect_to(Link *link, const Address *address)
{
    link->socket = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (link->socket < 0)
        return cannot_connect(link, errno);
    link->is_open = true;
    if (address->any.sa_family != AF_UNIX)
        setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    int cause = start_connecting(link, address);
    if (cause == EAGAIN && link->peer->liveness.stop->at)
        return LINK_STOPPED;
    if (cause == EINPROGRESS) {
        LinkStatus status = await_socket(link, POLLOUT);
        if (status != LINK_OK)
            return status;
        getsockopt(link->socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    }
    return cause ? cannot_connect(link, cause) : LINK_OK;
}

LinkStatus link_open(Link *link)
{
    Peer *peer = link->peer;
    LinkStatus status = LINK_BROKEN;
    for (guint i = peer->preferred; i < peer->addresses->len && status == LINK_BROKEN; i++) {
        link_close(link);
        status = connect_to(link, &g_array_index(peer->addresses, Address, i));
        if (status == LINK_OK)
            peer->preferred = i;
    }
    if (status != LINK_OK || !peer->url.tls)
        return status;
    link->tls = tls_new(peer->trust, link->socket, peer->url.host);
    return link->tls ? LINK_OK : link_break(link, "cannot be reached: TLS would not start");
}

/* What send or recv returned, in the terms that TLS uses. */
static size_t plain_result(ssize_t result, short events, IoError *io_error)
{
    if (result < 0 && (errno == EAGAIN || errno == EINTR))
        io_error->awaits = events;
    return MAX(result, 0);
}

/* The server has never spoken to us, on any link. */
static LinkStatus fail_handshake(Link *link, const char *tls_trouble)
{
    if (tls_trouble)
        return link_break(link,
                          "failed the TLS handshake (%s). Its certificate must name this host, "
                          "and come from a known authority or the one in --redis-ca FILE; and it "
                          "must not ask for a client's certificate",
                          tls_trouble);
    if (link->tls)
        return link_break(link, "closed the connection with no reply. It must not ask for a "
                                "client's certificate; if it does not speak TLS, use redis://");
    return link_break(link, "closed the connection with no reply. If it speaks TLS, use rediss://");
}

static LinkStatus wait_or_break(Link *link, const IoError *io_error)
{
    if (io_error->awaits)
        return await_socket(link, io_error->awaits);
    if (!link->peer->liveness.last_heard)
        return fail_handshake(link, io_error->trouble);
    /* Under TLS, a full server's own words come before the handshake, and cannot be read. */
    if (link->tls && !link->was_answered)
        return link_break(link, "refused a new connection: it has too many clients, or has died. "
                                "Raise its maxclients, or use fewer buyers");
    return link_break(
        link, "closed the connection: it died, restarted or dropped its clients. " SEE_ITS_LOG);
}

LinkStatus link_write(Link *link, const char *bytes, size_t length)
{
    LinkStatus status = LINK_OK;
    while (length && status == LINK_OK) {
        IoError io_error = {0};
        size_t sent = link->tls ? tls_write(link->tls, bytes, length, &io_error)
                                : plain_result(send(link->socket, bytes, length, MSG_NOSIGNAL),
                                               POLLOUT, &io_error);
        /* A server that turns us away says why before it closes: leave that to be read. */
        if (!sent && !io_error.awaits && !link->tls)
            break;
        if (!sent)
            status = wait_or_break(link, &io_error);
        bytes += sent;
        length -= sent;
    }
    return status;
}

LinkStatus link_read(Link *link, char *bytes, size_t *length)
{
    /* A reply has seldom come yet, so wait first; but TLS may hold bytes that poll cannot see. */
    LinkStatus status = link->tls ? LINK_OK : await_socket(link, POLLIN);
    while (status == LINK_OK) {
        IoError io_error = {0};
        size_t got = link->tls
                         ? tls_read(link->tls, bytes, *length, &io_error)
                         : plain_result(recv(link->socket, bytes, *length, 0), POLLIN, &io_error);
        if (got) {
            *length = got;
            link->was_answered = true;
            liveness_mark(&link->peer->liveness);
            break;
        }
        status = wait_or_break(link, &io_error);
    }
    return status;
}

bool link_was_dropped(const Link *link)
{
    return poll(&(struct pollfd){link->socket, POLLRDHUP, 0}, 1, 0) > 0;
}

void link_close(Link *link)
{
    g_clear_pointer(&link->tls, tls_free);
    if (link->is_open)
        close(link->socket);
    link->is_open = link->was_answered = false;
}
