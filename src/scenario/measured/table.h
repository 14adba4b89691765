/* A file of columns, whose separator and header are found from its first rows. */
#pragma once

#include "scenario/measured/reading.h"
#include "scenario/measured/rows.h"

#define NO_COLUMN SIZE_MAX
enum { PREVIEW_ROWS = 200 };

typedef struct {
    Reading *reading;
    Rows rows;
    char separator;
    size_t width;
    GStrv header;                        /* NULL if there is none */
    int64_t header_line;                 /* 0 if there is none */
    int64_t first_line;                  /* where the data starts */
    GPtrArray *preview;                  /* of GStrv: the first rows of data */
    int64_t preview_lines[PREVIEW_ROWS]; /* only for table_open */
    bool has_totals;
    char *tag; /* the last that was looked up in k6's extra_tags */
} Table;

bool table_open(Table *table, Reading *reading, GError **error);
void table_clear(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* The first column with one of these headings, or NO_COLUMN. */
size_t find_cell(GStrv cells, const char *const *names);
#define table_find_column(table, ...) find_cell((table)->header, WORDS(__VA_ARGS__))

/* From now on, leaves out the rows in which a spreadsheet sums up the others. */
void table_expect_totals(Table *table);

/* Moves to the next row of data. False at the end or on error. */
bool table_next(Table *table, GError **error);
#define table_field(table, column) rows_cell(&(table)->rows, column)
#define table_preview(table, row) ((GStrv)(table)->preview->pdata[row])

/* The row's value for a label of --work-metric, for reading_wants. `data` is the Table. */
const char *table_label(void *data, const char *label);
