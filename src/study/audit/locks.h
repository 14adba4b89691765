/* Sums up each family of keys. */
#pragma once

#include "result/report.h"
#include "study/audit/collector.h"

/* Fills in the locks, the candidates and the figures of the report's audit, and adds notes. */
void sum_up_locks(Report *report, Collector *collector, const Traffic *traffic, bool watches_stock);
