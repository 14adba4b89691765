#include "study/audit/audit.h"

#include "history/from_traffic.h"
#include "study/audit/advice.h"
#include "study/audit/findings.h"
#include "study/audit/locks.h"
#include "study/audit/verdict.h"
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
    capture_init(&pass->capture, &options);
}

static void pass_clear(Pass *pass)
{
    capture_clear(&pass->capture);
    collector_clear(&pass->collector);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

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
    complete_findings(report->story, &pass->collector, audit);
    judge_audit(report, &pass->collector, capture->traffic, pass->keys);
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
    Report *report = pass_report(&pass, name);
    advise_on_lock(report, g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_piped ? path : NULL,
                   keys->lock_keys != NULL);
    set_audit_exit_code(report);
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
             "%s has the commands on locks and stock, out of %s commands seen on %s.",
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
        note_add(report->notes, "%s", seen.note);
    report->cut_short = g_steal_pointer(&seen.cut_short);
    set_audit_exit_code(report);
    return report;
}
