/*
 * Writes paragraphs, lists, commands and tables, for a terminal or as Markdown. Whatever text it
 * is given stays text: it can neither steer the terminal nor become markup.
 */
#pragma once

#include "render/render.h"

typedef enum { TINT_PLAIN, TINT_FAINT, TINT_BOLD, TINT_GOOD, TINT_WARNING, TINT_BAD } Tint;

/* What a report leaves out to fit the screen. Each cut includes those before it. */
typedef enum {
    CUT_NOTHING,
    CUT_EXTRAS, /* what the answer does not need, such as the scenario's title */
    CUT_LISTS,  /* the later items of long lists */
    CUT_GAPS,   /* empty lines */
    CUT_STORY,  /* still more of a find's steps */
    CUT_COUNT
} Cut;

typedef struct {
    GString *text;
    Style style;
    bool is_markdown;
    Cut cut;
} Writer;

/* An empty line between two parts; never a second, nor one at the top. */
void write_gap(Writer *out);

void write_heading(Writer *out, Tint tint, const char *format, ...) G_GNUC_PRINTF(3, 4);
void write_paragraph(Writer *out, Tint tint, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An item of a list, after a mark of our own in that tint: "-", or a tick. */
void write_item(Writer *out, const char *mark, Tint tint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* What a command is for, and the command, which may be NULL. It is never wrapped. */
void write_command(Writer *out, const char *purpose, const char *command);

/* Starts or ends a drawing, in which each character keeps its column. It holds no user's text. */
void write_fence(Writer *out);

/* For drawings and tables: text as it is, spaces, and the end of a line, less trailing spaces. */
void write_put(Writer *out, Tint tint, const char *text);
void write_pad(Writer *out, int columns);
void write_end_line(Writer *out);

/* Text within a line of Markdown. */
void write_put_markdown(Writer *out, Tint tint, const char *text);

/* How many columns printable text takes: two for a Chinese character, none for an accent. */
int display_width(const char *printable);

/* A printable copy that takes at most `columns`, with "..." for what was cut from its middle. */
char *display_clip(const char *text, int columns);
