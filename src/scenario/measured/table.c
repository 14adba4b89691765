#include "scenario/measured/table.h"

#include <string.h>

enum { MOST_TITLES = 25 };

/* Splits the first rows at this separator. Returns how many of them have the commonest width. */
static size_t read_preview(Table *table, char separator)
{
    g_autoptr(Input) head = input_preview(table->reading->input);
    g_auto(Rows) rows;
    rows_open(&rows, head, separator);
    g_ptr_array_set_size(table->preview, 0);
    size_t widths[PREVIEW_ROWS], most = 0;
    for (size_t row = 0; row < PREVIEW_ROWS && rows_next(&rows, NULL); row++) {
        g_ptr_array_add(table->preview, rows_copy(&rows));
        table->preview_lines[row] = rows.line;
        widths[row] = rows.starts->len;
        size_t votes = 0;
        for (size_t i = 0; i <= row; i++)
            votes += widths[i] == widths[row];
        if (votes >= most) { /* in a tie, data outvotes the titles above it */
            most = votes;
            table->width = widths[row];
        }
    }
    return most;
}

/* The one that splits the most rows alike. A comma comes last, since numbers hold commas too. */
static char find_separator(Table *table)
{
    char best = NO_SEPARATOR;
    size_t most = 0;
    for (const char *separator = "\t;|,"; *separator; separator++) {
        size_t votes = read_preview(table, *separator);
        if (table->width > 1 && votes > most) {
            best = *separator;
            most = votes;
        }
    }
    return best;
}

size_t find_cell(GStrv cells, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; cells && cells[i]; i++)
            if (**names && names_match(cells[i], *names))
                return i;
    return NO_COLUMN;
}

static size_t count_filled(GStrv cells)
{
    size_t filled = 0;
    for (; *cells; cells++)
        filled += **cells != '\0';
    return filled;
}

/* Whether a cell is a number, or a failed try at a time: ">5000ms", "12O", "#DIV/0!". */
static bool looks_like_data(GStrv cells)
{
    for (size_t i = 0; cells[i]; i++)
        if (number_parse(cells[i], &(Number){0}) ||
            text_matches(cells[i], "^([~<>]|≥|about|over) ?\\d|^#.*!$|^-?inf(inity)?$"))
            return true;
    return count_filled(cells) == 1 &&
           text_matches(cells[0],
                        "^\\d[^ /:-]*( [mun]?s\\b.*)?$|^(timeout|timed out|error|failed)$");
}

static bool names_a_unit(GStrv cells)
{
    for (; *cells; cells++)
        if (time_unit_within(*cells))
            return true;
    return false;
}

/* `rival` is a header as wide above it. A row that only lacks its time must not replace that. */
static bool could_be_header(GStrv cells, size_t width, GStrv rival)
{
    if (!cells[1] && width > 1)
        return false;
    for (size_t i = 0; cells[i]; i++) {
        if (*cells[i] && number_is_missing(cells[i]) && (rival || !names_a_unit(cells)))
            return false;
        if (rival && text_matches(cells[i], "^\\d| [\\d.,]+$"))
            return false;
    }
    return !rival || !cells[1] || names_a_unit(cells) || !names_a_unit(rival);
}

/* Rows of the preview. Each is the number of rows if there is no such row. */
typedef struct {
    size_t header, first_data, count;
} Start;

static Start find_start(Table *table, char separator, const char *name)
{
    read_preview(table, separator);
    GStrv *rows = (GStrv *)table->preview->pdata;
    size_t count = table->preview->len, widest = 0, widest_title = 0, widest_header = 0;
    for (size_t row = 0; row < count; row++) {
        bool is_data = looks_like_data(rows[row]);
        if (find_cell(rows[row], WORDS("metric_value", "elapsed", "timeStamp", "Request Count",
                                       is_data && row > 0 ? "" : name)) != NO_COLUMN)
            return (Start){row, row + 1, count};
        if (is_data)
            widest = MAX(widest, count_filled(rows[row]));
    }
    /* A title may hold a number, as in "Run,7", but is narrower than the header below it. */
    Start start = {count, count, count};
    for (size_t row = 0; row < count; row++) {
        size_t filled = count_filled(rows[row]);
        GStrv rival = filled == widest_header ? rows[start.header] : NULL;
        if (looks_like_data(rows[row])) {
            start.first_data = MIN(start.first_data, row);
            widest_title = MAX(widest_title, filled);
            if (filled == widest)
                break;
        } else if (filled > widest_title && filled >= widest_header &&
                   could_be_header(rows[row], table->width, rival)) {
            start = (Start){row, count, count};
            widest_header = filled;
        }
    }
    return start;
}

/*
 * With no header to count columns by, "530,5" may be one time or two cells. It is one time if a
 * line has no comma, or a header of one cell stands above.
 */
