#include "shop/redis.h"

#include "shop/address.h"
#include "traffic/monitor_line.h"
#include "world/real/redis/connection.h"
#include "world/real/redis/private_server.h"
#include "world/real/unique.h"

#include <string.h>

enum { MOST_CLIENTS = 5000, MOST_LINES_AT_ONCE = 10000 };

/* One instance's way in. */
typedef struct {
    ShopRedis *redis;
    ProxyClient *client;
    int instance;
} InstanceTap;

struct ShopRedis {
    PrivateRedis *server; /* NULL for the user's own, which has no proxy */
    Proxy *proxy;
    InstanceTap taps[MOST_INSTANCES + 1];

    StopSignal stop;
    Peer peer;
    KnownScripts scripts;
    Connection control, monitor;

    RedisWatcher watcher; /* all zeros between sales */
    GArray *words;
    int32_t line;
    GError *trouble; /* that broke the watch */
};

static bool link_is_good(ShopRedis *redis, const Connection *connection, LinkStatus status,
                         GError **error)
{
    if (status == LINK_OK || status == LINK_TIMED_OUT)
        return true;
    if (error && *error)
        return false;
    g_autofree char *place = redis->server ? NULL : redis_url_place(&redis->peer.url);
    g_autofree char *name = place ? g_strconcat("Redis at ", place, NULL) : NULL;
    g_autofree char *trouble =
        server_trouble(name ? name : "the private Redis", private_redis_folder(redis->server),
                       connection->link.trouble ? connection->link.trouble : "did not answer");
    return no_answer(error, "%s", trouble);
}

const Reply *shop_redis_ask(ShopRedis *redis, const Command *command, GError **error)
{
    /* A server may close a connection that has been idle for a whole sale. */
    if (redis->control.link.is_open && link_was_dropped(&redis->control.link))
        connection_close(&redis->control);
    return link_is_good(redis, &redis->control, connection_ask(&redis->control, command), error)
               ? &redis->control.reply
               : NULL;
}

/* ---- Watching ---- */

/*
 * Passes on the monitor's latest reply. False if it is no command, but the answer to a PING.
 * MONITOR cannot tell apart the clients of a unix socket, so `sender` names them, unless it is
 * NULL.
 */
static bool take_line(ShopRedis *redis, const char *sender)
{
    const Reply *reply = &redis->monitor.reply;
    if (reply->type != REPLY_STATUS || !g_ascii_isdigit(*reply->text))
        return false;
    g_autofree char *line = g_strdup(reply->text);
    TrafficCommand command = {.line = redis->line += redis->line < INT32_MAX};
    if (!monitor_line_parse(line, redis->words, &command) ||
        g_ascii_strcasecmp(command.words[0].text, "PING") == 0)
        return true;
    if (sender && !command.is_from_script)
        command.client = (Bytes){sender, strlen(sender)};
    redis->watcher.ran(redis->watcher.context, &command);
    return true;
}

/* Redis reads every ready connection before it answers any. So all lines precede a second PONG. */
static void catch_up(ShopRedis *redis, const char *sender)
{
    Connection *monitor = &redis->monitor;
    for (int pings = 0; pings < 2 && !redis->trouble; pings++) {
        LinkStatus status = connection_send(monitor, COMMAND("PING"));
        while (status == LINK_OK &&
               (status = connection_receive(monitor, COMMAND("PING"))) == LINK_OK &&
               take_line(redis, sender))
            continue;
        link_is_good(redis, monitor, status, &redis->trouble);
    }
}

static void read_ready_lines(ShopRedis *redis)
{
    LinkStatus status = LINK_OK;
    for (int i = 0; i < MOST_LINES_AT_ONCE && !redis->trouble && status == LINK_OK; i++) {
        status = connection_listen(&redis->monitor, g_get_monotonic_time());
        if (link_is_good(redis, &redis->monitor, status, &redis->trouble) && status == LINK_OK)
            take_line(redis, NULL);
    }
}

