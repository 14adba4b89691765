/* Single values as people write them, in a file or an option: counts, shares, names. */
#pragma once

#include "base/duration.h"
#include "base/list.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* A JSON string, number or truth value as text, so that a file reads just as an option does. */
char *value_text(const cJSON *value, GError **error);

/* As an option takes it: "530ms,443ms" or "kind=crash,hold=1". An inner object gets brackets. */
void value_append_plain(GString *text, const cJSON *value);

/* A name in its usual spelling: trimmed, in lower case, with - for _. */
char *value_name(const char *text);

/* A plain decimal number, and nothing else. */
bool value_is_number(const char *text, double *number);

bool value_count(const char *text, int64_t least, int64_t most, int64_t *count, GError **error);
bool value_duration(const char *text, Micros least, Micros *duration, GError **error);

/* "0.05" or "5%". */
bool value_share(const char *text, double *share, GError **error);

/* The index in `names`, which ends in NULL. `noun` is what they are names of: "an update". */
bool value_choice(const char *text, const char *const *names, const char *noun, int *index,
                  GError **error);

/* Sets the error for a word that is not among `names`, with the nearest of them. Returns false. */
bool value_unknown(const char *word, const char *const *names, const char *noun, GError **error);

/* Refuses an object that has a member twice, or, unless `names` is NULL, one not among them. */
bool value_members(const cJSON *object, const char *const *names, const char *noun, GError **error);

/* The shortest text that reads back as the very same number. */
Label value_number_text(double number);

/* cJSON may print only 15 digits, so a number that needs more is written as a string. */
cJSON *value_exact_number(double number);

/* "a, b or c" */
char *value_list_text(const char *const *names, const char *last_joint);

/* Appends a space, unless `line` is empty, and the word, quoted only if a shell needs that. */
void value_append_word(GString *line, const char *word);
