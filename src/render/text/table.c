#include "render/text/table.h"

#include "base/list.h"

enum { WIDEST_CELL = 48, GUTTER = 2 };

typedef struct {
    char *text;
    Tint tint;
} Cell;

typedef struct {
    Align align;
    int width;
    bool is_used, is_optional;
} Column;

struct Table {
    guint key_columns;
    GArray *columns;
    GArray *cells; /* row by row, the headings first */
};

static void clear_cell(void *cell)
{
    g_free(((Cell *)cell)->text);
}

Table *table_new(guint key_columns)
{
    Table *table = g_new(Table, 1);
    *table =
        (Table){key_columns, list_new(sizeof(Column), NULL), list_new(sizeof(Cell), clear_cell)};
    return table;
}

void table_free(Table *table)
{
    list_free(table->columns);
    list_free(table->cells);
    g_free(table);
}

static Column *column_at(const Table *table, guint index)
{
    return &g_array_index(table->columns, Column, index);
}

static const Cell *cell_at(const Table *table, guint row, guint column)
{
    return &g_array_index(table->cells, Cell, row * table->columns->len + column);
}

void table_column(Table *table, const char *heading, Align align)
{
    g_array_append_val(table->columns, ((Column){.align = align}));
    table_cell(table, TINT_FAINT, heading);
}

void table_optional_column(Table *table, const char *heading)
{
    table_column(table, heading, ALIGN_RIGHT);
    column_at(table, table->columns->len - 1)->is_optional = true;
}

void table_cell(Table *table, Tint tint, const char *text)
{
    Column *column = column_at(table, table->cells->len % table->columns->len);
    g_autofree char *shown = display_clip(text, WIDEST_CELL);
    column->width = MAX(column->width, display_width(shown));
    column->is_used |= *text && table->cells->len >= table->columns->len;
    g_array_append_val(table->cells, ((Cell){g_strdup(text), tint}));
}

void table_end_row(Table *table)
{
    while (table->cells->len % table->columns->len != 0)
        table_cell(table, TINT_PLAIN, "");
}

static guint row_count(const Table *table)
{
    return table->cells->len / table->columns->len;
}

static void draw_markdown_row(const Table *table, Writer *out, guint row, bool is_rule)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (!column_at(table, i)->is_used)
            continue;
        g_string_append(out->text, "| ");
        if (is_rule)
            g_string_append(out->text, column_at(table, i)->align == ALIGN_RIGHT ? "--:" : "---");
        else
            write_put_markdown(out, cell_at(table, row, i)->tint, cell_at(table, row, i)->text);
        write_pad(out, 1);
    }
    g_string_append(out->text, "|\n");
}

static void draw_markdown(const Table *table, Writer *out)
{
    write_gap(out);
    for (guint row = 0; row < row_count(table); row++) {
        draw_markdown_row(table, out, row, false);
        if (row == 0)
            draw_markdown_row(table, out, row, true);
    }
    write_gap(out);
}

static void draw_cell(const Cell *cell, const Column *column, Writer *out)
{
    g_autofree char *shown = display_clip(cell->text, WIDEST_CELL);
    int room = column->width - display_width(shown);
    write_pad(out, column->align == ALIGN_RIGHT ? room : 0);
    write_put(out, cell->tint, shown);
    write_pad(out, (column->align == ALIGN_LEFT ? room : 0) + GUTTER);
}

static bool is_blank(const Table *table, guint row, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        if (*cell_at(table, row, i)->text)
            return false;
    return true;
}

/* The key columns, and those from `first` up to `end`. */
static void draw_part(const Table *table, Writer *out, guint first, guint end)
{
    for (guint row = 0; row < row_count(table); row++) {
        if (is_blank(table, row, first, end))
            continue;
        for (guint i = 0; i < end; i++)
            if (column_at(table, i)->is_used && (i < table->key_columns || i >= first))
                draw_cell(cell_at(table, row, i), column_at(table, i), out);
        write_end_line(out);
    }
}

static int width_of(const Table *table, guint first, guint end)
{
    int width = 0;
    for (guint i = first; i < end; i++)
        width += column_at(table, i)->is_used ? column_at(table, i)->width + GUTTER : 0;
    return width;
}

void table_draw(Table *table, Writer *out)
{
    guint count = table->columns->len;
    if (count == 0 || row_count(table) < 2)
        return;
    if (out->is_markdown) {
        draw_markdown(table, out);
        return;
    }
    for (guint i = count; i-- > 0 && width_of(table, 0, count) > out->style.width + GUTTER;)
        column_at(table, i)->is_used &= !column_at(table, i)->is_optional;

    /* Keys that fill the line would leave a part for each column, which helps nobody. */
    int room = out->style.width + GUTTER - width_of(table, 0, table->key_columns);
    if (room < out->style.width / 4)
        room = G_MAXINT;
    guint first = table->key_columns;
    do {
        guint end = MIN(first + 1, count);
        while (end < count &&
               width_of(table, first, end + 1) <= MAX(room, width_of(table, first, end)))
            end++;
        if (first > table->key_columns)
            write_gap(out);
        draw_part(table, out, first, end);
        first = end;
    } while (first < count);
}