static bool on_sent(void *context, int connection)
{
    const InstanceTap *tap = context;
    ShopRedis *redis = tap->redis;
    if (!redis->watcher.ran)
        return false;
    catch_up(redis, label_printf("instance-%d:%d", tap->instance + 1, connection).text);
    return redis->watcher.caught_up(redis->watcher.context, (Sender){tap->instance, connection});
}

static void open_monitor(ShopRedis *redis)
{
    connection_close(&redis->monitor);
    link_is_good(redis, &redis->monitor, connection_ask(&redis->monitor, COMMAND("MONITOR")),
                 &redis->trouble);
}

static void run_between_commands(ShopRedis *redis, void (*function)(void *), void *context)
{
    if (redis->proxy)
        proxy_call(redis->proxy, function, context);
    else
        function(context);
}

typedef struct {
    ShopRedis *redis;
    RedisWatcher watcher;
    void (*function)(void *context);
    void *context;
    GError **error;
    bool is_good;
} WatchCall;

static void check_watch(WatchCall *call)
{
    call->is_good = !call->redis->trouble;
    if (!call->is_good)
        g_propagate_error(call->error, g_error_copy(call->redis->trouble));
}

static void begin_watch(void *context)
{
    WatchCall *call = context;
    call->redis->line = 0;
    open_monitor(call->redis);
    check_watch(call);
    if (call->is_good)
        call->redis->watcher = call->watcher;
}

Micros shop_redis_watch(ShopRedis *redis, RedisWatcher watcher, GError **error)
{
    const Reply *time = shop_redis_ask(redis, COMMAND("TIME"), error);
    if (!time)
        return 0;
    Micros skew = time->type == REPLY_ARRAY && time->length == 2 && !redis->server
                      ? reply_number(&time->items[0]) * SECOND + reply_number(&time->items[1]) -
                            g_get_real_time()
                      : 0;
    WatchCall call = {redis, watcher, .error = error};
    run_between_commands(redis, begin_watch, &call);
    return call.is_good ? g_get_real_time() + skew : 0;
}

static void end_watch(void *context)
{
    ShopRedis *redis = context;
    if (redis->watcher.ran)
        catch_up(redis, NULL);
    redis->watcher = (RedisWatcher){0};
    connection_close(&redis->monitor);
}

void shop_redis_unwatch(ShopRedis *redis)
{
    run_between_commands(redis, end_watch, redis);
}

static void run_call(void *context)
{
    WatchCall *call = context;
    if (!call->redis->proxy)
        read_ready_lines(call->redis);
    call->function(call->context);
    check_watch(call);
}

bool shop_redis_call(ShopRedis *redis, void (*function)(void *context), void *context,
                     GError **error)
{
    WatchCall call = {redis, .function = function, .context = context, .error = error};
    run_between_commands(redis, run_call, &call);
    return call.is_good;
}

/* ---- Faults ---- */

ProxyClient *shop_redis_client(const ShopRedis *redis, int instance)
{
    return redis->taps[instance].client;
}

/* Gives the number that the command returns. */
static int64_t ask_in(ShopRedis *redis, int db, const Command *command)
{
    const Reply *reply = shop_redis_ask(
        redis,
        TRANSACTION(COMMAND("SELECT", integer_text(db).text), command, COMMAND("SELECT", "0")),
        &redis->trouble);
    int64_t number = reply && reply->length == 3 ? reply_number(&reply->items[1]) : 0;
    if (redis->watcher.ran)
        catch_up(redis, "flashlock:0");
    return number;
}

/* To the reader of traffic, a DEL of several keys is no release. */
void shop_redis_remove(ShopRedis *redis, int db, const char *key)
{
    ask_in(redis, db, COMMAND("DEL", key, key));
}

