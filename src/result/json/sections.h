/* The parts of the JSON report, each described once for writing and reading. */
#pragma once

#include "result/json/codec.h"
#include "result/report.h"

/* What is particular to each kind of report. */
void code_run(const Codec *codec, Report *report);
void code_compare(const Codec *codec, Report *report);
void code_tune(const Codec *codec, Report *report);
void code_hunt(const Codec *codec, Report *report);
void code_audit(const Codec *codec, Report *report);

/* These add their keys to the codec's own object. In reading they return a new struct. */
Story *code_story(const Codec *codec, Story *story);
void code_steps(const Codec *codec, const char *key, Story *story);
Summary *code_summary(const Codec *codec, Summary *summary, bool with_bins);
GArray *code_checks(const Codec *codec, GArray *checks);

/* What code_story has before its totals, and after them. */
void code_verdict(const Codec *codec, Story *story);
void code_account(const Codec *codec, Story *story);

/* One value of a measure: a time or a count. */
int64_t code_measure(const Codec *codec, const char *key, Measure measure, int64_t value);
