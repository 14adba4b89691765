/* The proxy, between plain sockets and a private Redis. */
#include "support.h"

#include "world/real/proxy/proxy.h"
#include "world/real/redis/private_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define PING "*1\r\n$4\r\nPING\r\n"
#define INCR "*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n"
#define REJECTED "-IOERR flashlock has cut this connection\r\n"

typedef struct {
    PrivateRedis *server;
    Proxy *proxy;
    ProxyClient *client;
    int port;
    int bystander; /* a connection of another client */
    atomic_bool parks;
} Rig;

static int connect_to(int port)
{
    int line = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(connect(line, (struct sockaddr *)&address, sizeof address), 0);
    setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){20, 0}, sizeof(struct timeval));
    return line;
}

static void say(int line, const char *bytes)
{
    assert_int_equal(send(line, bytes, strlen(bytes), 0), strlen(bytes));
}

static void hear(int line, const char *expected)
{
    g_autofree char *heard = g_malloc0(strlen(expected) + 1);
    recv(line, heard, strlen(expected), MSG_WAITALL);
    assert_string_equal(heard, expected);
}

static bool is_silent(int line)
{
    return poll(&(struct pollfd){line, POLLIN, 0}, 1, 50) == 0;
}

static bool parks_once(void *context, G_GNUC_UNUSED int connection)
{
    return atomic_exchange(&((Rig *)context)->parks, false);
}

static int set_up(void **state)
{
    Rig *rig = *state = g_new0(Rig, 1);
    rig->server = private_redis_new(100, false, NULL);
    assert_true(private_redis_await(rig->server, NULL));
    const char *server = private_redis_socket(rig->server);
    rig->proxy = proxy_new(NULL);
    rig->client = proxy_add_client(rig->proxy);
    rig->port =
        proxy_listen_on_loopback(rig->client, server, (ProxyWatcher){parks_once, rig}, NULL);
    rig->bystander = connect_to(
        proxy_listen_on_loopback(proxy_add_client(rig->proxy), server, (ProxyWatcher){0}, NULL));
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Rig *rig = *state;
    close(rig->bystander);
    proxy_free(rig->proxy);
    private_redis_free(rig->server);
    return 0;
}

static void a_held_command_lands_late_though_its_sender_has_gone(void **state)
{
    Rig *rig = *state;
    proxy_hold(rig->client, FOREVER);
    int line = connect_to(rig->port);
    say(line, "RPUSH list late\r\n");
    close(line);
    say(rig->bystander, "BLPOP list 0\r\n");
    assert_true(is_silent(rig->bystander));

    Micros until = g_get_monotonic_time() + 50 * MILLISECOND;
    proxy_hold(rig->client, until);
    hear(rig->bystander, "*2\r\n$4\r\nlist\r\n$4\r\nlate\r\n");
    assert_true(g_get_monotonic_time() >= until);
}

static void what_the_server_sends_is_held_too(void **state)
{
    Rig *rig = *state;
    int line = connect_to(rig->port);
    say(line, "SUBSCRIBE c\r\n");
    hear(line, "*3\r\n$9\r\nsubscribe\r\n$1\r\nc\r\n:1\r\n");
    proxy_hold(rig->client, FOREVER);
    say(rig->bystander, "PUBLISH c m\r\n");
    hear(rig->bystander, ":1\r\n");
    assert_true(is_silent(line));
    proxy_hold(rig->client, 0);
    hear(line, "*3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$1\r\nm\r\n");
    close(line);
}

static void each_rejected_command_gets_one_error_and_never_arrives(void **state)
{
    Rig *rig = *state;
    int line = connect_to(rig->port);
    proxy_reject(rig->client, FOREVER);
    say(line, INCR INCR "*2\r\n$4\r\nIN");
    hear(line, REJECTED REJECTED);
    proxy_reject(rig->client, 0);
    say(line, "CR\r\n$1\r\nn\r\n");
    hear(line, REJECTED);
    say(line, INCR);
    hear(line, ":1\r\n");
    close(line);
}

static void a_parked_reply_is_delivered_or_lost_and_delays_no_other(void **state)
{
    Rig *rig = *state;
    int line = connect_to(rig->port), pooled = connect_to(rig->port);
    for (int drops = 0; drops <= 1; drops++) {
        rig->parks = true;
        say(line, INCR);
        while (rig->parks)
            g_usleep(MILLISECOND);
        say(pooled, PING);
        hear(pooled, "+PONG\r\n");
        assert_true(is_silent(line));
        (drops ? proxy_drop_parked : proxy_deliver_parked)(rig->client);
        char reply[5] = "";
        assert_int_equal(recv(line, reply, 4, MSG_WAITALL), drops ? 0 : 4);
    }
    say(pooled, INCR);
    hear(pooled, ":3\r\n");
    close(line);
    close(pooled);
}

static void megabytes_pass_unchanged_to_a_slow_reader(void **state)
{
    enum { SIZE = 12 << 20 };
    Rig *rig = *state;
    g_autofree char *value = g_malloc0(SIZE + 1);
    for (int i = 0; i < SIZE; i++)
        value[i] = (char)('a' + i % 23);
    g_autofree char *bulk = g_strdup_printf("$%d\r\n%s\r\n", SIZE, value);
    int line = connect_to(rig->port);
    proxy_hold(rig->client, g_get_monotonic_time() + 50 * MILLISECOND);
    say(line, "*2\r\n$4\r\nECHO\r\n");
    say(line, bulk);
    g_usleep(100 * MILLISECOND);
    hear(line, bulk);
    close(line);
}

static void a_client_is_hung_up_on_when_its_server_dies(void **state)
{
    Rig *rig = *state;
    say(rig->bystander, PING);
    hear(rig->bystander, "+PONG\r\n");
    assert_true(private_redis_restart(rig->server, NULL));
    assert_int_equal(recv(rig->bystander, &(char){0}, 1, 0), 0);
    int line = connect_to(rig->port);
    say(line, PING);
    hear(line, "+PONG\r\n");
    close(line);
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RIG(a_held_command_lands_late_though_its_sender_has_gone),
        WITH_RIG(what_the_server_sends_is_held_too),
        WITH_RIG(each_rejected_command_gets_one_error_and_never_arrives),
        WITH_RIG(a_parked_reply_is_delivered_or_lost_and_delays_no_other),
        WITH_RIG(megabytes_pass_unchanged_to_a_slow_reader),
        WITH_RIG(a_client_is_hung_up_on_when_its_server_dies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
