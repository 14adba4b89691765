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
    int most_shown = out->cut >= CUT_LISTS ? 3 : 10;
    int failed = 0, judged = 0, unanswered = 0, unexplained = 0;
    list_each(const Row, row, report->rows) {
        if (!row->checks)
            continue;
        ExitCode code = judge_exit_code(row->checks, row->summary);
        judged++;
        unanswered += code == EXIT_NO_ANSWER;
        unexplained += code == EXIT_NO_ANSWER && !row->summary->no_answer;
        if (code != EXIT_FAILED || ++failed > most_shown)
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
    if (unexplained)
        write_item(out, "?", TINT_WARNING, "%d of %s stopped early", unexplained, all.text);
    if (judged && !failed && !unanswered)
        write_item(out, "✓", TINT_GOOD, "%d of %s passed the checks", judged, all.text);
}

static const char *why_unanswered(const Row *row)
{
    return row->summary ? row->summary->no_answer : NULL;
}

static int rows_with_reason(const GArray *rows, const char *why)
{
    int count = 0;
    list_each(const Row, row, rows)
        count += g_strcmp0(why_unanswered(row), why) == 0;
    return count;
}

/* Each reason once. */
static void draw_unanswered(Writer *out, const Report *report)
{
    enum { MOST_SHOWN = 3 };
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    int untold = 0;
    list_each(const Row, row, report->rows) {
        const char *why = why_unanswered(row);
        if (!why || g_hash_table_contains(told, why))
            continue;
        if (g_hash_table_size(told) == MOST_SHOWN) {
            untold++;
            continue;
        }
        g_hash_table_add(told, (void *)why);
        g_autofree char *name = row_name(row, rows_need_scenario(report->rows));
        int others = rows_with_reason(report->rows, why) - 1;
        write_item(out, "?", TINT_WARNING, "No answer for %s%s: %s.", name,
                   others ? label_printf(" and %d more", others).text : "", why);
    }
    if (untold)
        write_item(out, "?", TINT_WARNING, "%d more gave no answer; see the JSON report.", untold);
}

void draw_row_checks(Writer *out, const Report *report)
{
    draw_why_no_answer(out, report);
    draw_failed_checks(out, report);
    draw_unanswered(out, report);
}
