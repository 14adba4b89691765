/* Numbers and units of time, as files spell them. */
#pragma once

#include "base/duration.h"

/* The one unit in a name or sentence, such as "hold_ms" or "Latency (s)"; else NULL. */
const TimeUnit *time_unit_within(const char *text);

typedef enum { MARK_NONE, MARK_POINT, MARK_COMMA, MARK_COUNT } DecimalMark;

typedef struct {
    double value;
    const TimeUnit *unit; /* NULL if it is bare */
    DecimalMark mark;     /* the decimal mark that its spelling shows */
    /* As 1,234 or 1.234: the mark may instead group thousands, making it 1000 times `value`. */
    bool ambiguous;
    bool has_space; /* as 1 234, which may instead be two numbers */
} Number;

/* Reads "530", "1.5e3", "-4", "1,234.5", "0,25 s" or "1m30s". */
bool number_parse(const char *text, Number *number);

/* The value of a number that is known to be whole, so that a doubtful mark groups thousands. */
double number_as_whole(Number number);

/* Whether a cell says that it has no value: "", "N/A", "null". */
bool number_is_missing(const char *text);