Micros shop_redis_time_left(ShopRedis *redis, int db, const char *key)
{
    int64_t left = ask_in(redis, db, COMMAND("PTTL", key));
    return left == -1 ? FOREVER : MIN(left, FOREVER / MILLISECOND) * MILLISECOND;
}

void shop_redis_drop_clients(ShopRedis *redis)
{
    shop_redis_ask(redis,
                   TRANSACTION(COMMAND("CLIENT", "KILL", "TYPE", "normal"),
                               COMMAND("CLIENT", "KILL", "TYPE", "pubsub"),
                               COMMAND("SCRIPT", "FLUSH")),
                   &redis->trouble);
    open_monitor(redis);
}

/* ---- Starting and ending ---- */

static ShopRedis *shop_redis_new(void)
{
    ShopRedis *redis = g_new0(ShopRedis, 1);
    redis->stop.descriptor = -1;
    redis->peer.liveness.stop = &redis->stop;
    redis->control = redis->monitor =
        (Connection){.link.peer = &redis->peer, .scripts = &redis->scripts};
    redis->words = g_array_new(FALSE, FALSE, sizeof(Bytes));
    return redis;
}

void shop_redis_free(ShopRedis *redis)
{
    g_clear_pointer(&redis->proxy, proxy_free);
    connection_clear(&redis->control);
    connection_clear(&redis->monitor);
    g_clear_pointer(&redis->server, private_redis_free);
    g_clear_pointer(&redis->peer.trust, tls_trust_free);
    peer_clear(&redis->peer);
    g_array_unref(redis->words);
    g_clear_error(&redis->trouble);
    g_free(redis);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShopRedis, shop_redis_free)

/* It goes by a command, and so on no command line. */
static bool set_password(ShopRedis *redis, GError **error)
{
    Label password;
    if (!secret_make(&password, error) ||
        !shop_redis_ask(redis, COMMAND("CONFIG", "SET", "requirepass", password.text), error))
        return false;
    redis->peer.url.password = g_strdup(password.text);
    return true;
}

ShopRedis *shop_redis_start(const ShopFile *file, RedisAccess *access, GError **error)
{
    g_autoptr(ShopRedis) redis = shop_redis_new();
    redis->server = private_redis_new(MOST_CLIENTS, false, error);
    if (!redis->server || !private_redis_await(redis->server, error))
        return NULL;
    const char *path = private_redis_socket(redis->server);
    redis->peer.url.socket_path = g_strdup(path);
    if (!peer_resolve(&redis->peer, error) || !set_password(redis, error) ||
        !(redis->proxy = proxy_new(error)))
        return NULL;
    secrets_add(file->secrets, redis->peer.url.password, "PASSWORD");
    for (int i = 0; i <= file->instances; i++) {
        InstanceTap *tap = &redis->taps[i];
        *tap = (InstanceTap){redis, proxy_add_client(redis->proxy), i};
        access[i].password = redis->peer.url.password;
        access[i].port =
            proxy_listen_on_loopback(tap->client, path, (ProxyWatcher){on_sent, tap}, error);
        if (!access[i].port)
            return NULL;
    }
    return g_steal_pointer(&redis);
}

ShopRedis *shop_redis_join(const ShopFile *file, const char *url, const char *ca_file,
                           bool may_be_remote, GError **error)
{
    g_autoptr(ShopRedis) redis = shop_redis_new();
    RedisUrl *server = &redis->peer.url;
    bool is_good = redis_url_parse(url, server, error);
    if (is_good && !may_be_remote && !server->socket_path && !host_is_loopback(server->host))
        is_good = bad_input(error, "the server is not on this machine. " IF_REMOTE);
    if (!is_good || (server->tls && !(redis->peer.trust = tls_trust_new(ca_file, error))) ||
        !peer_resolve(&redis->peer, error)) {
        g_prefix_error(error, "--redis: ");
        return NULL;
    }
    if (server->password)
        secrets_add(file->secrets, server->password, "PASSWORD");
    return g_steal_pointer(&redis);
}
