/* What only a capture has: the lines behind each finding, and the findings of its own. */
#pragma once

#include "study/audit/collector.h"

/* Completes the checker's story of the collector's holds: its findings, verdict and cause. */
void complete_story(Story *story, const Collector *collector, const Audit *audit);
