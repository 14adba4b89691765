#include "world/real/zookeeper/client.h"

#ifdef HAVE_ZOOKEEPER

#include "world/real/process/folder.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <zookeeper/zookeeper.h>

#define TICK (250 * MILLISECOND)
#define SHORT_TICK (20 * MILLISECOND)
#define HANDSHAKE_TIMEOUT (2 * SECOND)

enum { REFUSALS_OF_EACH_HOST = 4 };

struct ZkSession {
    ZkPeer *peer;
    bool is_interruptible;
    zhandle_t *handle; /* NULL until it is used, and once it has expired */
    int socket;        /* -1 between connections */
    short events;
    Micros connecting_for; /* on this socket */
    int refusals;          /* in a row */
    char *trouble;

    /* The client's callbacks set these. */
    bool is_connected, was_connected, is_answered, watch_fired;
    int code;
    char **children;
    int64_t last_change;
};

bool zk_is_built_in(G_GNUC_UNUSED GError **error)
{
    return true;
}

/* ---- Callbacks ---- */

static void on_event(G_GNUC_UNUSED zhandle_t *handle, int type, int state,
                     G_GNUC_UNUSED const char *path, void *context)
{
    ZkSession *session = context;
    if (type != ZOO_SESSION_EVENT) {
        session->watch_fired = true;
        return;
    }
    session->is_connected = state == ZOO_CONNECTED_STATE;
    session->was_connected |= session->is_connected;
}

static void on_answer(int code, const void *context)
{
    ZkSession *session = (ZkSession *)context;
    session->code = code;
    session->is_answered = true;
}

static void on_name(int code, G_GNUC_UNUSED const char *name, const void *context)
{
    on_answer(code, context);
}

static void on_stat(int code, G_GNUC_UNUSED const struct Stat *stat, const void *context)
{
    on_answer(code, context);
}

static void on_data(int code, G_GNUC_UNUSED const char *data, G_GNUC_UNUSED int length,
                    G_GNUC_UNUSED const struct Stat *stat, const void *context)
{
    on_answer(code, context);
}

static void on_children(int code, const struct String_vector *names, const struct Stat *stat,
                        const void *context)
{
    ZkSession *session = (ZkSession *)context;
    on_answer(code, context);
    if (code != ZOK)
        return;
    session->children = g_new0(char *, names->count + 1);
    for (int i = 0; i < names->count; i++)
        session->children[i] = g_strdup(names->data[i]);
    session->last_change = stat->pzxid;
}

/* ---- Opening and closing ---- */

/* Shutting the socket first keeps the client from sending its goodbye, or awaiting the reply. */
static void close_handle(ZkSession *session, bool says_goodbye)
{
    if (!session->handle)
        return;
    if (session->is_connected && session->socket >= 0)
        shutdown(session->socket, says_goodbye ? SHUT_RD : SHUT_RDWR);
    zookeeper_close(g_steal_pointer(&session->handle));
    session->is_connected = session->was_connected = false;
    session->socket = -1;
}

G_GNUC_PRINTF(2, 3) static ZkStatus give_up(ZkSession *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(session->trouble);
    session->trouble = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    close_handle(session, false);
    return ZK_FAILED;
}

static void silence_log(void)
{
    zoo_set_debug_level((ZooLogLevel)0);
}

static ZkStatus open_handle(ZkSession *session)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_log);
    const ZkPeer *peer = session->peer;
    session->handle = zookeeper_init(peer->hosts, on_event, (int)(peer->timeout / MILLISECOND),
                                     NULL, session, ZOO_NO_LOG_CLIENTENV);
    if (!session->handle)
        return give_up(session, "cannot be found (%s). Check its host names",
                       errno == ENOENT ? "no such host" : g_strerror(errno));
    zoo_set_servers_resolution_delay(session->handle, -1); /* or it looks them up at every pump */
    zoo_add_auth(session->handle, "digest", peer->login, (int)strlen(peer->login), NULL, NULL);
    session->refusals = 0;
    return ZK_OK;
}

ZkSession *zk_session_new(ZkPeer *peer, bool is_interruptible)
{
    ZkSession *session = g_new(ZkSession, 1);
    *session = (ZkSession){.peer = peer, .is_interruptible = is_interruptible, .socket = -1};
    return session;
}

void zk_session_free(ZkSession *session, bool says_goodbye)
{
    close_handle(session, says_goodbye);
    g_strfreev(session->children);
    g_free(session->trouble);
    g_free(session);
}

const char *zk_session_trouble(const ZkSession *session)
{
    return session->trouble;
}

Micros zk_session_timeout(const ZkSession *session)
{
    return zoo_recv_timeout(session->handle) * MILLISECOND;
}

/* ---- The pump ---- */

