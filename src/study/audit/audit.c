#include "study/audit/audit.h"

#include "history/from_traffic.h"
#include "study/audit/findings.h"
#include "study/audit/locks.h"
#include "traffic/capture.h"
#include "traffic/extract.h"

/* One pass over some traffic. */
typedef struct {
    const AuditKeys *keys;
    Collector collector;
    Capture capture;
} Pass;

static void pass_init(Pass *pass, const AuditKeys *keys)
{
    pass->keys = keys;
    collector_init(&pass->collector);
    TrafficOptions options = {.lock_keys = keys->lock_keys,
                              .stock_keys = keys->stock_keys,
                              .listener = collector_listener(&pass->collector)};
    pass->capture = (Capture){.traffic = traffic_new(&options)};
}

static void pass_clear(Pass *pass)
{
    traffic_free(pass->capture.traffic);
    capture_clear(&pass->capture);
    collector_clear(&pass->collector);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

/* Trouble that the traffic hints at, and can neither prove nor rule out; or NULL. */
static char *open_question(Pass *pass)
{
    const GPtrArray *families = traffic_families(pass->capture.traffic);
    for (guint i = 0; i < families->len; i++) {
        const Family *family = families->pdata[i];
        const FamilyTally *tally = collector_tally(&pass->collector, family);
        if (!family_is_lock(family))
            continue;
        if (tally->possible_overruns)
            return g_strdup_printf(
                "a lease on %s ran out, and this traffic cannot show whether its "
                "holder had crashed or was still at work; record for longer",
                family->name);
        if (family->overwritten_holds)
            return g_strdup_printf(
                "a key of %s was overwritten while it was held, so its holder may "
                "have lost it; look for a write to it with no NX",
                family->name);
        if (tally_is_far_longer(tally, tally->longest_jam))
            return g_strdup_printf(
                "a key of %s was asked for over %s and never released, so it may "
                "be stuck since before the capture; check it with `redis-cli TTL`",
                family->name, duration_words(tally->longest_jam).text);
    }
    int32_t line = traffic_counts(pass->capture.traffic)->doubtful_write;
    return line ? g_strdup_printf("line %d sets a stock that had changed since its client read it, "
                                  "so it may be a lost update; check where that figure comes from",
                                  line)
                : NULL;
}

static const char *why_no_answer(const Report *report, const Pass *pass)
{
    enum { FEW_HOLDS = 20 };
    const TrafficCounts *counts = traffic_counts(pass->capture.traffic);
    const int64_t *totals = report->audit->figures.totals;
    if (!report->audit->locks->len)
        return pass->keys->lock_keys
                   ? "no key that --lock-key names is taken as a lock here; check the glob"
                   : "no lock is taken and released in this traffic; record while the locks are in "
                     "use, or name them with --lock-key";
    if (totals[AUDIT_HOLDS] == totals[AUDIT_UNRELEASED])
        return "no whole hold is in this traffic; record for longer";
    if (totals[AUDIT_UNCERTAIN] > MAX(totals[AUDIT_HOLDS], FEW_HOLDS))
        return "this traffic leaves most holds uncertain; record for longer, and with no gaps";
    if (pass->keys->stock_keys && !counts->stock_keys)
        return "no key that --stock-key names is read or written here; check the glob";
    if (counts->has_too_many_stock_keys)
        return "--stock-key names too many keys to follow them all; use a narrower glob";
    return NULL;
}

/* What was found stands, but the lack of a finding needs the whole of the evidence. */
static void set_exit_code(Report *report)
{
    Story *story = report->story;
    bool has_found = story->outcome.verdict > VERDICT_INCONCLUSIVE;
    if (has_found)
        g_clear_pointer(&report->no_answer, g_free);
    bool is_unanswered = !has_found && (report->no_answer || report->cut_short);
    if (is_unanswered) {
        story->outcome.verdict = VERDICT_INCONCLUSIVE;
        g_clear_pointer(&story->cause, g_free);
    }
    report->exit_code = has_found ? EXIT_FAILED : is_unanswered ? EXIT_NO_ANSWER : EXIT_PASSED;
}

/* After traffic_finish. */
static Report *pass_report(Pass *pass, const char *source)
{
    const Capture *capture = &pass->capture;
    Report *report = report_new(REPORT_AUDIT, ENGINE_REAL, 0);
    Audit *audit = report->audit = audit_new();
    audit->source = text_printable(source);
    audit->epoch = capture->first;
    audit->commands = traffic_counts(capture->traffic)->commands;
    audit->unreadable_lines = capture->unreadable;

    collector_finish(&pass->collector, capture->last);
    capture_note_limits(capture, report->notes);
    sum_up_locks(report, &pass->collector, capture->traffic, pass->keys->stock_keys != NULL);
    report->story = story_of_holds(pass->collector.holds, NULL, capture->first,
                                   capture->last - capture->first, audit->clients);
    complete_story(report->story, &pass->collector, audit);
    const char *lack = why_no_answer(report, pass);
    report->no_answer = lack ? g_strdup(lack) : open_question(pass);
    set_exit_code(report);
    return report;
}

Report *study_audit_file(const char *path, const AuditKeys *keys, GError **error)
{
    bool is_piped = g_str_equal(path, "-");
    g_autofree char *name = text_printable(is_piped ? "standard input" : path);
    g_auto(Pass) pass;
    pass_init(&pass, keys);
    g_autoptr(Input) input = input_open(path, error);
    if (input)
        input_skip_checksum(input);
    if (!input || !capture_read(&pass.capture, input, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    traffic_finish(pass.capture.traffic);
    Report *report = pass_report(&pass, name);
    advise_on_lock(report, g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_piped ? path : NULL,
                   keys->lock_keys != NULL);
    return report;
}

static void add_line(void *capture, char *line)
{
    capture_add_line(capture, line);
}

/* The saved file is audited again, so that a finding's lines can be looked up in it. */
static Report *save_and_report(Report *live, Extract *extract, const char *save,
                               const AuditKeys *keys, GError **error)
{
    g_auto(Pass) pass;
    pass_init(&pass, keys);
    if (!extract_save(extract, save, &pass.capture, error))
        return NULL;
    traffic_finish(pass.capture.traffic);
    Report *report = pass_report(&pass, save);
    advise_on_lock(report, save, keys->lock_keys != NULL);

    GArray *candidates = report->audit->candidates;
    report->audit->candidates = live->audit->candidates;
    live->audit->candidates = candidates;
    GPtrArray *notes = report->notes;
    report->notes = live->notes;
    live->notes = notes;
    note_add(report->notes,
             "%s has what concerns locks and stock, of the %s commands "
             "seen on %s.",
             report->audit->source, count_text(live->audit->commands).text, live->audit->source);
    return report;
}

Report *study_audit_server(const MonitorRequest *request, const char *save, const AuditKeys *keys,
                           GError **error)
{
    g_auto(Pass) pass;
    pass_init(&pass, keys);
    Traffic *traffic = pass.capture.traffic;
    g_autoptr(Extract) extract = save ? extract_new(traffic, keys->stock_keys, error) : NULL;
    if (save && !extract)
        return NULL;
    pass.capture.watch = save ? extract_add : NULL;
    pass.capture.context = extract;

    g_auto(MonitorResult) seen = {0};
    if (!monitor_watch(request, add_line, &pass.capture, &seen, error))
        return NULL;
    if (save)
        extract_end(extract);
    traffic_finish(traffic);
    g_autoptr(Report) live = pass_report(&pass, seen.place);

    Report *report =
        save ? save_and_report(live, extract, save, keys, error) : g_steal_pointer(&live);
    if (!report)
        return NULL;
    if (!save)
        advise_on_lock(report, NULL, false);
    if (seen.note)
        g_ptr_array_add(report->notes, g_steal_pointer(&seen.note));
    report->cut_short = g_steal_pointer(&seen.cut_short);
    set_exit_code(report);
    return report;
}
