/* TLS over a socket that never blocks, with the certificate and the host name checked. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct ssl_ctx_st TlsTrust; /* the authorities whose certificates we believe */
typedef struct ssl_st Tls;

/* Why a step moved no bytes. With neither, the other side has closed the connection. */
typedef struct {
    short awaits;        /* POLLIN or POLLOUT: try again once the socket is ready for that */
    const char *trouble; /* static text */
} IoError;

/* Trusts the authorities in `ca_file` alone, or the system's if that is NULL. */
TlsTrust *tls_trust_new(const char *ca_file, GError **error);
void tls_trust_free(TlsTrust *trust);

/* NULL if memory ran out. */
Tls *tls_new(TlsTrust *trust, int socket, const char *host);
void tls_free(Tls *tls);

/* Each gives the bytes moved, or 0 and the cause. The first write shakes hands. */
size_t tls_write(Tls *tls, const char *bytes, size_t length, IoError *io_error);
size_t tls_read(Tls *tls, char *bytes, size_t room, IoError *io_error);