/* An ensemble that elects a leader also closes connections, so a session that has had one waits. */
static ZkStatus count_refusal(ZkSession *session, int cause)
{
    int hosts = 1;
    for (const char *at = session->peer->hosts; *at; at++)
        hosts += *at == ',';
    if (cause == ETIMEDOUT || ++session->refusals < REFUSALS_OF_EACH_HOST * hosts)
        return ZK_OK;
    if (cause != EHOSTDOWN && cause != ECONNRESET && cause != EPIPE)
        return give_up(session,
                       session->was_connected
                           ? "closed the connection, and takes no other (%s). " SEE_ITS_LOG
                           : "cannot be reached (%s). Check that it is running at that address",
                       g_strerror(cause));
    /* The clean-up waits too: the server may still count the connections of buyers who left. */
    if (session->was_connected ||
        (!session->is_interruptible && session->peer->liveness.last_heard))
        return ZK_OK;
    return give_up(session,
                   "closes new connections: it has too many from this address, or no quorum. Each "
                   "buyer takes one, so raise its maxClientCnxns (60 by default), or use fewer");
}

/* What a call that lets the client work has done to the session. Call it before errno changes. */
static ZkStatus check_session(ZkSession *session, int code)
{
    int cause = errno, state = zoo_state(session->handle);
    if (state == ZOO_EXPIRED_SESSION_STATE) {
        session->socket = -1;
        close_handle(session, false);
        return ZK_EXPIRED;
    }
    if (code == ZOK || code == ZNOTHING)
        return ZK_OK;
    session->socket = -1;
    session->is_connected = false;
    if (state == ZOO_AUTH_FAILED_STATE)
        return give_up(session, "refused the login. It must allow digest authentication");
    return count_refusal(session, cause);
}

