#include "world/real/redis/url.h"

#include "base/text.h"

#include <string.h>

enum { USUAL_PORT = 6379 };

static bool malformed(GError **error, const char *cause)
{
    return bad_input(error,
                     "%s. Write redis://[user:password@]host[:port][/db], rediss:// for TLS, or "
                     "the path of a unix socket. In a password, write / ? # %% as %%2F %%3F %%23 "
                     "%%25",
                     cause);
}

static bool is_path(const char *text)
{
    return !strstr(text, "://") &&
           (text[0] == '/' || text[0] == '.' || g_str_has_suffix(text, ".sock") ||
            g_file_test(text, G_FILE_TEST_EXISTS));
}

static bool read_database(const char *digits, RedisUrl *url, GError **error)
{
    guint64 number = 0;
    if (*digits && !g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, &number, NULL))
        return malformed(error, "the database is not a number");
    url->database = (int)number;
    return true;
}

/* As in redis-cli, a lone word before the @ is the password. */
static void read_credentials(GUri *uri, RedisUrl *url)
{
    const char *user = g_uri_get_user(uri);
    const char *password = g_uri_get_password(uri);
    if (user && !*user)
        user = NULL;
    url->user = g_strdup(password ? user : NULL);
    url->password = g_strdup(password && (user || *password) ? password : user);
}

static bool read_socket(GUri *uri, RedisUrl *url, GError **error)
{
    const char *host = g_uri_get_host(uri);
    if ((host && *host) || !*g_uri_get_path(uri))
        return malformed(error,
                         "unix:// must be followed by a full path, as in unix:///run/r.sock");
    url->socket_path = g_strdup(g_uri_get_path(uri));
    return true;
}

static bool read_host(GUri *uri, RedisUrl *url, GError **error)
{
    const char *host = g_uri_get_host(uri);
    const char *path = g_uri_get_path(uri);
    if (!host || !*host)
        return malformed(error, "the URL names no host");
    /* GLib has already turned a name in another script into ASCII. */
    if (!g_regex_match_simple("^([\\w.-]+|[[:xdigit:].]*:[[:xdigit:]:.]*(%[\\w.-]+)?)\\z", host,
                              G_REGEX_RAW, 0))
        return malformed(error, "the host is neither a name nor an address");
    if (g_uri_get_port(uri) == 0)
        return malformed(error, "the port must be from 1 to 65535");
    url->host = g_ascii_strdown(host, -1);
    url->port = g_uri_get_port(uri) < 0 ? USUAL_PORT : g_uri_get_port(uri);
    return read_database(path + (*path == '/'), url, error);
}

bool redis_url_parse(const char *text, RedisUrl *url, GError **error)
{
    *url = (RedisUrl){0};
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (is_path(trimmed)) {
        url->socket_path = g_steal_pointer(&trimmed);
        return true;
    }

    g_autoptr(GUri) uri =
        g_uri_parse(trimmed, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (!uri || g_uri_get_fragment(uri))
        return malformed(error, "this is not a Redis URL");
    const char *query = g_uri_get_query(uri);
    if (query && !g_str_has_prefix(query, "db="))
        return malformed(error, "only db=NUMBER may follow a ? in the URL");

    const char *scheme = g_uri_get_scheme(uri);
    bool is_socket = g_str_equal(scheme, "unix");
    url->tls = g_str_equal(scheme, "rediss");
    if (!is_socket && !url->tls && !g_str_equal(scheme, "redis"))
        return malformed(error, "the URL must begin with redis://, rediss:// or unix://");
    read_credentials(uri, url);
    return (is_socket ? read_socket : read_host)(uri, url, error) &&
           (!query || read_database(query + strlen("db="), url, error));
}

char *redis_url_place(const RedisUrl *url)
{
    if (url->socket_path)
        return text_printable(url->socket_path);
    g_autofree char *host = text_printable(url->host);
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, url->port);
}

char *redis_url_text(const RedisUrl *url)
{
    GString *text = g_string_new(url->socket_path ? "unix://"
                                 : url->tls       ? "rediss://"
                                                  : "redis://");
    if (url->user || url->password) {
        g_string_append_uri_escaped(text, url->user ? url->user : "", NULL, FALSE);
        g_string_append_c(text, ':');
        g_string_append_uri_escaped(text, url->password ? url->password : "", NULL, FALSE);
        g_string_append_c(text, '@');
    }
    if (url->socket_path) {
        g_autofree char *path = g_canonicalize_filename(url->socket_path, NULL);
        g_string_append_uri_escaped(text, path, "/", FALSE);
    } else {
        g_autofree char *place = redis_url_place(url);
        g_string_append(text, place);
    }
    if (url->database)
        g_string_append_printf(text, "%s%d", url->socket_path ? "?db=" : "/", url->database);
    return g_string_free(text, FALSE);
}

void redis_url_clear(RedisUrl *url)
{
    g_free(url->socket_path);
    g_free(url->host);
    g_free(url->user);
    g_free(url->password);
    *url = (RedisUrl){0};
}
