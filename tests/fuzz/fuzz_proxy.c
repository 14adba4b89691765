/*
 * What a client sends through the proxy while it is cut off. The first byte is the size of the
 * pieces. Nothing may reach the server, and the client gets only errors.
 */
#include "support.h"

#include "world/real/proxy/relay.h"

#include <event2/event.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static RelayGroup group = {.rejected_until = FOREVER};
    int client[2], server[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, client) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, server) != 0)
        g_error("cannot make a pair of sockets");
    group.events = group.events ? group.events : event_base_new();
    relay_start(&group, client[1], server[1], (ProxyWatcher){0});

    char heard[1 << 16];
    for (size_t at = 1; at < size; at += data[0] + 1U) {
        send(client[0], data + at, MIN(size - at, data[0] + 1U), MSG_NOSIGNAL);
        event_base_loop(group.events, EVLOOP_NONBLOCK);
        g_assert(read(client[0], heard, sizeof heard) <= 0 || *heard == '-');
    }
    g_assert(read(server[0], heard, sizeof heard) <= 0);
    relays_close(&group);
    close(client[0]);
    close(server[0]);
    return 0;
}
