/* Every time and duration in the program is a whole number of microseconds. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

typedef int64_t Micros;

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define LONGEST_DURATION (1000 * HOUR)
/* Later than any moment of a sale, yet safe to add to one. */
#define FOREVER (INT64_MAX / 4)

typedef struct {
    const char *name;
    double micros;
    const char *other_names[9]; /* ends in NULL */
} TimeUnit;

/* From "ms", "msec", "Milliseconds" and the like; NULL for any other word. */
const TimeUnit *time_unit_named(const char *word);
const TimeUnit *time_unit_at(const char *word, size_t length);

/* The length of the unit with this name; 0 if there is none, or it is below a microsecond. */
Micros duration_unit(const char *name);

/* Reads "1.5s" or "500 ms". A bare number other than 0 is refused. */
bool duration_parse(const char *text, Micros *duration, GError **error);

/* As a scenario writes it, exactly: "1500ms", "2s", "0.2ms". */
Label duration_text(Micros duration);

/* As a sentence says it, rounded: "1,993 ms", "0.4 ms". */
Label duration_words(Micros duration);

static inline double duration_in_ms(Micros duration)
{
    return (double)duration / MILLISECOND;
}
