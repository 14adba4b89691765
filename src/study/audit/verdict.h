/* An audit's verdict and its cause, or else why the traffic gives no answer. */
#pragma once

#include "study/audit/audit.h"
#include "study/audit/collector.h"

/* The report has its figures and all its findings by now. */
void judge_audit(Report *report, Collector *collector, const Traffic *traffic,
                 const AuditKeys *keys);

/* Last of all, since a watch that was cut short cannot be safe. */
void set_audit_exit_code(Report *report);
