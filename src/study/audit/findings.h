/* What only a capture has: the lines behind each finding, and the findings of its own. */
#pragma once

#include "study/audit/collector.h"

/* `story` is the checker's, of the collector's holds. */
void complete_findings(Story *story, const Collector *collector, const Audit *audit);
