/* NAME{label="value",...}: how Prometheus names a series, and how a user picks what to read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;                 /* may be empty */
    GPtrArray *labels, *values; /* in pairs */
} Selector;

/* Reads one from the start of `text`, and returns what follows it; NULL if it is malformed. */
const char *selector_parse(const char *text, Selector *selector);
void selector_clear(Selector *selector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selector, selector_clear)

/* `data` is a Selector. NULL if it has no such label. */
const char *selector_value(void *data, const char *label);

/* Ignoring letter case. Bytes of another code page match the way that a message shows them. */
bool names_match(const char *one, const char *other);

/* Both ignore letter case. `pattern` is a regular expression. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
bool is_one_of(const char *word, const char *const *words);
bool text_matches(const char *text, const char *pattern);

/* The distinct names that a file offers, for a message. Only the first few are kept. */
#define choices_new() g_ptr_array_new_with_free_func(g_free)
void choices_add(GPtrArray *choices, const char *name);
char *choices_text(const GPtrArray *choices);
