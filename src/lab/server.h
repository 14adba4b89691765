/* The lab's HTTP server. It listens on 127.0.0.1, and answers only below a random address. */
#pragma once

#include "lab/lab.h"

typedef struct LabServer LabServer;

/* Port 0 is any free port. */
LabServer *lab_server_new(const Lab *lab, int port, GError **error);
void lab_server_free(LabServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabServer, lab_server_free)

/* "http://127.0.0.1:PORT/TOKEN/" */
char *lab_server_address(const LabServer *server);

/* Serves until SIGINT or SIGTERM. */
void lab_server_run(LabServer *server);
