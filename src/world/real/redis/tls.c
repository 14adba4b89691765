#include "world/real/redis/tls.h"

#ifdef HAVE_OPENSSL

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>

TlsTrust *tls_trust_new(const char *ca_file, GError **error)
{
    SSL_CTX *trust = SSL_CTX_new(TLS_client_method());
    if (!trust) {
        error_set(error, EXIT_NO_ANSWER, "OpenSSL would not start; check its openssl.cnf");
        return NULL;
    }
    SSL_CTX_set_min_proto_version(trust, TLS1_2_VERSION);
    SSL_CTX_set_verify(trust, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode(trust, SSL_MODE_RELEASE_BUFFERS); /* thousands of connections lie idle */
    if (!ca_file) {
        SSL_CTX_set_default_verify_paths(trust);
    } else if (!SSL_CTX_load_verify_locations(trust, ca_file, NULL)) {
        error_set(error, EXIT_BAD_INPUT,
                  "--redis-ca: cannot read a certificate from %s. Name the PEM file of the "
                  "authority that signed the server's certificate",
                  ca_file);
        g_clear_pointer(&trust, SSL_CTX_free);
    }
    return trust;
}

void tls_trust_free(TlsTrust *trust)
{
    SSL_CTX_free(trust);
}

static bool expect_host(SSL *tls, const char *host)
{
    if (g_hostname_is_ip_address(host))
        return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host);
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host);
}

Tls *tls_new(TlsTrust *trust, int socket, const char *host)
{
    SSL *tls = SSL_new(trust);
    if (!tls || !SSL_set_fd(tls, socket) || !expect_host(tls, host)) {
        SSL_free(tls);
        return NULL;
    }
    SSL_set_connect_state(tls);
    return tls;
}

void tls_free(Tls *tls)
{
    SSL_free(tls);
}

static IoError io_error_of(const SSL *tls)
{
    int kind = SSL_get_error(tls, 0);
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE)
        return (IoError){.awaits = kind == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT};
    if (SSL_get_verify_result(tls) != X509_V_OK)
        return (IoError){.trouble = X509_verify_cert_error_string(SSL_get_verify_result(tls))};
    unsigned long reason = ERR_peek_error();
    if (kind != SSL_ERROR_SSL || ERR_GET_REASON(reason) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        return (IoError){0};
    return (IoError){.trouble = ERR_reason_error_string(reason)};
}

size_t tls_write(Tls *tls, const char *bytes, size_t length, IoError *io_error)
{
    size_t written = 0;
    ERR_clear_error();
    if (!SSL_write_ex(tls, bytes, length, &written))
        *io_error = io_error_of(tls);
    return written;
}

size_t tls_read(Tls *tls, char *bytes, size_t room, IoError *io_error)
{
    size_t length = 0;
    ERR_clear_error();
    if (!SSL_read_ex(tls, bytes, room, &length))
        *io_error = io_error_of(tls);
    return length;
}

#else /* With no trust to be had, nothing calls the rest. */

#pragma GCC diagnostic ignored "-Wunused-parameter"

TlsTrust *tls_trust_new(const char *ca_file, GError **error)
{
    error_set(error, EXIT_BAD_INPUT,
              "rediss:// needs OpenSSL 3, and this flashlock was built without it. Install the "
              "package libssl-dev and build again");
    return NULL;
}

void tls_trust_free(TlsTrust *trust)
{
    g_assert_not_reached();
}

Tls *tls_new(TlsTrust *trust, int socket, const char *host)
{
    g_assert_not_reached();
}

void tls_free(Tls *tls)
{
    g_assert_not_reached();
}

size_t tls_write(Tls *tls, const char *bytes, size_t length, IoError *io_error)
{
    g_assert_not_reached();
}

size_t tls_read(Tls *tls, char *bytes, size_t room, IoError *io_error)
{
    g_assert_not_reached();
}

#endif
