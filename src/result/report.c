#include "result/report.h"

const char *const engine_names[] = {[ENGINE_REAL] = "real", [ENGINE_VIRTUAL] = "virtual", NULL};

const char *const report_kind_names[] = {
    [REPORT_RUN] = "run",   [REPORT_COMPARE] = "compare", [REPORT_TUNE] = "tune",
    [REPORT_HUNT] = "hunt", [REPORT_AUDIT] = "audit",     NULL,
};

WorkFile *work_file_new(void)
{
    WorkFile *file = g_new0(WorkFile, 1);
    file->notes = g_ptr_array_new_with_free_func(g_free);
    return file;
}

WorkFile *work_file_describe(const Measured *measured)
{
    WorkFile *file = work_file_new();
    file->name = g_strdup(measured->name);
    file->checksum = g_strdup(measured->checksum);
    file->format = g_strdup(measured->format);
    file->metric = g_strdup(measured->metric);
    file->unit = g_strdup(measured->unit);
    note_add_all(file->notes, measured->notes);
    file->count = measured->is_count_unknown ? 0 : measured->count;
    file->p50 = measured_quantile(measured, 0.5);
    file->p99 = measured_quantile(measured, 0.99);
    file->max = measured_quantile(measured, 1);
    return file;
}

static void work_file_free(WorkFile *file)
{
    if (!file)
        return;
    g_free(file->name);
    g_free(file->checksum);
    g_free(file->format);
    g_free(file->metric);
    g_free(file->unit);
    g_ptr_array_unref(file->notes);
    g_free(file);
}

static void clear_advice(void *item)
{
    Advice *advice = item;
    g_free(advice->text);
    g_free(advice->command);
}

static void clear_row(void *item)
{
    Row *row = item;
    g_free(row->scenario);
    cJSON_Delete(row->vary);
    g_free(row->skipped);
    summary_free(row->summary);
    list_free(row->checks);
    g_free(row->replay);
    g_free(row->cause);
}

Report *report_new(ReportKind kind, Engine engine, int64_t seed)
{
    Report *report = g_new0(Report, 1);
    report->kind = kind;
    report->engine = engine;
    report->version = g_strdup(FLASHLOCK_VERSION);
    report->seed = seed;
    report->notes = g_ptr_array_new_with_free_func(g_free);
    report->advice = list_new(sizeof(Advice), clear_advice);
    report->rows = list_new(sizeof(Row), clear_row);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_free(report->version);
    g_free(report->cut_short);
    g_free(report->no_answer);
    g_ptr_array_unref(report->notes);
    work_file_free(report->work_file);
    cJSON_Delete(report->scenario);
    g_free(report->repeat);
    story_free(report->story);
    summary_free(report->summary);
    g_free(report->replay);
    list_free(report->checks);
    list_free(report->advice);
    list_free(report->rows);
    cJSON_Delete(report->given);
    cJSON_Delete(report->shop);
    tuning_free(report->tuning);
    hunt_free(report->hunt);
    audit_free(report->audit);
    g_free(report);
}
