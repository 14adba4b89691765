/* Small pieces of text for messages. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Short text returned by value, so that `count_text(n).text` can be an argument of printf. */
typedef struct {
    char text[48];
} Label;

Label label_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* "12,345" */
Label count_text(int64_t count);
#define COUNT(number) count_text(number).text

/* "1 hold", "1,200 holds" */
Label counted(int64_t count, const char *noun);

/* "12345", without the cost of printf: every command that carries a number calls it. */
Label integer_text(int64_t value);

/* The same, into room for 21 bytes. Returns the address of the NUL that ends it. */
char *integer_write(char *out, int64_t value);

/* "0.5%" for 0.005, to three significant digits. */
Label percent_text(double fraction);

/* A copy that cannot steer a terminal: valid UTF-8, with control characters spelled out. */
char *text_printable(const char *text);

/* The name most like `word`, or NULL if none is close. `names` ends in NULL. */
const char *text_nearest(const char *word, const char *const *names);

/* Appends the words with a capital and a full stop, after a space if text comes before them. */
void text_add_sentence(GString *text, const char *words);

/* Adds a sentence to a list of notes, unless the list has it already. */
void note_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
void note_add_all(GPtrArray *notes, const GPtrArray *more);
