#pragma once

#include "result/report.h"

/* Gives steps and spans to the story of a report that was saved without them. It changes no other.
 */
void report_migrate(Report *report);
