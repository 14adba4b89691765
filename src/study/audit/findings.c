#include "study/audit/findings.h"

#include "history/from_traffic.h"

#include <string.h>

typedef struct {
    Story *story;
    const GArray *holds;
    Micros epoch;
    int found[FINDING_KIND_COUNT];
} Finder;

static const TrafficHold *hold_at(const Finder *finder, int32_t number)
{
    return number ? &g_array_index(finder->holds, TrafficHold, number - 1) : NULL;
}

static void add_line(Finding *finding, int32_t line)
{
    guint at = 0;
    while (at < finding->line_count && finding->lines[at] < line)
        at++;
    if (!line || finding->line_count == MOST_FINDING_LINES ||
        (at < finding->line_count && finding->lines[at] == line))
        return;
    memmove(finding->lines + at + 1, finding->lines + at,
            (finding->line_count++ - at) * sizeof line);
    finding->lines[at] = line;
}

static void add_client(Finding *finding, const TrafficClient *client)
{
    if (!finding->clients)
        finding->clients = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *address = text_printable(client->address.text);
    if (!g_ptr_array_find_with_equal_func(finding->clients, address, g_str_equal, NULL))
        g_ptr_array_add(finding->clients, g_steal_pointer(&address));
}

static void point_at_holds(const Finder *finder, Finding *finding)
{
    const TrafficHold *hold = hold_at(finder, finding->holds[0]);
    const TrafficHold *other = hold_at(finder, finding->holds[1]);
    if (!hold)
        return;
    finding->key = story_key_name(hold);
    add_client(finding, &hold->client);
    if (other)
        add_client(finding, &other->client);
    if (other && finding->kind == FINDING_OVERLAP) {
        add_line(finding, hold->update.read.line);
        add_line(finding, other->update.read.line);
        add_line(finding, hold->update.written.line);
        return;
    }
    if (hold->other_sender && hold->ended.line) {
        g_autofree char *text = finding->text;
        finding->text = g_strdup_printf("%s; or line %d came from the hold granted at line %d",
                                        text, hold->ended.line, hold->other_sender);
    }
    add_line(finding, hold->granted.line);
    add_line(finding, other ? other->granted.line : 0);
    add_line(finding, hold->has_expired ? 0 : hold->lost.line);
    add_line(finding, hold->end == END_OPEN ? hold->last_refusal.line : hold->ended.line);
}

/* The hold's first step of that kind, or else the first step from that time on. */
static int32_t step_of(const Story *story, int32_t hold, StepKind kind, Micros at)
{
    int32_t later = -1;
    for (guint i = 0; i < story->steps->len; i++) {
        const Step *step = &g_array_index(story->steps, Step, i);
        if (hold && step->hold == hold && step->kind == kind)
            return (int32_t)i;
        later = later < 0 && step->at >= at ? (int32_t)i : later;
    }
    return later < 0 ? (int32_t)story->steps->len - 1 : later;
}

static void find_in_hold(Finder *finder, FindingKind kind, int32_t number, StepKind step, Micros at,
                         char *text)
{
    if (finder->found[kind]++ >= FINDINGS_KEPT_OF_A_KIND) {
        g_free(text);
        return;
    }
    at = MAX(at - finder->epoch, 0);
    Finding finding = {.kind = kind, .at = at, .holds = {number}, .text = text};
    finding.step = step_of(finder->story, number, step, at);
    point_at_holds(finder, &finding);
    g_array_append_val(finder->story->findings, finding);
}

/* The checker judges a hold by its release, and these had none. */
static void find_in_unreleased(Finder *finder, int32_t number, bool is_told_as_stuck)
{
    const TrafficHold *hold = hold_at(finder, number);
    Label held = duration_words(MAX(hold->ended.at, hold->lost.at) - hold->granted.at);
    if (hold->end == END_OPEN && !is_told_as_stuck)
        find_in_hold(
            finder, FINDING_STUCK, number, STEP_LEAVE, hold->granted.at,
            g_strdup_printf("hold %d never released its lock, which has no expiry", number));
    else if (hold->end == END_UNRELEASED)
        find_in_hold(finder, FINDING_UNRELEASED, number, STEP_LEAVE, hold->lost.at,
                     g_strdup_printf("hold %d's lock %s %s after its grant, and the capture shows "
                                     "no release",
                                     number, hold->has_expired ? "expired" : "was taken from it",
                                     held.text));
    else if (hold->end != END_OPEN)
        find_in_hold(finder, hold->has_expired ? FINDING_OVERRUN : FINDING_LOCK_LOST, number,
                     STEP_EXPIRY, hold->lost.at,
                     g_strdup_printf("hold %d tried to renew %s after its grant, and found its "
                                     "lock gone",
                                     number, held.text));
}

