/* What every JSON report has, and the file that holds it. */
#include "result/json/sections.h"

#include "scenario/document.h"
#include "scenario/scenario.h"

enum { FORMAT = 1 };

static void (*const code_kind[])(const Codec *codec, Report *report) = {
    [REPORT_RUN] = code_run,   [REPORT_COMPARE] = code_compare, [REPORT_TUNE] = code_tune,
    [REPORT_HUNT] = code_hunt, [REPORT_AUDIT] = code_audit,
};

static WorkFile *code_work_file(const Codec *outer, WorkFile *file)
{
    if (!codec_has(outer, "work_file", file))
        return NULL;
    if (outer->is_reading)
        file = work_file_new();
    Codec codec = codec_enter(outer, "work_file");
    file->name = codec_text(&codec, "name", file->name);
    file->checksum = codec_text(&codec, "sha256", file->checksum);
    file->format = codec_text(&codec, "format", file->format);
    file->metric = codec_optional_text(&codec, "metric", file->metric);
    file->unit = codec_optional_text(&codec, "unit", file->unit);
    if (codec_unless_null(&codec, "count", file->count > 0))
        file->count = codec_count(&codec, "count", file->count);
    file->p50 = codec_time_or(&codec, "p50_ms", file->p50, FOREVER);
    file->p99 = codec_time_or(&codec, "p99_ms", file->p99, FOREVER);
    file->max = codec_time_or(&codec, "max_ms", file->max, FOREVER);
    codec_texts(&codec, "notes", file->notes);
    return file;
}

static void code_advice(const Codec *codec, void *item)
{
    Advice *advice = item;
    advice->text = codec_text(codec, "text", advice->text);
    advice->command = codec_optional_text(codec, "command", advice->command);
}

static void code_report(const Codec *codec, Report *report)
{
    codec_between(codec, "format", FORMAT, FORMAT, FORMAT);
    report->version = codec_text(codec, "flashlock", report->version);
    report->kind = codec_choice(codec, "command", report->kind, report_kind_names);
    report->engine = codec_choice(codec, "engine", report->engine, engine_names);
    report->seed = codec_between(codec, "seed", report->seed, 0, SEED_LIMIT - 1);
    report->exit_code = codec_between(codec, "exit_code", report->exit_code, 0, EXIT_NO_ANSWER);
    report->cut_short = codec_optional_text(codec, "cut_short", report->cut_short);
    report->no_answer = codec_optional_text(codec, "no_answer", report->no_answer);
    report->repeat = codec_optional_text(codec, "repeat", report->repeat);
    report->scenario = codec_tree(codec, "scenario", report->scenario);
    report->work_file = code_work_file(codec, report->work_file);
    codec_texts(codec, "notes", report->notes);
    codec_list(codec, "advice", report->advice, code_advice);
    code_kind[report->kind](codec, report);
}

/* The report's members, and theirs, each get a line. So a hold is one line, for grep and diff. */
static void append_value(GString *text, const cJSON *value, int depth)
{
    if (depth == 2 || !value->child) {
        json_append_tree(text, value);
        return;
    }
    bool is_object = cJSON_IsObject(value);
    g_string_append_c(text, is_object ? '{' : '[');
    for (const cJSON *item = value->child; item; item = item->next) {
        g_string_append(text, depth ? "\n    " : "\n  ");
        if (is_object) {
            json_append_string(text, item->string);
            g_string_append(text, ": ");
        }
        append_value(text, item, depth + 1);
        g_string_append(text, item->next ? "," : "\n");
    }
    g_string_append_printf(text, "%*s%c", 2 * depth, "", is_object ? '}' : ']');
}

char *json_to_lines(const cJSON *object)
{
    GString *text = g_string_new(NULL);
    append_value(text, object, 0);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *report_to_json(const Report *report)
{
    g_autoptr(cJSON) root = cJSON_CreateObject();
    Report unchanged = *report;
    code_report(&(Codec){.object = root}, &unchanged);
    return json_to_lines(root);
}

static bool check_is_report(const cJSON *root, const char *path, GError **error)
{
    const cJSON *format = cJSON_GetObjectItemCaseSensitive(root, "format");
    if (!cJSON_IsObject(root))
        return bad_input(error, "this is not a flashlock report; name a file that --out wrote");
    if (!format && !cJSON_HasObjectItem(root, "flashlock"))
        return bad_input(error,
                         "this is not a flashlock report; name a file that --out wrote, or if it "
                         "is a scenario, use `flashlock run %s`",
                         path);
    if (cJSON_GetNumberValue(format) > FORMAT)
        return bad_input(error,
                         "this report has format %g, and flashlock " FLASHLOCK_VERSION
                         " reads format %d; open it with a newer flashlock",
                         cJSON_GetNumberValue(format), FORMAT);
    return true;
}

Report *report_load(const char *path, GError **error)
{
    static const DocumentKind kind = {64 << 20, 4000000, "name a report that flashlock wrote",
                                      "check that it is a report that flashlock wrote"};
    g_autoptr(Report) report = report_new(REPORT_RUN, ENGINE_REAL, 0);
    g_clear_pointer(&report->version, g_free);
    GError *trouble = NULL;
    g_autoptr(cJSON) root = document_load(path, &kind, &trouble);
    if (root && check_is_report(root, path, &trouble))
        code_report(&(Codec){.object = root, .is_reading = true, .error = &trouble}, report);
    if (!trouble)
        return g_steal_pointer(&report);
    g_propagate_prefixed_error(error, trouble, "%s: ", path);
    return NULL;
}
