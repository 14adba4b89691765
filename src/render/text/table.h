/* Rows and columns on a page, filled cell by cell from left to right. */
#pragma once

#include "render/text/writer.h"

typedef struct Table Table;
typedef enum { ALIGN_LEFT, ALIGN_RIGHT } Align;

/* One that is too wide for the terminal is drawn in parts, each with these first columns. */
Table *table_new(guint key_columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Add the columns first. One whose cells are all empty is left out. */
void table_column(Table *table, const char *heading, Align align);

/* Of figures that are shown only as far as they fit beside the rest; the first is first to stay. */
void table_optional_column(Table *table, const char *heading);

void table_cell(Table *table, Tint tint, const char *text);

/* Fills what is left of a row that was begun with empty cells. */
void table_end_row(Table *table);

void table_draw(Table *table, Writer *out);
