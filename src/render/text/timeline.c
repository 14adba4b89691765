/*
 * The holds against their leases, a line each:
 *
 *     hold item |0      |1s     |2s        work release
 *        1   20 ========!!!!           1,495 ms lost
 *        2   20         ####====!!!    1,336 ms lost    duplicate
 */
#include "render/text/sections.h"

#include <math.h>
#include <string.h>

/* A sale of up to WHOLE_SALE holds is shown whole; of a longer one, the part where it went wrong.
 */
enum { WHOLE_SALE = 20, WINDOW = 12, LEAD_IN = 2, NARROWEST_BAR = 16, WIDEST_BAR = 120 };

static const struct {
    char mark;
    Tint tint;
    const char *meaning;
} marks[] = {
    {'=', TINT_PLAIN, "holding"},
    {'.', TINT_FAINT, "lease to spare"},
    {'!', TINT_WARNING, "past its lease"},
    {'x', TINT_WARNING, "lock taken"},
    {'#', TINT_BAD, "overlap"},
    {'-', TINT_WARNING, "left locked"},
    {'*', TINT_BAD, "fault"},
};

typedef struct {
    const Story *story;
    const Hold *holds[WHOLE_SALE];
    int count;
    int64_t folded; /* holds that found no stock, and to which nothing happened */
    Micros from, to;
    int number_width, item_width, work_width, bar_width;
    bool has_mark[G_N_ELEMENTS(marks)];
} Timeline;

static const Hold *hold_at(const Story *story, guint index)
{
    return &g_array_index(story->holds, Hold, index);
}

static const Injection *strike_at(const Story *story, guint index)
{
    return &g_array_index(story->injections, Injection, index);
}

static bool went_wrong(const Hold *hold)
{
    return hold->overlapped || hold->oversold || hold->duplicate_of || hold->lost != NEVER ||
           (hold->release != RELEASE_OK && hold->release != RELEASE_NONE) ||
           hold->ending == ENDING_CRASHED || hold->ending == ENDING_UNHEARD;
}

static void choose_holds(Timeline *timeline)
{
    const Story *story = timeline->story;
    g_autoptr(GHashTable) struck = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < story->injections->len; i++)
        g_hash_table_add(struck, GINT_TO_POINTER(strike_at(story, i)->hold));

    g_autoptr(GPtrArray) holds = g_ptr_array_new();
    int first_wrong = -1, first_struck = -1;
    for (guint i = 0; i < story->holds->len; i++) {
        const Hold *hold = hold_at(story, i);
        bool is_struck = g_hash_table_contains(struck, GINT_TO_POINTER(hold->n));
        if (first_wrong < 0 && went_wrong(hold))
            first_wrong = (int)holds->len;
        if (first_struck < 0 && is_struck)
            first_struck = (int)holds->len;
        if (hold->ending == ENDING_SOLD_OUT && hold->stock_read <= 0 && !is_struck &&
            !went_wrong(hold))
            timeline->folded++;
        else
            g_ptr_array_add(holds, (void *)hold);
    }
    int all = (int)holds->len, trouble = first_wrong >= 0 ? first_wrong : first_struck;
    timeline->count = all <= WHOLE_SALE ? all : WINDOW;
    int first = CLAMP(trouble - LEAD_IN, 0, all - timeline->count);
    /* Past the holds that are all kept, the one before the trouble may be from long before. */
    if (trouble >= HOLDS_KEPT) {
        first = trouble;
        timeline->count = MIN(timeline->count, all - first);
    }
    for (int i = 0; i < timeline->count; i++)
        timeline->holds[i] = holds->pdata[first + i];
}

/* When its buyer stopped acting as the lock's holder. */
static Micros end_of(const Story *story, const Hold *hold)
{
    Micros end = MAX(hold->acquired, MAX(hold->finished, hold->released));
    for (guint i = 0; i < story->injections->len; i++)
        if (strike_at(story, i)->hold == hold->n)
            end = MAX(end, strike_at(story, i)->at);
    return hold->ending == ENDING_UNFINISHED ? MAX(end, story->outcome.values[TOTAL_DURATION])
                                             : end;
}

/* Until when a lock that was never released kept the others out; NEVER if it did not. */
static Micros locked_until(const Story *story, const Hold *hold)
{
    if (hold->ending == ENDING_UNFINISHED ||
        (hold->release != RELEASE_NONE && hold->release != RELEASE_ERROR))
        return NEVER;
    Micros until = hold->lost != NEVER ? hold->lost : hold->lease_end;
    if (hold == hold_at(story, story->holds->len - 1))
        return story->outcome.verdict == VERDICT_STUCK ? story->outcome.values[TOTAL_DURATION]
                                                       : until;
    return MIN(until, hold[1].acquired);
}

