/* Lines of text as rows of cells, split by libcsv. */
#pragma once

#include "base/input.h"

#include <csv.h>

enum { NO_SEPARATOR = '\x1f' }; /* a control character that no text holds */

typedef struct {
    Input *input;
    struct csv_parser parser;
    GString *text;  /* the row's cells, each ending in a zero byte */
    GArray *starts; /* of guint: where each cell begins */
    size_t filled;  /* how many cells there are up to the last that is not empty */
    bool complete;
    int64_t line; /* where the row began */
} Rows;

void rows_open(Rows *rows, Input *input, char separator);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Moves to the next row that is not empty. False at the end or on error. */
bool rows_next(Rows *rows, GError **error);

/* Without spaces around it; empty if the row has no such cell. */
const char *rows_cell(const Rows *rows, size_t column);

/* All the row's cells, empty ones too. */
GStrv rows_copy(const Rows *rows);