/* Lets the client connect or send a heartbeat, and learns how long it can then be left alone. */
static ZkStatus prime(ZkSession *session, Micros *span)
{
    *span = TICK;
    /* The client would give a handshake only 2/3 of the time-out that it is asking for. */
    bool is_shaking_hands = session->socket >= 0 && !session->is_connected;
    if (is_shaking_hands && session->connecting_for < HANDSHAKE_TIMEOUT) {
        session->events = zoo_state(session->handle) == ZOO_CONNECTING_STATE ? POLLOUT : POLLIN;
        return ZK_OK;
    }
    int interest = 0;
    struct timeval left = {0};
    /* It never blocks, but words its time-outs in a buffer that all sessions share. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    int code = zookeeper_interest(session->handle, &session->socket, &interest, &left);
    pthread_mutex_unlock(&one_at_a_time);
    session->connecting_for = 0;
    session->events = interest & ZOOKEEPER_WRITE ? POLLIN | POLLOUT : POLLIN;
    ZkStatus status = check_session(session, code);
    if (session->is_connected)
        *span = CLAMP(left.tv_sec * SECOND + left.tv_usec, MILLISECOND, TICK);
    else if (session->socket < 0)
        *span = code == ZOPERATIONTIMEOUT ? 0 : SHORT_TICK;
    return status;
}

static ZkStatus process(ZkSession *session)
{
    int events = ZOOKEEPER_READ | (session->events & POLLOUT ? ZOOKEEPER_WRITE : 0);
    ZkStatus status = check_session(session, zookeeper_process(session->handle, events));
    if (status == ZK_OK && session->is_connected) {
        session->refusals = 0;
        liveness_mark(&session->peer->liveness);
    }
    return status;
}

/* Silence is counted in waits that this thread saw go by, as in io_timeout.c. */
static ZkStatus judge_silence(ZkSession *session, Micros silence, Micros overdue)
{
    if (silence && liveness_is_past_grace(&session->peer->liveness, silence))
        return ZK_STOPPED;
    if (silence < HUNG_AFTER && overdue < MINUTE)
        return ZK_OK;
    session->peer->liveness.given_up = true;
    return give_up(session,
                   "has hung, has no quorum or is out of reach: no answer in %s s. Check the "
                   "server and the network",
                   integer_text(HUNG_AFTER / SECOND).text);
}

/* Runs the client until one of its callbacks has set `goal`. */
static ZkStatus pump(ZkSession *session, const bool *goal, Micros deadline)
{
    Liveness *liveness = &session->peer->liveness;
    for (Micros silence = 0, overdue = 0; !*goal;) {
        Micros span = 0, heard = liveness->last_heard;
        ZkStatus status = prime(session, &span);
        Micros now = g_get_monotonic_time();
        if (status != ZK_OK || *goal)
            return status;
        if (now >= deadline)
            return ZK_TIMED_OUT;

        Wait wait = {MIN(now + span, deadline), .ends_when_due = true,
                     .is_interruptible = session->is_interruptible};
        WaitEnd end = await_descriptor(session->socket, session->events, &wait, liveness);
        if (end == WAIT_STOPPED)
            return ZK_STOPPED;
        bool is_owed = !session->is_connected || !session->is_answered;
        if (end == WAIT_READY) {
            status = process(session);
        } else if (is_owed) {
            session->connecting_for += span;
            silence = heard == liveness->last_heard ? silence + span : 0;
            overdue += span;
            status = judge_silence(session, silence, overdue);
        }
        if (status != ZK_OK)
            return status;
        if (session->is_connected && session->is_answered)
            silence = overdue = 0;
    }
    return ZK_OK;
}

/* ---- Requests ---- */

static int send_request(ZkSession *session, const ZkRequest *request)
{
    zhandle_t *handle = session->handle;
    const char *path = request->node;
    switch (request->verb) {
    case ZK_CREATE:
    case ZK_CREATE_PARENT:
        return zoo_acreate(handle, path, NULL, -1, &ZOO_CREATOR_ALL_ACL,
                           request->verb == ZK_CREATE ? ZOO_EPHEMERAL_SEQUENTIAL : ZOO_CONTAINER,
                           on_name, session);
    case ZK_CLOSE_TO_OTHERS:
        return zoo_aset_acl(handle, path, -1, &ZOO_CREATOR_ALL_ACL, on_answer, session);
    case ZK_LIST:
        g_clear_pointer(&session->children, g_strfreev);
        return zoo_aget_children2(handle, path, false, on_children, session);
    case ZK_DELETE:
        return zoo_adelete(handle, path, -1, on_answer, session);
    case ZK_WATCH:
        return zoo_aget(handle, path, true, on_data, session);
    default:
        return zoo_aexists(handle, path, false, on_stat, session);
    }
}

static bool connection_dropped(const ZkSession *session)
{
    return session->code == ZCONNECTIONLOSS || session->code == ZOPERATIONTIMEOUT;
}

static ZkStatus exchange(ZkSession *session, const ZkRequest *request)
{
    ZkStatus status = session->handle ? ZK_OK : open_handle(session);
    if (status == ZK_OK)
        status = pump(session, &session->is_connected, FOREVER);
    if (status != ZK_OK)
        return status;
    session->is_answered = session->watch_fired = false;
    int code = send_request(session, request);
    if (code != ZOK)
        on_answer(code, session);
    return pump(session, &session->is_answered, FOREVER);
}

static ZkStatus status_of_answer(ZkSession *session)
{
    switch (session->code) {
    case ZOK:
    case ZNODEEXISTS:
        return ZK_OK;
    case ZNONODE:
        return ZK_NO_NODE;
    case ZSESSIONEXPIRED:
        close_handle(session, false);
        return ZK_EXPIRED;
    case ZNOAUTH:
        return give_up(session,
                       "denies access: the password is wrong, or this user may not create nodes "
                       "there. Write [user:password@]host:port[/a/node/that/is/open]");
    default:
        return give_up(session, "refused a request (%s). " SEE_ITS_LOG, zerror(session->code));
    }
}

ZkStatus zk_session_ask(ZkSession *session, ZkRequest request)
{
    ZkStatus status;
    Micros began = g_get_monotonic_time();
    while ((status = exchange(session, &request)) == ZK_OK && connection_dropped(session)) {
        if (request.verb == ZK_CREATE) /* a second might make a second node */
            return ZK_OK;
        if (g_get_monotonic_time() - began > MINUTE) {
            session->peer->liveness.given_up = true;
            return give_up(session, "keeps dropping the connection. " SEE_ITS_LOG);
        }
    }
    if (status == ZK_OK)
        status = status_of_answer(session);
    if (status == ZK_OK && request.children)
        *request.children = (ZkChildren){session->children, session->last_change};
    if (status == ZK_OK && request.verb == ZK_WATCH)
        return pump(session, &session->watch_fired, request.deadline);
    return status;
}

#else

bool zk_is_built_in(GError **error)
{
    return no_answer(error, "this flashlock was built without ZooKeeper. Install the packages "
                            "libzookeeper-st-dev and zookeeper, and build it again, as scripts/run "
                            "does");
}

/* Without the library, a ZooKeeper sale is refused before it can call these. */

ZkSession *zk_session_new(G_GNUC_UNUSED ZkPeer *peer, G_GNUC_UNUSED bool is_interruptible)
{
    g_assert_not_reached();
}

void zk_session_free(G_GNUC_UNUSED ZkSession *session, G_GNUC_UNUSED bool says_goodbye)
{
}

ZkStatus zk_session_ask(G_GNUC_UNUSED ZkSession *session, G_GNUC_UNUSED ZkRequest request)
{
    g_assert_not_reached();
}

const char *zk_session_trouble(G_GNUC_UNUSED const ZkSession *session)
{
    g_assert_not_reached();
}

Micros zk_session_timeout(G_GNUC_UNUSED const ZkSession *session)
{
    g_assert_not_reached();
}

#endif
