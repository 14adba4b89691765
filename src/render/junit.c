/* JUnit XML: a test case for each check of `run`, each combination of `compare`, `tune` and
 * `audit`. */
#include "render/text/sections.h"

typedef enum { CASE_PASSED, CASE_FAILURE, CASE_ERROR, CASE_SKIPPED, CASE_RESULTS } CaseResult;

typedef struct {
    char *name;
    GString *cases;
    int tests, counts[CASE_RESULTS];
} Suite;

static char *attribute(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return g_markup_escape_text(printable, -1);
}

static void add_case(Suite *suite, const char *name, CaseResult result, const char *message)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    g_autofree char *title = attribute(name);
    g_autofree char *text = attribute(message);
    suite->tests++;
    suite->counts[result]++;
    g_string_append_printf(suite->cases, "    <testcase classname=\"%s\" name=\"%s\">\n      <%s",
                           suite->name, title, elements[result]);
    if (result != CASE_PASSED)
        g_string_append_printf(suite->cases, " message=\"%s\"", text);
    g_string_append_printf(suite->cases, ">%s</%s>\n    </testcase>\n", text, elements[result]);
}

static CaseResult result_of(ExitCode code)
{
    return code == EXIT_PASSED ? CASE_PASSED : code == EXIT_FAILED ? CASE_FAILURE : CASE_ERROR;
}

static void add_checks(Suite *suite, const Report *report)
{
    list_each(const Check, check, report->checks) {
        g_autoptr(GString) message = g_string_new(NULL);
        g_string_printf(message, "expected %s; found %s.", check->expected, check->found);
        if (!check->passed && report->story && report->story->cause)
            g_string_append_printf(message, " %s", report->story->cause);
        if (!check->passed && report->repeat)
            g_string_append_printf(message, " To repeat it: %s", report->repeat);
        if (report->no_answer)
            g_string_append_printf(message, " No answer: %s.", report->no_answer);
        CaseResult result = report->no_answer ? CASE_ERROR
                            : check->passed   ? CASE_PASSED
                                              : CASE_FAILURE;
        add_case(suite, check->expected, result, message->str);
    }
}

/* As with the exit code, a combination that ran to its end fails only its expectations. */
static void add_row(Suite *suite, const Row *row)
{
    g_autofree char *name = row_name(row, true);
    if (!row->summary) {
        add_case(suite, name, CASE_SKIPPED, row->skipped);
        return;
    }
    const Summary *summary = row->summary;
    g_autoptr(GString) message = g_string_new(NULL);
    list_each(const Check, check, row->checks)
        if (!check->passed)
            g_string_append_printf(message, "expected %s; found %s. ", check->expected,
                                   check->found);
    g_string_append_printf(message, "Verdict: %s in %s of %s.", verdict_names[summary->verdict],
                           count_text(summary->verdicts[summary->verdict]).text,
                           counted(summary->runs, "sale").text);
    if (summary->cut_short)
        g_string_append_printf(message, " Stopped early: %s.",
                               counted(summary->cut_short, "sale").text);
    if (summary->no_answer)
        g_string_append_printf(message, " No answer: %s.", summary->no_answer);
    if (row->replay)
        g_string_append_printf(message, " To replay the worst: %s", row->replay);
    add_case(suite, name, result_of(judge_exit_code(row->checks, summary)), message->str);
}

static void add_tuning(Suite *suite, const Report *report)
{
    const Tuning *tuning = report->tuning;
    const char *name = tuning->check == CHECK_NOT_ASKED ? "finds a TTL" : "the TTL is long enough";
    add_case(suite, name, result_of(report->exit_code), tuning->headline);
}

static void add_audit(Suite *suite, const Report *report)
{
    const char *why = report->story->cause ? report->story->cause : report->no_answer;
    add_case(suite, "no holder loses its lock", result_of(report->exit_code), why ? why : "");
}

char *render_junit(const Report *report)
{
    const char *title = key_string(report->scenario, "title");
    g_autofree char *words = g_strdup_printf("flashlock %s%s%s", report_kind_names[report->kind],
                                             *title ? ": " : "", title);
    g_autofree char *name = attribute(words);
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {.name = name, .cases = cases};
    add_checks(&suite, report);
    if (report->tuning)
        add_tuning(&suite, report);
    if (report->audit)
        add_audit(&suite, report);
    list_each(Row, row, report->rows)
        add_row(&suite, row);
    if (report->cut_short)
        add_case(&suite, "runs to its end", CASE_ERROR, report->cut_short);

    g_autofree char *text = render_text(report, (Style){.width = 100});
    g_autofree char *output = g_markup_escape_text(text, -1);
    g_autofree char *counts =
        g_strdup_printf("tests=\"%d\" failures=\"%d\" errors=\"%d\"", suite.tests,
                        suite.counts[CASE_FAILURE], suite.counts[CASE_ERROR]);
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml,
                           "<testsuites %s>\n  <testsuite name=\"%s\" %s skipped=\"%d\">\n%s"
                           "    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n",
                           counts, name, counts, suite.counts[CASE_SKIPPED], cases->str, output);
    /* Valid UTF-8, yet not characters to XML. */
    g_string_replace(xml, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(xml, "\xef\xbf\xbf", "\\uffff", 0);
    return g_string_free(xml, FALSE);
}
