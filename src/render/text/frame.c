/* What stands above and below the findings of any report. */
#include "render/text/sections.h"

#include "lock/lock.h"

#include <inttypes.h>

/* ", ttl 1s", unless the key has the value that goes without saying. */
static void append_key(GString *line, const cJSON *scenario, const char *key, const char *usual)
{
    g_autofree char *value = display_clip(key_string(scenario, key), 48);
    if (*value && !g_str_equal(value, usual))
        g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", key, value);
}

/* tune tries many, and names them itself. */
static bool has_one_ttl(const Report *report)
{
    const LockType *lock = lock_type_named(key_string(report->scenario, "lock"));
    return report->story ? report->story->lease != 0
                         : !report->tuning && lock && (lock->flags & (LOCK_EXPIRES | LOCK_OPAQUE));
}

void draw_setting(Writer *out, const Report *report)
{
    const cJSON *scenario = report->scenario;
    write_gap(out);
    if (*key_string(scenario, "title") && out->cut < CUT_EXTRAS)
        write_paragraph(out, TINT_FAINT, "%s", key_string(scenario, "title"));

    g_autofree char *product = display_clip(key_string(scenario, "product"), 60);
    g_autoptr(GString) line = g_string_new(NULL);
    Label stock = count_text(key_number(scenario, "stock"));
    if (key_number(scenario, "products") > 1)
        g_string_printf(line, "%s, %s of each,",
                        counted(key_number(scenario, "products"), "product").text, stock.text);
    else
        g_string_printf(line, "%s x %s", stock.text, product);
    g_string_append_printf(line, " for %s", counted(key_number(scenario, "buyers"), "buyer").text);
    if (key_number(scenario, "segments") > 1)
        g_string_append_printf(line, ", over %s",
                               counted(key_number(scenario, "segments"), "segment").text);
    append_key(line, scenario, "work", "");
    write_paragraph(out, TINT_FAINT, "%s; %s engine, seed %" PRId64, line->str,
                    engine_names[report->engine], report->seed);

    g_string_truncate(line, 0);
    append_key(line, scenario, "like", "");
    append_key(line, scenario, "lock", "");
    if (has_one_ttl(report) || g_str_equal(key_string(scenario, "ttl"), "none"))
        append_key(line, scenario, "ttl", "");
    append_key(line, scenario, "renew", "off");
    if (cJSON_IsTrue(cJSON_GetObjectItem(scenario, "local_lock")))
        g_string_append(line, ", local_lock");
    append_key(line, scenario, "update", "");
    append_key(line, scenario, "on_lost_lock", "ignore");
    append_key(line, scenario, "lock_order", "cart");
    append_key(line, scenario, "dedupe", "none");
    append_key(line, scenario, "restock", "increment");
    write_paragraph(out, TINT_FAINT, "%s", line->str);
}

void draw_verdict(Writer *out, Verdict verdict, const char *extent, const char *meaning)
{
    g_autofree char *name = g_ascii_strup(verdict_names[verdict], -1);
    write_heading(out, verdict_tint(verdict), "%s%s: %s", name, extent, meaning);
}

void draw_count_in_all(Writer *out, int64_t count, const char *noun)
{
    write_item(out, "-", TINT_FAINT, "%s in all; see the JSON report, or --html",
               counted(count, noun).text);
}

static void draw_check(Writer *out, const Report *report, const Check *check)
{
    if (report->no_answer ||
        (report->cut_short && (check->passed || report->exit_code == EXIT_NO_ANSWER)))
        write_item(out, "?", TINT_WARNING, "Check not decided: expected %s; found %s%s",
                   check->expected, check->found, report->no_answer ? "" : " so far");
    else
        write_item(out, check->passed ? "✓" : "✗", check->passed ? TINT_GOOD : TINT_BAD,
                   "Check %s: expected %s; found %s", check->passed ? "passed" : "failed",
                   check->expected, check->found);
}

/* On a terminal, several checks that all passed share a line. */
void draw_checks(Writer *out, const Report *report)
{
    guint count = list_length(report->checks);
    bool share_a_line = count > 1 && checks_passed(report->checks) && !out->is_markdown &&
                        !report->no_answer && !report->cut_short;
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Check *check = &g_array_index(report->checks, Check, i);
        if (share_a_line)
            g_string_append_printf(all, "%s%s", i ? ", " : "", check->expected);
        else
            draw_check(out, report, check);
    }
    if (share_a_line && out->cut >= CUT_EXTRAS)
        write_item(out, "✓", TINT_GOOD, "Checks passed: all %u", count);
    else if (share_a_line)
        write_item(out, "✓", TINT_GOOD, "Checks passed: %s", all->str);
}

void draw_reason(Writer *out, const Report *report)
{
    if (report->cut_short)
        write_paragraph(out, TINT_WARNING, "Reason: %s", report->cut_short);
    if (report->no_answer)
        write_paragraph(out, TINT_WARNING, "Reason: %s.", report->no_answer);
}

void draw_why_no_answer(Writer *out, const Report *report)
{
    if (report->cut_short)
        write_paragraph(out, TINT_WARNING, "Stopped early: %s", report->cut_short);
    if (report->no_answer)
        write_paragraph(out, TINT_WARNING, "No answer: %s.", report->no_answer);
}

static void draw_notes(Writer *out, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        write_item(out, "-", TINT_FAINT, "%s", (const char *)notes->pdata[i]);
}

static Label quantile_words(Micros time)
{
    return time >= FOREVER ? label_printf("above the last bucket") : duration_words(time);
}

static void draw_work_file(Writer *out, const WorkFile *file)
{
    g_autoptr(GString) how = g_string_new(file->format);
    if (file->metric)
        g_string_append_printf(how, ", %s", file->metric);
    if (file->unit)
        g_string_append_printf(how, ", %s %s", g_str_has_prefix(file->unit, "as ") ? "units" : "in",
                               file->unit);
    write_item(out, "-", TINT_FAINT, "Work came from %s (%s): %s, p50 %s, p99 %s, max %s.",
               g_str_equal(file->name, "-") ? "standard input" : file->name, how->str,
               file->count ? counted(file->count, "time").text : "count unknown",
               quantile_words(file->p50).text, quantile_words(file->p99).text,
               quantile_words(file->max).text);
    draw_notes(out, file->notes);
}

/* A find has its own replay, and a job with no answer should not be repeated if it can be mended.
 */
static bool is_worth_repeating(const Report *report)
{
    bool can_be_mended =
        report->exit_code == EXIT_NO_ANSWER && !report->cut_short && report->advice->len > 0;
    return report->repeat && !(report->hunt && report->story) && !can_be_mended;
}

void draw_closing(Writer *out, const Report *report)
{
    if (report->work_file)
        draw_work_file(out, report->work_file);
    draw_notes(out, report->notes);

    write_gap(out);
    list_each(const Advice, advice, report->advice)
        write_command(out, advice->text, advice->command);
    if (report->replay)
        write_command(out, "Replay the worst sale", report->replay);
    if (is_worth_repeating(report))
        write_command(out, report->story ? "Repeat this sale" : "Repeat all this", report->repeat);
}
