/* A job while it runs: a line for each order and release of a small real sale, or a progress bar.
 */
#include "render/text/sections.h"

enum { MOST_ORDERS_TOLD = 100, MOST_LINES = 300, BAR_WIDTH = 30 };

/* A job that is over sooner needs no bar. */
#define BAR_DELAY (300 * MILLISECOND)

struct Live {
    FILE *stream;
    Writer out; /* what is not yet written */
    char *product;
    const char *unit; /* of progress */
    Micros started;
    bool tells_each_hold, shows_bar, traces;
    int lines;
};

Live *live_new(FILE *stream)
{
    Live *live = g_new0(Live, 1);
    live->stream = stream;
    live->out = (Writer){g_string_new(NULL), style_of(stream), false, CUT_NOTHING};
    live->unit = "step";
    live->started = g_get_monotonic_time();
    return live;
}

static void flush(Live *live)
{
    fputs(live->out.text->str, live->stream);
    fflush(live->stream);
    g_string_truncate(live->out.text, 0);
}

void live_free(Live *live)
{
    if (!live)
        return;
    g_string_append(live->out.text, live->shows_bar ? "\r\033[K" : "");
    g_string_append(live->out.text, live->lines > 0 ? "\n" : "");
    flush(live);
    g_string_free(live->out.text, TRUE);
    g_free(live->product);
    g_free(live);
}

static void started(void *context, const cJSON *scenario, Engine engine, int64_t sales)
{
    Live *live = context;
    live->started = g_get_monotonic_time();
    live->unit = "sale";
    if (!scenario || sales != 1)
        return;
    int64_t stock = key_number(scenario, "stock"), buyers = key_number(scenario, "buyers");
    int64_t products = key_number(scenario, "products");
    int64_t orders = MIN(stock * products, buyers * key_number(scenario, "purchases"));
    live->unit = "order";
    live->tells_each_hold = live->traces || (engine == ENGINE_REAL && orders <= MOST_ORDERS_TOLD);
    if (!live->tells_each_hold)
        return;
    g_free(live->product);
    live->product = display_clip(key_string(scenario, "product"), 20);
    if (products > 1)
        write_paragraph(&live->out, TINT_BOLD, "Selling %s products, %s of each, to %s",
                        count_text(products).text, count_text(stock).text,
                        counted(buyers, "buyer").text);
    else
        write_paragraph(&live->out, TINT_BOLD, "Selling %s x %s to %s", count_text(stock).text,
                        live->product, counted(buyers, "buyer").text);
    live->lines++;
    flush(live);
}

static void begin_line(Live *live, Micros at, const char *who)
{
    double seconds = (double)at / SECOND;
    write_put(&live->out, TINT_FAINT,
              (live->traces ? label_printf("%9.4f s  %-10s ", seconds, who)
                            : label_printf("%8.3f s  %-8s ", seconds, who))
                  .text);
}

static void tell(Live *live, Micros at, int32_t hold, Tint tint, const char *what)
{
    if (!live->tells_each_hold)
        return;
    begin_line(live, at, label_printf("hold %d", hold).text);
    write_put(&live->out, live->traces && tint == TINT_PLAIN ? TINT_BOLD : tint, what);
    write_end_line(&live->out);
    /* A sale that oversells has more orders than its stock foretold. */
    if (++live->lines == MOST_LINES && !live->traces) {
        live->tells_each_hold = false;
        write_paragraph(&live->out, TINT_FAINT, "... and more; the report has the rest.");
    }
    flush(live);
}

static bool found_no_stock(const Hold *hold)
{
    return hold->ending == ENDING_SOLD_OUT && hold->stock_read <= 0;
}

static const char *why_no_order(Ending ending)
{
    static const char *const reasons[ENDING_COUNT] = {
        [ENDING_REJECTED] = "its write was rejected",
        [ENDING_WITHHELD] = "it saw that its lock was gone",
        [ENDING_SOLD_OUT] = "the stock had run out",
        [ENDING_REPEAT] = "its request was already done",
        [ENDING_BACKED_OUT] = "it could not get its whole cart",
        [ENDING_DECLINED] = "the script said no",
    };
    return reasons[ending] ? reasons[ending] : "it did not finish";
}

