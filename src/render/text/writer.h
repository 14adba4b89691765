/*
 * A page of paragraphs, lists, commands and tables, for a terminal or as Markdown. Whatever text it
 * is given stays text: it can neither steer the terminal nor become markup.
 */
#pragma once

#include "render/render.h"

typedef enum { TINT_PLAIN, TINT_FAINT, TINT_BOLD, TINT_GOOD, TINT_WARNING, TINT_BAD } Tint;

typedef struct {
    GString *text;
    Style style;
    bool is_markdown;
} Page;

/* An empty line between two parts; never a second, nor one at the top. */
void page_gap(Page *page);

void page_heading(Page *page, Tint tint, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_paragraph(Page *page, Tint tint, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An item of a list, after a mark of our own in that tint: "-", or a tick. */
void page_item(Page *page, const char *mark, Tint tint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* What a command is for, and the command, which may be NULL. It is never wrapped. */
void page_command(Page *page, const char *purpose, const char *command);

/* Starts or ends a drawing, in which each character keeps its column. It holds no user's text. */
void page_fence(Page *page);

/* For drawings and tables: text as it is, spaces, and the end of a line, less trailing spaces. */
void page_put(Page *page, Tint tint, const char *text);
void page_pad(Page *page, int columns);
void page_end_line(Page *page);

/* Text within a line of Markdown. */
void page_put_markdown(Page *page, Tint tint, const char *text);

/* How many columns printable text takes: two for a Chinese character, none for an accent. */
int display_width(const char *printable);

/* A printable copy that takes at most `columns`, with "..." for what was cut from its middle. */
char *display_clip(const char *text, int columns);
