/*
 * The sections of a report, as text. Each kind of report starts with its answer. A terminal gets
 * what fits a screen, and Markdown gets more.
 */
#pragma once

#include "render/text/table.h"
#include "result/words.h"

/* Each kind of report, whole. */
void draw_run(Writer *out, const Report *report);
void draw_compare(Writer *out, const Report *report);
void draw_tune(Writer *out, const Report *report);
void draw_hunt(Writer *out, const Report *report);
void draw_audit(Writer *out, const Report *report);

void draw_timeline(Writer *out, const Story *story);
void draw_grid(Writer *out, const Report *report);
void draw_row_checks(Writer *out, const Report *report);
void draw_shop_hazards(Writer *out, const Report *report);

/* As in "CORRUPT in 3 of 10 sales: ...". `extent` is empty for one sale. */
void draw_verdict(Writer *out, Verdict verdict, const char *extent, const char *meaning);

/* Ends a list that shows only some. */
void draw_count_in_all(Writer *out, int64_t count, const char *noun);

/* The scenario's title, and a line or two on the sale and how it was run. */
void draw_setting(Writer *out, const Report *report);
void draw_checks(Writer *out, const Report *report);

/* That the job stopped early or has no answer, and why; or only why, if the heading said that. */
void draw_why_no_answer(Writer *out, const Report *report);
void draw_reason(Writer *out, const Report *report);

/* How every report ends: the work file, its notes, advice and commands. */
void draw_closing(Writer *out, const Report *report);

Tint tone_tint(Tone tone);
Tint verdict_tint(Verdict verdict);

/* A key of a scenario, or of a row's `vary`: "" or 0 if it is missing or of another type. */
const char *key_string(const cJSON *object, const char *key);
int64_t key_number(const cJSON *object, const char *key);

/* For a value other than 0; plain, unless the measure counts some trouble. */
Tint measure_tint(Measure measure);

/* "pause 2s", "crash" */
Label injection_words(const Injection *injection);

/* For comparisons. A row's name is like "iphone lock=set-del ttl=1s". */
char *row_name(const Row *row, bool with_scenario);
bool rows_need_scenario(const GArray *rows);

/* The worst of its sales; at best inconclusive, if it was not run or gave no answer. */
Verdict row_verdict(const Row *row);
double verdict_share(const Summary *summary, Verdict verdict);

/* The worst verdict, with its share unless every sale had it: "corrupt 77%". */
Label worst_words(const Summary *summary);

/* A measure's mean over the sales, or a blank. */
void mean_cell(Table *table, const Summary *summary, Measure measure, bool is_shown);

/* What a lock costs: the columns, and then a row's cells for them. */
void cost_columns(Table *table);
void cost_cells(Table *table, const Summary *summary, bool with_unsold);
