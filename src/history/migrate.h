#pragma once

#include "result/report.h"

/* Gives steps and spans to the story of a report that was saved without them. It changes no other.
 */
bool report_migrate(Report *report, GError **error);
