/* Sums up each family of keys, and says what to run next. */
#pragma once

#include "result/report.h"
#include "study/audit/collector.h"

/* Fills in the locks, the candidates and the figures of the report's audit, and adds notes. */
void sum_up_locks(Report *report, Collector *collector, const Traffic *traffic, bool watches_stock);

/* For the lock in most trouble. `path` is a file that holds the capture, or NULL. */
void advise_on_lock(Report *report, const char *path, bool was_named);
