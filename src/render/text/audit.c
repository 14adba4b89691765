/* The report of `audit`. */
#include "render/text/sections.h"

#include <string.h>

enum { CANDIDATES_SHOWN = 5, NAME_WIDTH = 40 };

static void draw_source(Writer *out, const Report *report)
{
    const Audit *audit = report->audit;
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(audit->epoch / SECOND);
    g_autofree char *clock = start ? g_date_time_format(start, " from %F %TZ") : NULL;
    write_paragraph(out, TINT_FAINT, "%s: %s in %s%s", audit->source,
                    counted(audit->commands, "command").text,
                    duration_words(report->story->outcome.values[TOTAL_DURATION]).text,
                    clock && audit->commands ? clock : "");
}

static Label time_words(Micros time)
{
    return time == NEVER ? label_printf("-") : duration_words(time);
}

static Label margin_words(Micros least_left)
{
    if (least_left == FOREVER)
        return label_printf("-");
    return label_printf("%s %s", duration_words(ABS(least_left)).text,
                        least_left < 0 ? "over" : "left");
}

static const AuditedLock *lock_at(const Audit *audit, guint index)
{
    return &g_array_index(audit->locks, AuditedLock, index);
}

/* The worst come first. */
static guint locks_shown(const Writer *out, const Audit *audit)
{
    return MIN(audit->locks->len, out->cut >= CUT_LISTS ? 3 : 12);
}

static void name_cell(Table *table, const AuditedLock *lock)
{
    g_autofree char *name = display_clip(lock->name, NAME_WIDTH);
    table_cell(table, TINT_BOLD, name);
}

static void draw_counts(Writer *out, const Audit *audit)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "lock", ALIGN_LEFT);
    table_column(table, "keys", ALIGN_RIGHT);
    for (AuditTotal total = 0; total < AUDIT_TOTAL_COUNT; total++)
        table_column(table, audit_total_words[total].title, ALIGN_RIGHT);
    for (guint i = 0; i < locks_shown(out, audit); i++) {
        const AuditedLock *lock = lock_at(audit, i);
        name_cell(table, lock);
        table_cell(table, TINT_PLAIN, count_text(lock->keys).text);
        for (AuditTotal total = 0; total < AUDIT_TOTAL_COUNT; total++) {
            int64_t value = lock->figures.totals[total];
            bool is_shown = audit->figures.totals[total] > 0 || total <= AUDIT_OVERRUNS ||
                            (total == AUDIT_LOST_UPDATES && value >= 0);
            table_cell(table, value ? tone_tint(audit_total_words[total].tone) : TINT_PLAIN,
                       is_shown ? count_text(value).text : "");
        }
    }
    write_gap(out);
    table_draw(table, out);
}

static void draw_times(Writer *out, const Audit *audit)
{
    static const char *const headings[] = {"ttl",      "hold p50",     "hold p99",
                                           "hold max", "worst margin", "wait p99"};
    g_autoptr(Table) table = table_new(1);
    table_column(table, "lock", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], ALIGN_RIGHT);
    for (guint i = 0; i < locks_shown(out, audit); i++) {
        const AuditedLock *lock = lock_at(audit, i);
        const AuditFigures *figures = &lock->figures;
        name_cell(table, lock);
        table_cell(table, TINT_PLAIN,
                   lock->ttl                      ? duration_words(lock->ttl).text
                   : figures->totals[AUDIT_HOLDS] ? "none"
                                                  : "-");
        table_cell(table, TINT_PLAIN, time_words(figures->hold.p50).text);
        table_cell(table, TINT_PLAIN, time_words(figures->hold.p99).text);
        table_cell(table, TINT_PLAIN, time_words(figures->hold.max).text);
        table_cell(table, lock->least_left < 0 ? TINT_WARNING : TINT_PLAIN,
                   margin_words(lock->least_left).text);
        table_cell(table, TINT_PLAIN, time_words(figures->wait.p99).text);
    }
    write_gap(out);
    table_draw(table, out);
    if (audit->locks->len > locks_shown(out, audit))
        draw_count_in_all(out, audit->locks->len, "lock");
}

/* If the cause has told what happened, this adds only where to find it. */
static void draw_finding(Writer *out, const Finding *finding, const char *cause)
{
    g_autoptr(GString) where = g_string_new(NULL);
    for (guint i = 0; i < finding->line_count; i++)
        g_string_append_printf(where, "%s%d",
                               i                         ? ", "
                               : finding->line_count > 1 ? " Lines "
                                                         : " Line ",
                               finding->lines[i]);
    for (guint i = 0; finding->clients && i < finding->clients->len; i++)
        g_string_append_printf(where, "%s%s", i ? " and " : "; ",
                               (char *)finding->clients->pdata[i]);
    const Words *words = &finding_words[finding->kind];
    bool is_told = cause && strcasestr(cause, finding->text);
    write_item(out, "-", tone_tint(words->tone), "%s%s%s%s%s.%s%s", words->title,
               finding->key ? " on " : "", finding->key ? finding->key : "", is_told ? "" : ": ",
               is_told ? "" : finding->text, where->str, where->len ? "." : "");
}

/* The first of each kind. */
static void draw_findings(Writer *out, const Story *story)
{
    int told[FINDING_KIND_COUNT] = {0};
    int64_t shown = 0, all = story->findings->len + story->findings_omitted;
    write_gap(out);
    list_each(const Finding, finding, story->findings) {
        if (told[finding->kind]++ || (out->cut >= CUT_LISTS && shown == 3))
            continue;
        draw_finding(out, finding, story->cause);
        shown++;
    }
    if (all > shown)
        draw_count_in_all(out, all, "finding");
}

static void draw_candidates(Writer *out, const GArray *candidates)
{
    if (!candidates->len)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(candidates->len, CANDIDATES_SHOWN); i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        g_string_append_printf(names, "%s%s (%s)", i ? ", " : "", candidate->name,
                               counted(candidate->keys, "key").text);
    }
    write_gap(out);
    write_paragraph(out, TINT_FAINT,
                    "These keys are set with NX, but not released as locks are: %s%s. If any is a "
                    "lock, name it with --lock-key.",
                    names->str, candidates->len > CANDIDATES_SHOWN ? " and more" : "");
}

void draw_audit(Writer *out, const Report *report)
{
    const Story *story = report->story;
    Verdict verdict = story->outcome.verdict;
    draw_verdict(out, verdict, "", audit_verdict_meanings[verdict]);
    if (story->cause)
        write_paragraph(out, TINT_PLAIN, "%s", story->cause);
    (verdict == VERDICT_INCONCLUSIVE ? draw_reason : draw_why_no_answer)(out, report);
    if (report->audit->locks->len) {
        draw_counts(out, report->audit);
        draw_times(out, report->audit);
    }
    draw_findings(out, story);
    draw_candidates(out, report->audit->candidates);
    write_gap(out);
    if (out->cut < CUT_LISTS)
        draw_source(out, report);
    draw_closing(out, report);
}
