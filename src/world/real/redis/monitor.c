#include "world/real/redis/monitor.h"

#include "base/input.h"
#include "base/interrupt.h"
#include "traffic/monitor_line.h"
#include "world/real/redis/monitor_nodes.h"

#include <poll.h>
#include <string.h>

enum { CHUNK = 1 << 16, CHUNKS_A_ROUND = 4 };

/* What we have not read waits in the server's memory, so we leave rather than fall behind. */
#define MOST_LAG (500 * MILLISECOND)
/* Reading less often than the server writes costs both sides less. */
#define ROUND (2 * MILLISECOND)

typedef struct {
    WatchedNodes nodes;
    MonitorResult *result;
} Watch;

void monitor_result_clear(MonitorResult *result)
{
    g_free(result->place);
    g_free(result->cut_short);
    g_free(result->note);
}

/* Of a huge value, only the two ends are kept. */
static void trim_text(Watched *node)
{
    GString *text = g_string_erase(node->text, 0, (gssize)node->taken);
    node->taken = 0;
    if (text->len > LONGEST_LINE && !memchr(text->str, '\n', text->len))
        g_string_erase(text, CHUNK, (gssize)(text->len - 2 * (size_t)CHUNK));
}

static void mind_lag(Watch *watch, Watched *node, bool has_more)
{
    const char *text = node->text->str, *end = memrchr(text, '\n', node->text->len);
    const char *before = end ? memrchr(text, '\n', (size_t)(end - text)) : NULL;
    Micros at = 0;
    if (!end || !monitor_line_time(before ? before + 1 : text, &at))
        return;
    Micros delay = g_get_monotonic_time() - at;
    node->latest = at;
    node->least_delay = MIN(node->least_delay, delay);
    if (has_more && delay - node->least_delay > MOST_LAG && !watch->result->cut_short)
        watch->result->cut_short =
            g_strdup_printf("the traffic of Redis at %s came faster than it could be read, so "
                            "flashlock disconnected before the server's memory grew. Run it on an "
                            "idle machine near the server",
                            node->place);
}

/* Reads what has come, without waiting. Returns whether there may be more. */
static bool receive(Watch *watch, Watched *node)
{
    Link *link = &node->connection.link;
    LinkStatus status = LINK_OK;
    size_t total = 0;
    trim_text(node);
    while (status == LINK_OK && total < (size_t)CHUNKS_A_ROUND * CHUNK) {
        size_t before = node->text->len, length = CHUNK;
        g_string_set_size(node->text, before + CHUNK);
        link->wait = (Wait){.due = g_get_monotonic_time(), .ends_when_due = true};
        status = link_read(link, node->text->str + before, &length);
        g_string_truncate(node->text, before + (status == LINK_OK ? length : 0));
        total += node->text->len - before;
    }
    if (status == LINK_BROKEN && !watch->result->cut_short)
        watch->result->cut_short = watched_trouble(node);
    if (total)
        mind_lag(watch, node, status == LINK_OK);
    return status == LINK_OK;
}

/* The time of the node's next whole line; FOREVER if it has none. A script's call has time 0. */
static Micros next_time(const Watched *node)
{
    const char *line = node->text->str + node->taken;
    Micros at = 0;
    if (!memchr(line, '\n', node->text->len - node->taken))
        return FOREVER;
    const char *rest = monitor_line_time(line, &at);
    const char *client = rest && *rest == ' ' ? strchr(rest + 1, ' ') : NULL;
    return !client || g_str_has_prefix(client, " lua]") ? 0 : at;
}

void monitor_deliver(const GPtrArray *nodes, Micros until, void (*take)(void *context, char *line),
                     void *context)
{
    for (;;) {
        Watched *first = NULL;
        Micros earliest = FOREVER;
        for (guint i = 0; i < nodes->len; i++) {
            Micros at = next_time(nodes->pdata[i]);
            first = at < earliest ? nodes->pdata[i] : first;
            earliest = MIN(earliest, at);
        }
        if (!first || earliest > until)
            return;
        char *line = first->text->str + first->taken;
        char *end = memchr(line, '\n', first->text->len - first->taken);
        first->taken += (size_t)(end - line) + 1;
        end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
        take(context, line);
    }
}

static void await_any(const GPtrArray *nodes, Micros span)
{
    g_autofree struct pollfd *waits = g_new(struct pollfd, nodes->len + 1);
    for (guint i = 0; i < nodes->len; i++)
        waits[i] = (struct pollfd){((Watched *)nodes->pdata[i])->connection.link.socket, POLLIN, 0};
    waits[nodes->len] = (struct pollfd){interrupt_descriptor(), POLLIN, 0};
    g_usleep(ROUND);
    poll(waits, nodes->len + 1, (int)(CLAMP(span, 0, SECOND) / MILLISECOND));
}

bool monitor_watch(const MonitorRequest *request, void (*take)(void *context, char *line),
                   void *context, MonitorResult *result, GError **error)
{
    Watch watch = {.result = result};
    bool is_open = watched_nodes_open(&watch.nodes, request, result, error);
    if (is_open && request->began)
        request->began(result->place, request->span);
    const GPtrArray *nodes = watch.nodes.all;
    Micros end = g_get_monotonic_time() + request->span;
    /* A line waits one round, by when every other node's lines up to its time have come. */
    Micros settled = 0;
    for (bool is_last = !is_open; !is_last;) {
        is_last = interrupt_requested() || g_get_monotonic_time() >= end;
        bool has_more = false;
        Micros latest = settled;
        for (guint i = 0; i < nodes->len; i++) {
            has_more |= receive(&watch, nodes->pdata[i]);
            latest = MAX(latest, ((Watched *)nodes->pdata[i])->latest);
        }
        is_last |= result->cut_short != NULL;
        for (guint i = 0; is_last && i < nodes->len; i++)
            connection_close(&((Watched *)nodes->pdata[i])->connection);
        monitor_deliver(nodes, is_last ? FOREVER : settled, take, context);
        settled = latest;
        if (!has_more && !is_last)
            await_any(nodes, end - g_get_monotonic_time());
    }
    watched_nodes_clear(&watch.nodes);
    return is_open;
}