static void find_in_holds(Finder *finder)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    bool has_stuck = false;
    for (int32_t number = 1; number <= (int32_t)finder->holds->len; number++) {
        const TrafficHold *hold = hold_at(finder, number);
        if (hold->never_released)
            find_in_unreleased(finder, number, !has_stuck);
        has_stuck |= hold->end == END_OPEN;
        if (!hold->lease && g_hash_table_add(told, hold->family))
            find_in_hold(finder, FINDING_NO_EXPIRY, number, STEP_GRANT, hold->granted.at,
                         g_strdup_printf("hold %d took its lock with no expiry, so one crash "
                                         "would leave it locked for ever",
                                         number));
    }
}

static void say_update(GString *text, int32_t number, const StockUpdate *update)
{
    g_autofree char *address = text_printable(update->client.address.text);
    g_string_append(text, number ? label_printf("hold %d", number).text : "the client at ");
    g_string_append(text, number ? "" : address);
    if (update->read.line)
        g_string_append_printf(text, " read %s at line %d, and",
                               update->figure_read == UNKNOWN_FIGURE
                                   ? "the stock"
                                   : count_text(update->figure_read).text,
                               update->read.line);
    if (update->figure_written == UNKNOWN_FIGURE)
        g_string_append(text, " changed it");
    else
        g_string_append_printf(text, " %s %s", update->is_blind ? "wrote" : "took it to",
                               count_text(update->figure_written).text);
    g_string_append_printf(text, " at line %d", update->written.line);
}

static void find_in_stock(Finder *finder, const StockTrouble *trouble)
{
    const StockUpdate *write = &trouble->write, *overwritten = &trouble->overwritten;
    int32_t writer = story_number(finder->holds, write->hold);
    int32_t loser = story_number(finder->holds, overwritten->hold);
    Finding finding = {
        .kind = overwritten->written.line ? FINDING_LOST_UPDATE : FINDING_BELOW_ZERO,
        .at = MAX(write->written.at - finder->epoch, 0),
        .holds = {loser ? loser : writer, loser ? writer : 0},
        .key = g_intern_string(trouble->key),
    };
    GString *text = g_string_new(NULL);
    if (overwritten->written.line) {
        say_update(text, loser, overwritten);
        g_string_append(text, "; ");
        add_line(&finding, overwritten->written.line);
        add_client(&finding, &overwritten->client);
    }
    say_update(text, writer, write);
    g_string_append(text, overwritten->written.line ? ", so the earlier write was lost" : "");
    add_line(&finding, write->written.line);
    add_client(&finding, &write->client);
    finding.text = g_string_free(text, FALSE);
    finding.step = step_of(finder->story, writer, STEP_FINISH, finding.at);
    g_array_append_val(finder->story->findings, finding);
}

static void count_omitted(Story *story, const Collector *collector, const int64_t *totals)
{
    int64_t all = totals[AUDIT_OVERRUNS] + totals[AUDIT_LOST_LOCKS] + totals[AUDIT_UNRELEASED] +
                  totals[AUDIT_FOREIGN_RELEASES] + collector->lost_updates + collector->below_zero;
    list_each(const Finding, finding, story->findings) {
        FindingKind kind = finding->kind;
        all -= kind != FINDING_OVERLAP && kind != FINDING_NO_EXPIRY;
    }
    story->findings_omitted = MAX(all, 0);
    story->holds_omitted = totals[AUDIT_HOLDS] - story->holds->len;
}

void complete_findings(Story *story, const Collector *collector, const Audit *audit)
{
    Finder finder = {.story = story, .holds = collector->holds, .epoch = audit->epoch};
    for (guint i = story->findings->len; i-- > 0;) {
        Finding *finding = &g_array_index(story->findings, Finding, i);
        point_at_holds(&finder, finding);
        /* Traffic does not show when a holder went away, and so not how long others stalled. */
        if (finding->kind == FINDING_STALL)
            g_array_remove_index(story->findings, i);
    }
    find_in_holds(&finder);
    list_each(StockTrouble, trouble, collector->stock_troubles)
        find_in_stock(&finder, trouble);
    story_sort_findings(story);
    count_omitted(story, collector, audit->figures.totals);
}
