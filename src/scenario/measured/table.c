#include "scenario/measured/table.h"

#include <string.h>

enum { PREVIEW_ROWS = 200, MOST_TITLES = 25 };

/* The first rows, as one separator splits them. */
typedef struct {
    GStrv cells[PREVIEW_ROWS];
    int64_t lines[PREVIEW_ROWS];
    size_t count;
    size_t width; /* that most rows have */
    size_t votes; /* how many have it */
} Preview;

static void preview_clear(Preview *preview)
{
    for (size_t i = 0; i < preview->count; i++)
        g_strfreev(preview->cells[i]);
    preview->count = 0;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preview, preview_clear)

static void preview_read(Preview *preview, const Input *input, char separator)
{
    preview_clear(preview);
    g_autoptr(Input) head = input_preview(input);
    g_auto(Rows) rows;
    rows_open(&rows, head, separator);
    size_t widths[PREVIEW_ROWS];
    preview->width = preview->votes = 0;
    while (preview->count < PREVIEW_ROWS && rows_next(&rows, NULL)) {
        size_t row = preview->count++, votes = 0;
        preview->cells[row] = rows_copy(&rows);
        preview->lines[row] = rows.line;
        widths[row] = rows.starts->len;
        for (size_t i = 0; i <= row; i++)
            votes += widths[i] == widths[row];
        if (votes >= preview->votes) { /* in a tie, data outvotes the titles above it */
            preview->votes = votes;
            preview->width = widths[row];
        }
    }
}

/* The one that splits the most rows alike. A comma comes last, since numbers hold commas too. */
static char find_separator(const Input *input)
{
    char best = NO_SEPARATOR;
    size_t most = 0;
    g_auto(Preview) preview = {0};
    for (const char *separator = "\t;|,"; *separator; separator++) {
        preview_read(&preview, input, *separator);
        if (preview.width > 1 && preview.votes > most) {
            best = *separator;
            most = preview.votes;
        }
    }
    return best;
}

static size_t find_cell(GStrv cells, const char *const *names)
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
    Number number;
    for (size_t i = 0; cells[i]; i++)
        if (number_parse(cells[i], &number) ||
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

/* Sets `header` to preview->count if there is none, and returns the first row of data. */
static size_t find_header(const Preview *preview, const char *name, size_t *header)
{
    size_t widest = 0;
    for (size_t row = 0; row < preview->count; row++) {
        bool is_data = looks_like_data(preview->cells[row]);
        if (find_cell(preview->cells[row],
                      WORDS("metric_value", "elapsed", "timeStamp", "Request Count",
                            is_data && row > 0 ? "" : name)) != NO_COLUMN) {
            *header = row;
            return row + 1;
        }
        if (is_data)
            widest = MAX(widest, count_filled(preview->cells[row]));
    }
    /* A title may hold a number, as in "Run,7", but is narrower than the header below it. */
    size_t first = preview->count, widest_title = 0, widest_header = 0;
    *header = preview->count;
    for (size_t row = 0; row < preview->count; row++) {
        size_t filled = count_filled(preview->cells[row]);
        if (looks_like_data(preview->cells[row])) {
            first = MIN(first, row);
            widest_title = MAX(widest_title, filled);
            if (filled == widest)
                break;
        } else if (filled > widest_title && filled >= widest_header &&
                   could_be_header(preview->cells[row], preview->width,
                                   filled == widest_header ? preview->cells[*header] : NULL)) {
            *header = row;
            widest_header = filled;
            first = preview->count;
        }
    }
    return first;
}

/*
 * With no header to count columns by, "530,5" may be one time or two cells. It is one time if a
 * line has no comma, or a header of one cell stands above.
 */
static bool settle_commas(Table *table, GError **error)
{
    g_auto(Preview) lines = {0};
    preview_read(&lines, table->reading->input, NO_SEPARATOR);
    size_t header = 0, first = find_header(&lines, "", &header);
    bool all_have_commas = true;
    Number number;
    for (size_t row = first; row < lines.count; row++) {
        const char *line = lines.cells[row][0];
        if (strchr(line, ',') && !number_parse(line, &number))
            return true;
        all_have_commas &= strchr(line, ',') != NULL;
    }
    if (first == lines.count ||
        (all_have_commas && header == lines.count && table->reading->metric))
        return true;
    if (all_have_commas && header == lines.count)
        return bad_line(error, lines.lines[first],
                        "\"%s\" is ambiguous: it may be one number or two columns; add a header "
                        "line, or choose column 1 or 2 with --work-metric",
                        excerpt(lines.cells[first][0]).text);
    table->separator = NO_SEPARATOR;
    return true;
}

bool table_open(Table *table, Reading *reading, GError **error)
{
    *table = (Table){.reading = reading,
                     .separator = find_separator(reading->input),
                     .preview = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    reading->spelling.semicolons = table->separator == ';';
    const char *name = g_ascii_isdigit(*reading->wanted.name) ? "" : reading->wanted.name;
    g_auto(Preview) preview = {0};
    preview_read(&preview, reading->input, table->separator);
    size_t header = 0, first = find_header(&preview, name, &header);
    if (table->separator == ',' && (header == preview.count || !preview.cells[header][1])) {
        if (!settle_commas(table, error))
            return false;
        preview_read(&preview, reading->input, table->separator);
        first = find_header(&preview, name, &header);
    }

    if (header < preview.count && header > MOST_TITLES)
        return bad_line(error, preview.lines[header],
                        "the header has over %d rows above it; move it to the top", MOST_TITLES);

    table->width = preview.width;
    if (header < preview.count) {
        table->header = g_strdupv(preview.cells[header]);
        table->header_line = preview.lines[header];
        table->width = g_strv_length(table->header);
        first = header + 1;
    }
    table->first_line = table->header           ? table->header_line + 1
                        : first < preview.count ? preview.lines[first]
                                                : 1;
    for (size_t row = first; row < preview.count; row++)
        g_ptr_array_add(table->preview, g_steal_pointer(&preview.cells[row]));
    rows_open(&table->rows, reading->input, table->separator);
    return true;
}

void table_clear(Table *table)
{
    rows_clear(&table->rows);
    g_strfreev(table->header);
    g_clear_pointer(&table->preview, g_ptr_array_unref);
    g_free(table->tag);
}

size_t table_find_any(const Table *table, const char *const *names)
{
    return find_cell(table->header, names);
}

const char *table_field(const Table *table, size_t column)
{
    return rows_cell(&table->rows, column);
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
        bool is_total = says_total(((GStrv)table->preview->pdata[row])[0]);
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