/* When it lost the lock; a release that succeeded proves that it never did. */
static Micros lapse_of(const Story *story, const Hold *hold)
{
    if (hold->lost != NEVER)
        return hold->lost;
    if (hold->overran && hold->lease_end == NEVER && hold != hold_at(story, story->holds->len - 1))
        return hold[1].acquired;
    return hold->release != RELEASE_OK && hold->lease_end != NEVER ? hold->lease_end : FOREVER;
}

/* Until when some earlier hold was still at work. */
static Micros overlapped_until(const Story *story, const Hold *hold)
{
    Micros until = hold->acquired;
    for (const Hold *earlier = hold_at(story, 0); earlier < hold; earlier++)
        until = MAX(until, earlier->finished);
    return until;
}

static int column_of(const Timeline *timeline, Micros at)
{
    double part = (double)(at - timeline->from) / (double)MAX(timeline->to - timeline->from, 1);
    return (int)lround(CLAMP(part, 0, 1) * timeline->bar_width);
}

/* However short the stretch, it gets a column. Returns the one after its last. */
static int paint(const Timeline *timeline, char *bar, int first, Micros until, char mark)
{
    first = MIN(first, timeline->bar_width - 1);
    int end = MAX(column_of(timeline, until), first + 1);
    memset(bar + first, mark, end - first);
    return end;
}

static void paint_hold(const Timeline *timeline, const Hold *hold, char *bar)
{
    const Story *story = timeline->story;
    Micros end = end_of(story, hold), lapse = lapse_of(story, hold),
           locked = locked_until(story, hold);
    int first = MIN(column_of(timeline, hold->acquired), timeline->bar_width - 2);
    if (hold->release == RELEASE_OK && hold->lease_end > end)
        paint(timeline, bar, first, hold->lease_end, '.');
    int after = paint(timeline, bar, first, end, '=');
    if (locked > end)
        paint(timeline, bar, after, locked, '-');
    if (hold->overlapped)
        paint(timeline, bar, first, MIN(end, overlapped_until(story, hold)), '#');
    if (lapse < end || hold->overran) {
        int column = MIN(column_of(timeline, MIN(lapse, end)), after - 1);
        paint(timeline, bar, MAX(column, first + 1), end, hold->lost != NEVER ? 'x' : '!');
    }
    for (guint i = 0; i < story->injections->len; i++)
        if (strike_at(story, i)->hold == hold->n)
            paint(timeline, bar, column_of(timeline, strike_at(story, i)->at), NEVER, '*');
}

static void draw_bar(Timeline *timeline, Writer *out, const Hold *hold)
{
    g_autofree char *bar = g_strnfill(timeline->bar_width, ' ');
    paint_hold(timeline, hold, bar);
    for (const char *at = bar; *at;) {
        g_autofree char *stretch = g_strndup(at, strspn(at, (char[]){*at, '\0'}));
        Tint tint = TINT_PLAIN;
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            if (marks[i].mark == *at) {
                tint = marks[i].tint;
                timeline->has_mark[i] = true;
            }
        }
        write_put(out, tint, stretch);
        at += strlen(stretch);
    }
}

static char *remarks_on(const Story *story, const Hold *hold)
{
    static const char *const endings[] = {
        [ENDING_UNFINISHED] = "unfinished", [ENDING_SOLD_OUT] = "no stock",
        [ENDING_REJECTED] = "rejected",     [ENDING_WITHHELD] = "withheld",
        [ENDING_CANCELLED] = "cancelled",   [ENDING_ROLLED_BACK] = "rolled back",
    };
    g_autoptr(GString) remarks = g_string_new(NULL);
    for (guint i = 0; i < story->injections->len; i++)
        if (strike_at(story, i)->hold == hold->n)
            g_string_append_printf(remarks, " %s", injection_words(strike_at(story, i)).text);
    if (endings[hold->ending])
        g_string_append_printf(remarks, " %s", endings[hold->ending]);
    g_string_append(remarks, hold->duplicate_of ? " duplicate" : "");
    g_string_append(remarks, hold->oversold ? " oversold" : "");
    return display_clip(remarks->str, 36);
}

static Label item_words(const Hold *hold)
{
    return hold->item == NO_FIGURE ? label_printf("-") : integer_text(hold->item);
}

static Label work_words(const Hold *hold)
{
    return hold->work == NEVER ? label_printf("-") : duration_words(hold->work);
}

static void widen(int *width, const char *text)
{
    *width = MAX(*width, (int)strlen(text));
}

