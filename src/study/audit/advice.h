/* What to run after an audit. */
#pragma once

#include "result/report.h"

/* For the lock in most trouble. `path` is a file that holds the capture, or NULL. */
void advise_on_lock(Report *report, const char *path, bool was_named);