static bool settle_commas(Table *table, GError **error)
{
    Start start = find_start(table, NO_SEPARATOR, "");
    bool is_doubtful = start.header == start.count;
    for (size_t row = start.first_data; row < start.count; row++) {
        const char *line = table_preview(table, row)[0];
        if (strchr(line, ',') && !number_parse(line, &(Number){0}))
            return true;
        is_doubtful &= strchr(line, ',') != NULL;
    }
    if (start.first_data == start.count || (is_doubtful && table->reading->metric))
        return true;
    table->separator = NO_SEPARATOR;
    return !is_doubtful ||
           bad_line(error, table->preview_lines[start.first_data],
                    "\"%s\" is ambiguous: it may be one number or two columns; add a header "
                    "line, or choose column 1 or 2 with --work-metric",
                    excerpt(table_preview(table, start.first_data)[0]).text);
}

bool table_open(Table *table, Reading *reading, GError **error)
{
    *table =
        (Table){reading, .preview = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    table->separator = find_separator(table);
    reading->spelling.semicolons = table->separator == ';';
    const char *name = g_ascii_isdigit(*reading->wanted.name) ? "" : reading->wanted.name;
    Start start = find_start(table, table->separator, name);
    bool has_wide_header = start.header < start.count && table_preview(table, start.header)[1];
    if (table->separator == ',' && !has_wide_header && !settle_commas(table, error))
        return false;
    start = find_start(table, table->separator, name);

    size_t first = start.first_data;
    table->first_line = first < start.count ? table->preview_lines[first] : 1;
    if (start.header < start.count) {
        table->header = g_strdupv(table_preview(table, start.header));
        table->header_line = table->preview_lines[start.header];
        table->first_line = table->header_line + 1;
        table->width = g_strv_length(table->header);
        first = start.header + 1;
    }
    g_ptr_array_remove_range(table->preview, 0, (guint)first);
    rows_open(&table->rows, reading->input, table->separator);
    return !table->header || start.header <= MOST_TITLES ||
           bad_line(error, table->header_line,
                    "the header has over %d rows above it; move it to the top", MOST_TITLES);
}

void table_clear(Table *table)
{
    rows_clear(&table->rows);
    g_strfreev(table->header);
    g_clear_pointer(&table->preview, g_ptr_array_unref);
    g_free(table->tag);
}

static bool repeats_header(const Table *table)
{
    for (size_t i = 0; table->header && i < table->width; i++)
        if (g_ascii_strcasecmp(table_field(table, i), table->header[i]) != 0)
            return false;
    return table->header != NULL;
}

static bool says_total(const char *cell)
{
    return is_one_of(cell,
                     WORDS("total", "totals", "total:", "grand total", "sum", "mean", "average"));
}

void table_expect_totals(Table *table)
{
    bool after_total = false;
    for (guint row = 0; row < table->preview->len; row++) {
        bool is_total = says_total(table_preview(table, row)[0]);
        if (is_total ? row == 0 : after_total)
            return; /* among the other rows, "total" is just a label */
        after_total = is_total;
    }
    table->has_totals = table->reading->wanted.labels->len == 0;
}

/* But not a spreadsheet's #N/A or #DIV/0! */
static bool is_comment(const Rows *rows)
{
    const char *cell = rows_cell(rows, 0);
    return rows->filled == 1 && cell[0] == '#' && !number_is_missing(cell) &&
           !strchr("!?", cell[strlen(cell) - 1]);
}

bool table_next(Table *table, GError **error)
{
    Rows *rows = &table->rows;
    while (rows_next(rows, error)) {
        if (rows->line == table->header_line)
            continue;
        if (rows->line < table->first_line)
            reading_leave_out(table->reading, rows->line, "a title above the data");
        else if (repeats_header(table))
            reading_leave_out(table->reading, rows->line, "the header again");
        else if (table->has_totals && says_total(table_field(table, 0)))
            reading_leave_out(table->reading, rows->line, "a total or an average of other rows");
        else if (is_comment(rows))
            reading_leave_out(table->reading, rows->line, "a comment");
        else if (rows->filled > table->width)
            return bad_line(error, rows->line,
                            "it has %zu cells, but the table has %zu columns; put quotes around a "
                            "cell that holds the separator, and give each table its own file",
                            rows->filled, table->width);
        else
            return true;
    }
    return false;
}

const char *table_label(void *data, const char *label)
{
    Table *table = data;
    size_t column = table_find_column(table, label);
    if (column != NO_COLUMN)
        return table_field(table, column);
    /* k6 puts a script's own tags in one cell: step=pay&region=eu */
    g_autoptr(GHashTable) tags =
        g_uri_parse_params(table_field(table, table_find_column(table, "extra_tags")), -1, "&",
                           G_URI_PARAMS_CASE_INSENSITIVE | G_URI_PARAMS_PARSE_RELAXED, NULL);
    g_free(table->tag);
    return table->tag = tags ? g_strdup(g_hash_table_lookup(tags, label)) : NULL;
}
