#include "world/real/process/port.h"

#include <unistd.h>

int port_reserve(struct sockaddr_in *address)
{
    *address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof *address;
    int bound = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bound >= 0 && (bind(bound, (struct sockaddr *)address, length) < 0 ||
                       getsockname(bound, (struct sockaddr *)address, &length) < 0)) {
        close(bound);
        return -1;
    }
    return bound;
}
