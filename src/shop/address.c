#include "shop/address.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* A new string; or NULL if the URL has no such part. */
static char *part_of(const char *url, CURLUPart which)
{
    CURLU *parsed = curl_url();
    char *part = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, which, &part, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    char *copy = g_strdup(part);
    curl_free(part);
    curl_url_cleanup(parsed);
    return copy;
}

/* Without the brackets of an IPv6 address. */
static char *host_of(const char *url)
{
    g_autofree char *host = part_of(url, CURLUPART_HOST);
    return host && *host == '[' ? g_strndup(host + 1, strlen(host) - 2) : g_strdup(host);
}

char *address_normalise(const char *text)
{
    g_autofree char *scheme = part_of(text, CURLUPART_SCHEME);
    if (!scheme || !g_strv_contains((const char *[]){"http", "https", NULL}, scheme) ||
        strpbrk(text, "?#"))
        return NULL;
    char *url = part_of(text, CURLUPART_URL);
    if (url && g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    return url;
}

bool host_is_loopback(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

bool address_is_loopback(const char *url)
{
    g_autofree char *host = host_of(url);
    return host && host_is_loopback(host);
}

bool addresses_share_host(const char *first, const char *second)
{
    static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *one = part_of(first, parts[i]), *other = part_of(second, parts[i]);
        if (!one || !other || g_ascii_strcasecmp(one, other) != 0)
            return false;
    }
    return true;
}

static int connect_to(const struct addrinfo *address, Micros longest)
{
    int made = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (made < 0)
        return -1;
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct pollfd watch = {made, POLLOUT, 0};
    if (connect(made, address->ai_addr, address->ai_addrlen) == 0 ||
        (poll(&watch, 1, (int)(longest / MILLISECOND)) == 1 && watch.revents == POLLOUT))
        return made;
    close(made);
    return -1;
}

int address_connect(const char *url, Micros longest)
{
    g_autofree char *host = host_of(url), *port = part_of(url, CURLUPART_PORT);
    struct addrinfo *all = NULL;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &all) != 0)
        return -1;
    int made = -1;
    for (const struct addrinfo *address = all; address && made < 0; address = address->ai_next)
        made = connect_to(address, longest);
    freeaddrinfo(all);
    return made;
}