static void updated(void *context, const Hold *hold)
{
    Live *live = context;
    if (!live->tells_each_hold || found_no_stock(hold))
        return;
    g_autoptr(GString) what = g_string_new(NULL);
    g_string_printf(what, "buyer %d ", hold->buyer);
    const char *product = hold->key ? hold->key : live->product;
    Label work = duration_words(MAX(hold->work, 0));
    if (hold->ending == ENDING_RESTOCKED)
        g_string_append_printf(what, "did not pay, so its order was put back");
    else if (hold->item == NO_FIGURE)
        g_string_append_printf(what, "got no order: %s", why_no_order(hold->ending));
    else if (hold->item < 1)
        g_string_append_printf(what, "ordered one more %s than there was, after %s of work",
                               product, work.text);
    else if (hold->key || hold->units > 1)
        g_string_append_printf(what, "ordered %d x %s after %s of work", hold->units, product,
                               work.text);
    else
        g_string_append_printf(what, "ordered %s #%d after %s of work", product, hold->item,
                               work.text);
    tell(live, hold->finished, hold->n, TINT_PLAIN, what->str);
}

static void released(void *context, const Hold *hold)
{
    static const char *const outcomes[] = {
        [RELEASE_OK] = "released the lock",
        [RELEASE_LOST] = "RELEASE FAILED: the lock was no longer its own",
        [RELEASE_FOREIGN] = "RELEASE FAILED: it deleted another buyer's lock",
        [RELEASE_ERROR] = "RELEASE FAILED: the server did not answer",
    };
    bool is_ok = hold->release == RELEASE_OK;
    if (outcomes[hold->release] && !(is_ok && found_no_stock(hold)))
        tell(context, hold->released, hold->n, is_ok ? TINT_FAINT : TINT_WARNING,
             outcomes[hold->release]);
}

static void injected(void *context, const Injection *injection)
{
    g_autofree char *what = g_strdup_printf("FAULT: %s, at %s", injection_words(injection).text,
                                            failpoint_names[injection->failpoint]);
    tell(context, injection->at, injection->hold, TINT_BAD, what);
}

static void traced(void *context, const TraceLine *line)
{
    Live *live = context;
    Writer *out = &live->out;
    if (line->lines_dropped) {
        write_paragraph(out, TINT_WARNING, "... %s left out here: the reader fell too far behind.",
                        counted(line->lines_dropped, "line").text);
        flush(live);
        return;
    }
    Label buyer = label_printf("buyer %d", line->buyer);
    begin_line(live, line->at,
               line->buyer           ? buyer.text
               : line->is_supervisor ? "flashlock"
                                     : "worker");
    g_autofree char *text =
        line->futile_polls
            ? g_strdup_printf("... %s", counted(line->futile_polls, "more failed poll").text)
            : g_strdup_printf("%s -> %s", line->request, line->reply ? line->reply : "(waits)");
    g_autofree char *printable = text_printable(text);
    write_put(out, line->futile_polls || line->is_supervisor ? TINT_FAINT : TINT_PLAIN, printable);
    write_end_line(out);
    flush(live);
}

static void progressed(void *context, int64_t done, int64_t total)
{
    Live *live = context;
    Micros spent = g_get_monotonic_time() - live->started;
    if (!live->out.style.is_terminal || live->tells_each_hold || spent < BAR_DELAY || total <= 0)
        return;
    double part = MIN((double)done / (double)total, 1);
    int filled = (int)(part * BAR_WIDTH);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s of %s [", count_text(done).text, counted(total, live->unit).text);
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < filled ? '#' : '.');
    g_string_append_c(line, ']');
    if (part > 0 && part < 1 && spent > SECOND)
        g_string_append_printf(line, " %.0f s left", (double)spent / SECOND * (1 - part) / part);
    /* A line that wrapped could not be redrawn. */
    g_string_append_printf(live->out.text, "\r%.*s\033[K", live->out.style.width - 1, line->str);
    live->shows_bar = true;
    flush(live);
}

Watcher live_watcher(Live *live)
{
    return (Watcher){.context = live,
                     .started = started,
                     .updated = updated,
                     .released = released,
                     .injected = injected,
                     .progressed = progressed};
}

Watcher live_tracer(Live *live)
{
    live->traces = true;
    Watcher watcher = live_watcher(live);
    watcher.traced = traced;
    return watcher;
}
