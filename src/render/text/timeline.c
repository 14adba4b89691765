/*
 * The holds against their leases, a line each:
 *
 *     hold item |0      |1s     |2s        work release
 *        1   20 ========!!!!           1,495 ms lost
 *        2   20         ####====!!!    1,336 ms lost    duplicate
 */
#include "render/text/sections.h"
#include "render/text/selection.h"

#include <math.h>
#include <string.h>

enum { NARROWEST_BAR = 16, WIDEST_BAR = 120 };

#define FAULT_MARK '*'
#define RETURN_MARK '^'

typedef struct {
    const Story *story;
    Selection shown;
    Micros from, to;
    int number_width, item_width, work_width, bar_width;
    bool has_span[SPAN_KIND_COUNT], has_fault, has_return;
} Timeline;

/* The end of its line. A lease that it did not need may reach past the drawing. */
static Micros end_of(const Story *story, const Hold *hold)
{
    Micros end = hold->acquired;
    list_each(const Step, step, story->steps)
        if (step->kind == STEP_RETURN && step->hold == hold->n)
            end = step->at;
    list_each(const Span, span, hold->spans)
        if (span->kind != SPAN_LEASE)
            end = MAX(end, span->to);
    return end;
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

/* A short stretch must not hide the start of the line, nor the stretch that it follows. */
static int first_column(const Timeline *timeline, const Hold *hold, const Span *span, int first,
                        int after)
{
    if (span->kind == SPAN_LEFT)
        return after;
    if (span->from <= hold->acquired || span->kind == SPAN_OVERLAP)
        return first;
    int last = MAX(column_of(timeline, span->to) - 1, first);
    return MAX(MIN(column_of(timeline, span->from), last), first + 1);
}

static void paint_hold(const Timeline *timeline, const Hold *hold, char *bar)
{
    const Story *story = timeline->story;
    int first = MIN(column_of(timeline, hold->acquired), timeline->bar_width - 2), after = first;
    /* Lapses are drawn over overlaps, since the lapse is the cause. */
    static const SpanKind layers[] = {SPAN_LEASE,  SPAN_HELD,  SPAN_UNLOCKED, SPAN_OVERLAP,
                                      SPAN_LAPSED, SPAN_TAKEN, SPAN_LEFT};
    for (size_t layer = 0; layer < G_N_ELEMENTS(layers); layer++) {
        list_each(const Span, span, hold->spans) {
            if (span->kind != layers[layer] ||
                (span->kind == SPAN_LEASE && hold->release != RELEASE_OK))
                continue;
            int end = paint(timeline, bar, first_column(timeline, hold, span, first, after),
                            span->to, span_words[span->kind].sign[0]);
            after = span->kind == SPAN_LEASE ? after : MAX(after, end);
        }
    }
    list_each(const Injection, fault, story->injections)
        if (fault->hold == hold->n)
            paint(timeline, bar, column_of(timeline, fault->at), NEVER, FAULT_MARK);
    list_each(const Step, step, story->steps)
        if (step->kind == STEP_RETURN && step->hold == hold->n)
            paint(timeline, bar, column_of(timeline, step->at), NEVER, RETURN_MARK);
}

static Tint span_tint(SpanKind kind)
{
    return kind == SPAN_LEASE ? TINT_FAINT : tone_tint(span_words[kind].tone);
}

static void draw_bar(Timeline *timeline, Writer *out, const Hold *hold)
{
    g_autofree char *bar = g_strnfill(timeline->bar_width, ' ');
    paint_hold(timeline, hold, bar);
    for (const char *at = bar; *at;) {
        g_autofree char *stretch = g_strndup(at, strspn(at, (char[]){*at, '\0'}));
        Tint tint = *at == FAULT_MARK ? TINT_BAD : TINT_PLAIN;
        timeline->has_fault |= *at == FAULT_MARK;
        timeline->has_return |= *at == RETURN_MARK;
        for (SpanKind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
            if (span_words[kind].sign && span_words[kind].sign[0] == *at) {
                tint = span_tint(kind);
                timeline->has_span[kind] = true;
            }
        }
        write_put(out, tint, stretch);
        at += strlen(stretch);
    }
}

static char *remarks_on(const Story *story, const Hold *hold)
{
    static const char *const endings[ENDING_COUNT] = {
        [ENDING_UNFINISHED] = "unfinished", [ENDING_SOLD_OUT] = "no stock",
        [ENDING_REJECTED] = "rejected",     [ENDING_WITHHELD] = "withheld",
        [ENDING_CANCELLED] = "cancelled",   [ENDING_ROLLED_BACK] = "rolled back",
        [ENDING_RETURNED] = "returned",     [ENDING_BACKED_OUT] = "backed out",
        [ENDING_REPEAT] = "already done",   [ENDING_RESTOCKED] = "restock",
        [ENDING_DECLINED] = "declined",
    };
    g_autoptr(GString) remarks = g_string_new(NULL);
    list_each(const Injection, fault, story->injections)
        if (fault->hold == hold->n)
            g_string_append_printf(remarks, " %s", injection_words(fault).text);
    /* Traffic shows a hold's release, but not how its update ended. */
    if (is_deadlocked(story, hold))
        g_string_append_printf(remarks, " buyer %d, deadlock", hold->buyer);
    else if (endings[hold->ending] &&
             (hold->ending != ENDING_UNFINISHED || hold->released == NEVER))
        g_string_append_printf(remarks, " %s", endings[hold->ending]);
    g_string_append(remarks, hold->repeat_of ? " repeat order" : "");
    g_string_append(remarks, hold->duplicate_of ? " duplicate" : "");
    g_string_append(remarks, hold->oversold ? " oversold" : "");
    return display_clip(remarks->str, 36);
}

static Label item_words(const Hold *hold)
{
    return hold->item < 1 ? label_printf("-") : integer_text(hold->item);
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
    for (int i = 0; i < timeline->shown.count; i++) {
        const Hold *hold = timeline->shown.holds[i];
        g_autofree char *remarks = remarks_on(story, hold);
        widen(&remarks_width, remarks);
        widen(&timeline->number_width, integer_text(hold->n).text);
        widen(&timeline->item_width, item_words(hold).text);
        widen(&timeline->work_width, work_words(hold).text);
        timeline->from = MIN(timeline->from, hold->acquired);
        timeline->to = MAX(timeline->to, end_of(story, hold));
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
    write_put(out, hold->oversold || hold->duplicate_of || hold->repeat_of ? TINT_BAD : TINT_PLAIN,
              remarks);
    write_end_line(out);
}

static void draw_holds_of(Timeline *timeline, Writer *out, const char *key)
{
    if (timeline->shown.other_key) {
        write_put(out, TINT_FAINT, key);
        write_end_line(out);
    }
    for (int i = 0; i < timeline->shown.count; i++)
        if (!key || timeline->shown.holds[i]->key == key)
            draw_hold(timeline, out, timeline->shown.holds[i]);
}

static void draw_key(const Timeline *timeline, Writer *out, int *column, Tint tint,
                     const Words *words)
{
    Label title = label_printf(" %s", words->title);
    if (*column + 3 + (int)strlen(title.text) > out->style.width) {
        write_end_line(out);
        *column = 0;
    }
    int gap = *column == 0 ? timeline->number_width + timeline->item_width + 2 : 2;
    write_pad(out, gap);
    write_put(out, tint, words->sign);
    write_put(out, TINT_FAINT, title.text);
    *column += gap + 1 + (int)strlen(title.text);
}

static void draw_legend(const Timeline *timeline, Writer *out)
{
    static const SpanKind order[] = {SPAN_HELD,  SPAN_LEASE,   SPAN_UNLOCKED, SPAN_LAPSED,
                                     SPAN_TAKEN, SPAN_OVERLAP, SPAN_LEFT};
    int column = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (timeline->has_span[order[i]])
            draw_key(timeline, out, &column, span_tint(order[i]), &span_words[order[i]]);
    if (timeline->has_fault)
        draw_key(timeline, out, &column, TINT_BAD,
                 &(Words){.title = "fault", .sign = (char[]){FAULT_MARK, '\0'}});
    if (timeline->has_return)
        draw_key(timeline, out, &column, TINT_PLAIN,
                 &(Words){.title = "return", .sign = (char[]){RETURN_MARK, '\0'}});
    write_end_line(out);
}

static void draw_what_is_left_out(const Timeline *timeline, Writer *out)
{
    const Story *story = timeline->story;
    int64_t others = story->holds->len + story->holds_omitted - timeline->shown.count;
    if (others > timeline->shown.folded)
        write_paragraph(out, TINT_FAINT, "These are %d of %s; --html draws more.",
                        timeline->shown.count,
                        counted(others + timeline->shown.count, "hold").text);
    else if (others > 0 && out->is_markdown)
        write_paragraph(out, TINT_FAINT, "Not drawn: %s that found no stock.",
                        counted(others, "hold").text);
}

void draw_timeline(Writer *out, const Story *story)
{
    Timeline timeline = {story, .shown = select_holds(story, out->is_markdown)};
    if (timeline.shown.count == 0)
        return;
    lay_out(&timeline, out->style.width);
    write_gap(out);
    if (timeline.shown.key && !timeline.shown.other_key)
        write_paragraph(out, TINT_FAINT, "The holds of %s:", timeline.shown.key);
    write_fence(out);
    draw_axis(&timeline, out);
    draw_holds_of(&timeline, out, timeline.shown.key);
    if (timeline.shown.other_key)
        draw_holds_of(&timeline, out, timeline.shown.other_key);
    draw_legend(&timeline, out);
    write_fence(out);
    draw_what_is_left_out(&timeline, out);
}
