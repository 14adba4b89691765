#include "shop/gate.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Less than an idle socket takes at once. The writer sends any more itself, later. */
enum { MOST_KEPT = 4096 };

bool gate_shut(Gate *gate, int descriptor)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){MOST_KEPT}, sizeof(int));
    int kept = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    *gate = (Gate){kept >= 0, descriptor, kept, ends[1]};
    if (gate->is_shut)
        dup3(ends[0], descriptor, O_CLOEXEC);
    else
        close(ends[1]);
    close(ends[0]);
    return gate->is_shut;
}

void gate_open(Gate *gate)
{
    if (!gate->is_shut)
        return;
    char bytes[MOST_KEPT];
    for (ssize_t length; (length = read(gate->buffer, bytes, sizeof bytes)) > 0;)
        if (send(gate->socket, bytes, (size_t)length, MSG_NOSIGNAL) != length)
            shutdown(gate->socket, SHUT_RDWR);
    dup3(gate->socket, gate->descriptor, O_CLOEXEC);
    gate_clear(gate);
}

void gate_clear(Gate *gate)
{
    if (!gate->is_shut)
        return;
    close(gate->socket);
    close(gate->buffer);
    gate->is_shut = false;
}
