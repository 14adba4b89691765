#include "traffic/capture.h"

#include "traffic/monitor_line.h"

#include <string.h>

/* The nodes of a cluster differ by less than this. More shows captures joined, or a clock set. */
#define LARGEST_STEP_BACK SECOND

/* A file with no command in this many lines is no capture. */
enum { MOST_LINES_BEFORE = 1000000 };

void capture_init(Capture *capture, const TrafficOptions *options)
{
    *capture = (Capture){.traffic = traffic_new(options),
                         .words = g_array_new(FALSE, FALSE, sizeof(Bytes))};
}

void capture_clear(Capture *capture)
{
    traffic_free(capture->traffic);
    g_array_unref(capture->words);
}

static void count_unreadable(Capture *capture, int32_t line)
{
    if (capture->unreadable < UNREADABLE_LINES_SHOWN)
        capture->unreadable_lines[capture->unreadable] = line;
    capture->unreadable++;
}

/* A prompt or a ^C counts only between commands. Anything there may stand for missing ones. */
static void add_other_line(Capture *capture, char *line, bool began_as_command)
{
    line = g_strstrip(line);
    if (!*line)
        return;
    capture->is_broken = capture->first != 0;
    if (began_as_command) {
        count_unreadable(capture, capture->line);
    } else if (capture->first && !g_str_equal(line + (*line == '+'), "OK")) {
        if (capture->stray_count < UNREADABLE_LINES_SHOWN)
            capture->stray_lines[capture->stray_count] = capture->line;
        capture->stray_count++;
    }
}

static void mind_gap(Capture *capture, const TrafficCommand *command)
{
    for (int32_t i = 0; i < capture->stray_count; i++)
        count_unreadable(capture, capture->stray_lines[MIN(i, UNREADABLE_LINES_SHOWN - 1)]);
    if (command->at + capture->shift < capture->last - LARGEST_STEP_BACK) {
        capture->shift = MIN(capture->last - command->at, FOREVER / 8);
        capture->restart_line = capture->restart_line ? capture->restart_line : capture->line;
        capture->is_broken = true;
    }
    if (capture->is_broken)
        traffic_gap(capture->traffic);
    capture->is_broken = false;
    capture->stray_count = 0;
}

void capture_add_line(Capture *capture, char *line)
{
    capture->line += capture->line < INT32_MAX;
    TrafficCommand command = {.line = capture->line};
    if (!monitor_line_parse(line, capture->words, &command) || !command.at) {
        add_other_line(capture, line, strspn(line + (*line == '+'), G_CSET_DIGITS) > 3);
        return;
    }
    mind_gap(capture, &command);
    if (capture->watch)
        capture->watch(capture->context, &command);
    command.clock_shift = capture->shift;
    command.at = MIN(command.at + capture->shift, FOREVER / 4);
    capture->first = capture->first ? capture->first : command.at;
    capture->last = MAX(capture->last, command.at);
    traffic_add(capture->traffic, &command);
}

bool capture_read(Capture *capture, Input *input, GError **error)
{
    GError *trouble = NULL;
    input_forgive_damage(input);
    for (char *line; (capture->first || capture->line < MOST_LINES_BEFORE) &&
                     (line = input_line(input, &trouble));)
        capture_add_line(capture, line);
    if (trouble) {
        g_propagate_error(error, trouble);
        return false;
    }
    traffic_finish(capture->traffic);
    bool is_quiet = capture->line == 1 && g_str_has_prefix(input_head(input)->str, "OK");
    return capture->first || is_quiet ||
           bad_input(error, "it has no line of MONITOR's output, such as 1700000001.000000 "
                            "[0 10.0.0.1:4001] \"GET\" \"key\"; record some with `redis-cli "
                            "MONITOR > capture.txt`, plain or gzipped");
}

static char *unreadable_note(const Capture *capture)
{
    GString *note = g_string_new(NULL);
    g_string_printf(note, "%s could not be read: line%s", counted(capture->unreadable, "line").text,
                    capture->unreadable == 1 ? "" : "s");
    for (int64_t i = 0; i < MIN(capture->unreadable, UNREADABLE_LINES_SHOWN); i++)
        g_string_append_printf(note, "%s %d", i ? "," : "", capture->unreadable_lines[i]);
    g_string_append(note, capture->unreadable > UNREADABLE_LINES_SHOWN ? " and more." : ".");
    return g_string_free(note, FALSE);
}

void capture_note_limits(const Capture *capture, GPtrArray *notes)
{
    const TrafficCounts *counts = traffic_counts(capture->traffic);
    if (capture->unreadable)
        g_ptr_array_add(notes, unreadable_note(capture));
    if (counts->gaps)
        note_add(notes,
                 "Commands may be missing at %s. Holds in "
                 "progress there are uncertain.",
                 counted(counts->gaps, "place").text);
    if (capture->restart_line)
        note_add(notes,
                 "The time goes back at line %d. Later times are moved, so that they continue from "
                 "there.",
                 capture->restart_line);
    if (counts->has_unknown_stock)
        note_add(notes, "MONITOR shows no replies, so a stock that is only counted down may be "
                        "below 0 without a sign of it. Start the record before the stock is SET.");
    if (counts->forgotten_holds)
        note_add(notes,
                 "Only %s keys that may be locks are followed at "
                 "once, so %s were dropped. Name the locks with "
                 "--lock-key.",
                 count_text(MOST_IDLE_KEYS).text, count_text(counts->forgotten_holds).text);
}
