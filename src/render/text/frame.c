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

void draw_setting(Page *page, const Report *report)
{
    const cJSON *scenario = report->scenario;
    if (*key_string(scenario, "title"))
        page_heading(page, TINT_BOLD, "%s", key_string(scenario, "title"));

    g_autofree char *product = display_clip(key_string(scenario, "product"), 60);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s x %s for %s", count_text(key_number(scenario, "stock")).text, product,
                    counted(key_number(scenario, "buyers"), "buyer").text);
    append_key(line, scenario, "work", "");
    page_paragraph(page, TINT_FAINT, "%s; %s engine, seed %" PRId64, line->str,
                   engine_names[report->engine], report->seed);

    g_string_truncate(line, 0);
    append_key(line, scenario, "like", "");
    append_key(line, scenario, "lock", "");
    if (has_one_ttl(report))
        append_key(line, scenario, "ttl", "");
    append_key(line, scenario, "renew", "off");
    append_key(line, scenario, "update", "");
    append_key(line, scenario, "on_lost_lock", "ignore");
    page_paragraph(page, TINT_FAINT, "%s", line->str);
}

void draw_checks(Page *page, const Report *report)
{
    for (guint i = 0; i < list_length(report->checks); i++) {
        const Check *check = &g_array_index(report->checks, Check, i);
        if (check->passed && report->cut_short)
            page_item(page, "?", TINT_WARNING, "expected %s; found %s so far", check->expected,
                      check->found);
        else
            page_item(page, check->passed ? "✓" : "✗", check->passed ? TINT_GOOD : TINT_BAD,
                      "expected %s; found %s", check->expected, check->found);
    }
}

static void draw_notes(Page *page, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        page_item(page, "-", TINT_FAINT, "%s", (const char *)notes->pdata[i]);
}

static Label quantile_words(Micros time)
{
    return time >= FOREVER ? label_printf("above the last bucket") : duration_words(time);
}

static void draw_work_file(Page *page, const WorkFile *file)
{
    g_autoptr(GString) how = g_string_new(file->format);
    if (file->metric)
        g_string_append_printf(how, ", %s", file->metric);
    if (file->unit)
        g_string_append_printf(how, ", in %s", file->unit);
    page_item(page, "-", TINT_FAINT, "Work came from %s (%s): %s, p50 %s, p99 %s, max %s.",
              g_str_equal(file->name, "-") ? "standard input" : file->name, how->str,
              counted(file->count, "time").text, quantile_words(file->p50).text,
              quantile_words(file->p99).text, quantile_words(file->max).text);
    draw_notes(page, file->notes);
}

void draw_closing(Page *page, const Report *report)
{
    page_gap(page);
    if (report->cut_short)
        page_paragraph(page, TINT_WARNING, "Cut short: %s", report->cut_short);
    if (report->work_file)
        draw_work_file(page, report->work_file);
    draw_notes(page, report->notes);

    page_gap(page);
    for (guint i = 0; i < report->advice->len; i++) {
        const Advice *advice = &g_array_index(report->advice, Advice, i);
        page_command(page, advice->text, advice->command);
    }
    if (report->replay)
        page_command(page, "Replay the worst sale", report->replay);
    if (report->repeat)
        page_command(page, report->story && !report->hunt ? "Repeat this sale" : "Repeat all this",
                     report->repeat);
}
