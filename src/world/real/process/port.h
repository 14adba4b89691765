/* A free port for a server that we start. */
#pragma once

#include <netinet/in.h>

/*
 * Sets `address` to a free port on 127.0.0.1. Nobody else is given that port until the returned
 * socket is closed. -1, with errno set, if there is none.
 */
int port_reserve(struct sockaddr_in *address);
