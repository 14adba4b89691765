/* The proxy alone, in front of the unix socket that is named. It prints its port. */
#include "world/real/proxy/proxy.h"

#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    g_assert(count == 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(Proxy) proxy = proxy_new(&error);
    int port = proxy ? proxy_listen_on_loopback(proxy_add_client(proxy), arguments[1],
                                                (ProxyWatcher){0}, &error)
                     : 0;
    if (!port)
        g_error("%s", error->message);
    printf("%d\n", port);
    fflush(stdout);
    return pause();
}
