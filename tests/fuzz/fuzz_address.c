/* The address of a user's Redis, or of a cluster's node. It is read, and never connected to. */
#include "support.h"

#include "cli/message.h"
#include "world/real/redis/monitor_nodes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_free(without_passwords(text));

    g_auto(RedisUrl) node = {0};
    if (text && cluster_read_primary(text, &(RedisUrl){.tls = size % 2}, &node) && node.host) {
        g_assert(node.port > 0 && node.port <= UINT16_MAX);
        g_free(redis_url_place(&node));
    }

    g_autoptr(GError) error = NULL;
    g_auto(RedisUrl) url = {0};
    if (!check_answer(redis_url_parse(text, &url, &error), &error))
        return 0;
    g_assert(url.socket_path || (url.host && url.port > 0 && url.port <= UINT16_MAX));
    g_free(redis_url_place(&url));
    if (url.socket_path && !g_utf8_validate(url.socket_path, -1, NULL))
        return 0;

    /* An adapter is given the URL in this form, and must reach the same server as the same user. */
    g_autofree char *whole = redis_url_text(&url);
    g_auto(RedisUrl) again = {0};
    redis_url_parse(whole, &again, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(url.host, ==, again.host);
    g_assert_cmpstr(url.password, ==, again.password);
    g_assert(url.port == again.port && url.tls == again.tls && url.database == again.database);
    return 0;
}