static void lay_out(Timeline *timeline, int write_width)
{
    const Story *story = timeline->story;
    int remarks_width = 0;
    timeline->number_width = timeline->item_width = timeline->work_width = (int)strlen("hold");
    timeline->from = FOREVER;
    for (int i = 0; i < timeline->count; i++) {
        const Hold *hold = timeline->holds[i];
        g_autofree char *remarks = remarks_on(story, hold);
        widen(&remarks_width, remarks);
        widen(&timeline->number_width, integer_text(hold->n).text);
        widen(&timeline->item_width, item_words(hold).text);
        widen(&timeline->work_width, work_words(hold).text);
        timeline->from = MIN(timeline->from, hold->acquired);
        timeline->to = MAX(timeline->to, MAX(end_of(story, hold), locked_until(story, hold)));
    }
    if (timeline->from < timeline->to / 20)
        timeline->from = 0;
    int beside = timeline->number_width + timeline->item_width + timeline->work_width +
                 (int)strlen("    release") + remarks_width;
    timeline->bar_width = CLAMP(write_width - beside, NARROWEST_BAR, WIDEST_BAR);
}

/* The shortest of 1, 2, 5, 10, 20 ... microseconds that leaves room for the labels. */
static Micros tick_step(const Timeline *timeline)
{
    enum { LABEL_ROOM = 8 };
    Micros least = (timeline->to - timeline->from) / timeline->bar_width * LABEL_ROOM, step = 1;
    for (int i = 0; step < least; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static void draw_axis(const Timeline *timeline, Writer *out)
{
    g_autoptr(GString) axis = g_string_new(NULL);
    Micros step = tick_step(timeline);
    for (Micros at = (timeline->from + step - 1) / step * step; at <= timeline->to; at += step) {
        Label tick = at < SECOND ? label_printf("|%.15gms", duration_in_ms(at))
                                 : label_printf("|%.15gs", (double)at / SECOND);
        int gap = column_of(timeline, at) - (int)axis->len;
        bool fits = column_of(timeline, at) + (int)strlen(tick.text) <= timeline->bar_width;
        if (fits && (gap > 0 || axis->len == 0))
            g_string_append_printf(axis, "%*s%s", gap, "", tick.text);
    }
    g_autofree char *line = g_strdup_printf(
        "%*s %*s %-*s %*s release", timeline->number_width, "hold", timeline->item_width, "item",
        timeline->bar_width, axis->str, timeline->work_width, "work");
    write_put(out, TINT_FAINT, line);
    write_end_line(out);
}

static void draw_hold(Timeline *timeline, Writer *out, const Hold *hold)
{
    g_string_append_printf(out->text, "%*d %*s ", timeline->number_width, hold->n,
                           timeline->item_width, item_words(hold).text);
    draw_bar(timeline, out, hold);
    g_string_append_printf(out->text, " %*s ", timeline->work_width, work_words(hold).text);
    const char *release = release_names[hold->release];
    write_put(out, hold->release <= RELEASE_OK ? TINT_FAINT : TINT_WARNING, release);
    write_pad(out, (int)(strlen("release") - strlen(release)));
    g_autofree char *remarks = remarks_on(timeline->story, hold);
    write_put(out, hold->oversold || hold->duplicate_of ? TINT_BAD : TINT_PLAIN, remarks);
    write_end_line(out);
}

static void draw_legend(const Timeline *timeline, Writer *out)
{
    int indent = timeline->number_width + timeline->item_width + 2, column = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (!timeline->has_mark[i])
            continue;
        Label meaning = label_printf(" %s", marks[i].meaning);
        if (column + 3 + (int)strlen(meaning.text) > out->style.width) {
            write_end_line(out);
            column = 0;
        }
        int gap = column == 0 ? indent : 2;
        write_pad(out, gap);
        write_put(out, marks[i].tint, (char[]){marks[i].mark, '\0'});
        write_put(out, TINT_FAINT, meaning.text);
        column += gap + 1 + (int)strlen(meaning.text);
    }
    write_end_line(out);
}

static void draw_what_is_left_out(const Timeline *timeline, Writer *out)
{
    const Story *story = timeline->story;
    int64_t others = story->holds->len + story->holds_omitted - timeline->count;
    if (others > timeline->folded)
        write_paragraph(out, TINT_FAINT, "These are %d of %s; --html draws more.", timeline->count,
                        counted(others + timeline->count, "hold").text);
    else if (others > 0)
        write_paragraph(out, TINT_FAINT, "Not drawn: %s that found no stock.",
                        counted(others, "hold").text);
}

void draw_timeline(Writer *out, const Story *story)
{
    Timeline timeline = {.story = story};
    choose_holds(&timeline);
    if (timeline.count == 0)
        return;
    lay_out(&timeline, out->style.width);
    write_gap(out);
    write_fence(out);
    draw_axis(&timeline, out);
    for (int i = 0; i < timeline.count; i++)
        draw_hold(&timeline, out, timeline.holds[i]);
    draw_legend(&timeline, out);
    write_fence(out);
    draw_what_is_left_out(&timeline, out);
}
