#include "world/real/proxy/relay.h"

#include <errno.h>
#include <event2/event.h>
#include <hiredis.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Not ERR, which phpredis takes for a plain false. */
#define REJECTION "-IOERR flashlock has cut this connection\r\n"

/* Past MOST_QUEUED bytes we stop reading, and the sender waits as it would for TCP's window. */
enum { CHUNK = 16 * 1024, MOST_QUEUED = 1024 * 1024 };

typedef struct Relay Relay;

/* One direction of a connection. */
typedef struct {
    Relay *relay;
    int from, to;
    struct event *readable, *writable;
    GByteArray *queue;
    bool has_ended; /* the sender has hung up */
    bool is_shut;   /* the receiver has been told so */
} Stream;

struct Relay {
    GList link;
    RelayGroup *group;
    int number;
    ProxyWatcher watcher;
    Stream commands, replies;
    redisReader *rejected; /* finds where each rejected command ends; NULL between commands */
    bool is_parked, is_dropped;
};

static bool is_before(Micros moment)
{
    return moment && g_get_monotonic_time() < moment;
}

static bool is_held(const Stream *stream)
{
    const Relay *relay = stream->relay;
    return is_before(relay->group->held_until) || (relay->is_parked && stream == &relay->replies);
}

/* Gives how many bytes are done with. Those for a receiver that has gone are thrown away. */
static size_t deliver(Stream *stream, const void *bytes, size_t length)
{
    Relay *relay = stream->relay;
    ssize_t sent = send(stream->to, bytes, length, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : length;
    if (stream == &relay->commands && relay->watcher.sent &&
        relay->watcher.sent(relay->watcher.context, relay->number))
        relay->is_parked = true;
    return (size_t)sent;
}

static void flush(Stream *stream)
{
    GByteArray *queue = stream->queue;
    bool can_send = !is_held(stream);
    if (can_send && queue->len)
        g_byte_array_remove_range(queue, 0, deliver(stream, queue->data, queue->len));
    if (can_send && queue->len)
        event_add(stream->writable, NULL);
    if (can_send && !queue->len && stream->has_ended && !stream->is_shut) {
        shutdown(stream->to, SHUT_WR);
        stream->is_shut = true;
    }
    if (stream->has_ended || queue->len >= MOST_QUEUED)
        event_del(stream->readable);
    else
        event_add(stream->readable, NULL);
}

static void stream_clear(Stream *stream)
{
    event_free(stream->readable);
    event_free(stream->writable);
    g_byte_array_unref(stream->queue);
}

static void relay_free(Relay *relay)
{
    g_queue_unlink(&relay->group->relays, &relay->link);
    stream_clear(&relay->commands);
    stream_clear(&relay->replies);
    close(relay->commands.from);
    close(relay->replies.from);
    g_clear_pointer(&relay->rejected, redisReaderFree);
    g_free(relay);
}

/* A server that has hung up takes no more commands, so the client's end is not waited for. */
static void relay_flush(Relay *relay)
{
    if (!relay->is_dropped)
        flush(&relay->commands);
    if (!relay->is_dropped)
        flush(&relay->replies);
    if (relay->is_dropped || relay->replies.is_shut)
        relay_free(relay);
}

/* A command is an array of strings, so the reader of replies can read it. It builds nothing. */
static void reject(Relay *relay, const char *bytes, size_t length)
{
    if (!relay->rejected)
        relay->rejected = redisReaderCreateWithFunctions(NULL);
    redisReader *reader = relay->rejected;
    redisReaderFeed(reader, bytes, length);
    void *command = NULL;
    while (redisReaderGetReply(reader, &command) == REDIS_OK && command) {
        g_byte_array_append(relay->replies.queue, (const guint8 *)REJECTION, strlen(REJECTION));
        if (reader->pos == reader->len) {
            g_clear_pointer(&relay->rejected, redisReaderFree);
            return;
        }
    }
    relay->is_dropped |= reader->err != 0;
}

static void on_readable(int socket, G_GNUC_UNUSED short what, void *context)
{
    Stream *stream = context;
    Relay *relay = stream->relay;
    char bytes[CHUNK];
    ssize_t length = recv(socket, bytes, sizeof bytes, 0);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (length <= 0) {
        stream->has_ended = true;
    } else if (stream == &relay->commands &&
               (relay->rejected || is_before(relay->group->rejected_until))) {
        reject(relay, bytes, (size_t)length);
    } else {
        size_t sent =
            stream->queue->len || is_held(stream) ? 0 : deliver(stream, bytes, (size_t)length);
        if (sent == (size_t)length)
            return;
        g_byte_array_append(stream->queue, (const guint8 *)bytes + sent, (guint)(length - sent));
    }
    relay_flush(relay);
}

static void on_writable(G_GNUC_UNUSED int socket, G_GNUC_UNUSED short what, void *context)
{
    relay_flush(((Stream *)context)->relay);
}

static void stream_init(Stream *stream, Relay *relay, int from, int to)
{
    struct event_base *events = relay->group->events;
    *stream = (Stream){
        .relay = relay,
        .from = from,
        .to = to,
        .readable = event_new(events, from, EV_READ | EV_PERSIST, on_readable, stream),
        .writable = event_new(events, to, EV_WRITE, on_writable, stream),
        .queue = g_byte_array_new(),
    };
    event_add(stream->readable, NULL);
}

void relay_start(RelayGroup *group, int client, int server, ProxyWatcher watcher)
{
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){
        .link.data = relay, .group = group, .number = ++group->relays_started, .watcher = watcher};
    stream_init(&relay->commands, relay, client, server);
    stream_init(&relay->replies, relay, server, client);
    g_queue_push_tail_link(&group->relays, &relay->link);
}

void relays_unpark(RelayGroup *group, bool drop)
{
    for (GList *link = group->relays.head; link; link = link->next) {
        Relay *relay = link->data;
        relay->is_dropped |= relay->is_parked && drop;
        relay->is_parked &= drop;
    }
}

void relays_flush(RelayGroup *group)
{
    for (GList *link = group->relays.head, *next; link; link = next) {
        next = link->next;
        relay_flush(link->data);
    }
}

void relays_close(RelayGroup *group)
{
    for (GList *link = group->relays.head, *next; link; link = next) {
        next = link->next;
        relay_free(link->data);
    }
}
