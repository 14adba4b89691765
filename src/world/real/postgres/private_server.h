/* A PostgreSQL server of our own: no TCP port, nothing synced, a socket that only we can reach. */
#pragma once

#include "base/error.h"
#include "world/real/process/folder.h"

typedef struct PrivatePostgres PrivatePostgres;

/* False, with the package to install, if there is no server to start. */
bool private_postgres_is_installed(GError **error);

/* Makes a database, starts the server, and waits until it is ready. */
PrivatePostgres *private_postgres_new(int most_connections, bool can_deadlock, GError **error);

/* As libpq reads it; a new string. */
char *private_postgres_address(const PrivatePostgres *server);

/* NULL if `server` is. */
const Folder *private_postgres_folder(const PrivatePostgres *server);

void private_postgres_free(PrivatePostgres *server);
