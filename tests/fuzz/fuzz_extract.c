/* Live traffic of two nodes, into the extract of `audit --save`. All of that must read back. */
#include "support.h"

#include "traffic/extract.h"
#include "world/real/redis/monitor_nodes.h"

#include <glib/gstdio.h>
#include <string.h>

static void take_line(void *capture, char *line)
{
    capture_add_line(capture, line);
}

/* Each node sends half of the bytes. No whole line may be left behind. */
static void send_halves(const char *data, size_t size, Capture *capture)
{
    size_t half = size / 2;
    Watched halves[] = {{.text = g_string_new_len(data, (gssize)half)},
                        {.text = g_string_new_len(data + half, (gssize)(size - half))}};
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++)
        g_ptr_array_add(nodes, &halves[i]);
    monitor_deliver(nodes, FOREVER, take_line, capture);
    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++) {
        GString *rest = g_string_erase(halves[i].text, 0, (gssize)halves[i].taken);
        g_assert(!memchr(rest->str, '\n', rest->len));
        g_string_free(rest, TRUE);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const stocks[] = {"stock*", NULL};
    const TrafficOptions options = {.stock_keys = stocks};
    Capture live, saved;
    capture_init(&live, &options);
    capture_init(&saved, &options);
    Extract *extract = extract_new(live.traffic, stocks, NULL);
    live.watch = extract_add;
    live.context = extract;

    send_halves((const char *)data, size, &live);
    extract_end(extract);
    traffic_finish(live.traffic);
    bool is_saved = extract_save(extract, "extract.txt", &saved, NULL);
    g_assert(is_saved && (!saved.unreadable || !live.first));
    traffic_finish(saved.traffic);

    g_unlink("extract.txt");
    extract_free(extract);
    capture_clear(&live);
    capture_clear(&saved);
    return 0;
}
