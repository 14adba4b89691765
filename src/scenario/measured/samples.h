/* Single times, gathered one by one into a reading's table. */
#pragma once

#include "scenario/measured/reading.h"

/* Takes a cell's text. One that says it has no value is left out. */
bool samples_add_text(Reading *reading, const char *text, int64_t line, GError **error);
bool samples_add(Reading *reading, Number number, int64_t line, GError **error);
bool samples_finish(Reading *reading, GError **error);

/* The numbers that were seen show which mark starts decimals. It is an error if they do not. */
void spelling_see(Spelling *spelling, Number number, const char *text, int64_t line);
bool spelling_decimal_mark(const Spelling *spelling, DecimalMark *mark, GError **error);
