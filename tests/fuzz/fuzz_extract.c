/* Traffic, through the extract that `audit --save` writes. Every line of that must read back. */
#include "support.h"

#include "traffic/extract.h"

#include <glib/gstdio.h>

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

    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        capture_add_line(&live, *line);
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
