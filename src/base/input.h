/* A file or standard input as lines of text, unpacked and decoded as it streams by. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { LONGEST_LINE = 1 << 20 };

typedef struct Input Input;

/* `path` is "-" for standard input. */
Input *input_open(const char *path, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* The first lines, to tell the format by. They may hold zero bytes. */
const GString *input_head(const Input *input);

/* The same lines as an input of their own, to read ahead in. */
Input *input_preview(const Input *input);

/*
 * For a log, of which any part is worth reading. From now on a zero byte reads as ?, a line that is
 * too long loses its middle, and gzip data may be cut short.
 */
void input_forgive_damage(Input *input);

/* For a reader that will not ask for it. It takes as long as all the rest of the reading. */
void input_skip_checksum(Input *input);

/* The next line, without its ending, which the caller may change. NULL at the end or on error. */
char *input_line(Input *input, GError **error);

/* Of the line last read, from 1. */
int64_t input_line_number(const Input *input);

/* SHA-256 of the file's own bytes, once all lines are read. */
char *input_checksum(Input *input);

/* The start of a piece of the file, fit to be quoted in a message. */
Label excerpt(const char *text);

#define bad_line(error, line, format, ...)                                                         \
    bad_input(error, "line %s: " format, integer_text(line).text, __VA_ARGS__)
