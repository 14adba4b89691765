/* The answer of each row of `compare`: its verdict, its failed checks, or why it has none. */
#include "render/text/sections.h"

bool rows_need_scenario(const GArray *rows)
{
    const Row *first = &g_array_index(rows, Row, 0);
    bool differ = !first->vary || !first->vary->child;
    list_each(const Row, row, rows)
        differ |= !g_str_equal(row->scenario, first->scenario);
    return differ;
}

Verdict row_verdict(const Row *row)
{
    if (!row->summary)
        return VERDICT_INCONCLUSIVE;
    return MAX(row->summary->verdict,
               row->summary->no_answer ? VERDICT_INCONCLUSIVE : VERDICT_SAFE);
}

static void draw_failed_checks(Writer *out, const Report *report)
{
    enum { MOST_SHOWN = 10 };
    int failed = 0, judged = 0, unanswered = 0;
    list_each(const Row, row, report->rows) {
        if (!row->checks)
            continue;
        ExitCode code = judge_exit_code(row->checks, row->summary);
        judged++;
        unanswered += code == EXIT_NO_ANSWER;
        if (code != EXIT_FAILED || ++failed > MOST_SHOWN)
            continue;
        g_autofree char *name = row_name(row, rows_need_scenario(report->rows));
        if (checks_passed(row->checks))
            write_item(out, "✗", TINT_BAD, "%s: already corrupt when it stopped early", name);
        list_each(const Check, check, row->checks)
            if (!check->passed)
                write_item(out, "✗", TINT_BAD, "%s: expected %s; found %s", name, check->expected,
                           check->found);
    }
    Label all = counted(judged, "combination");
    if (failed)
        write_item(out, "✗", TINT_BAD, "%d of %s failed the checks", failed, all.text);
    if (unanswered)
        write_item(out, "?", TINT_WARNING, "%d of %s gave no answer", unanswered, all.text);
    if (judged && !failed && !unanswered)
        write_item(out, "✓", TINT_GOOD, "%d of %s passed the checks", judged, all.text);
}

static void draw_unanswered(Writer *out, const Report *report)
{
    enum { MOST_SHOWN = 3 };
    int unanswered = 0;
    list_each(const Row, row, report->rows) {
        if (!row->summary || !row->summary->no_answer || ++unanswered > MOST_SHOWN)
            continue;
        g_autofree char *name = row_name(row, rows_need_scenario(report->rows));
        write_item(out, "?", TINT_WARNING, "No answer for %s: %s.", name, row->summary->no_answer);
    }
    if (unanswered > MOST_SHOWN)
        write_item(out, "?", TINT_WARNING, "%d more gave no answer; see the JSON report.",
                   unanswered - MOST_SHOWN);
}

void draw_row_checks(Writer *out, const Report *report)
{
    draw_why_no_answer(out, report);
    draw_failed_checks(out, report);
    draw_unanswered(out, report);
}
