#include "result/check.h"

static void clear_check(void *item)
{
    Check *check = item;
    g_free(check->expected);
    g_free(check->found);
}

GArray *checks_new(void)
{
    return list_new(sizeof(Check), clear_check);
}

bool checks_passed(const GArray *checks)
{
    list_each(const Check, check, checks)
        if (!check->passed)
            return false;
    return true;
}

ExitCode cut_short_exit_code(const Summary *summary)
{
    return summary->verdict == VERDICT_CORRUPT ? EXIT_FAILED : EXIT_NO_ANSWER;
}

ExitCode judge_exit_code(const GArray *checks, const Summary *summary)
{
    if (summary->cut_short > 0 || summary->runs == 0)
        return cut_short_exit_code(summary);
    if (summary->no_answer)
        return EXIT_NO_ANSWER;
    return checks_passed(checks) ? EXIT_PASSED : EXIT_FAILED;
}
