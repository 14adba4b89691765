/* Every lock against every hazard: a line for each lock and update, and a column for each hazard.
 */
#include "render/text/sections.h"

#include "base/digest.h"

#include <math.h>
#include <string.h>

enum { WIDEST_NAME = 30, WIDEST_HAZARD = 14, MOST_NAMES = 64, FEW_HAZARDS = 4, FEW_LINES = 4 };

typedef struct {
    GPtrArray *lines, *hazards; /* their names, in order of appearance */
    const Row *cells[MOST_NAMES][MOST_NAMES];
    int name_width;
    /* A cell and its gap take `pitch` columns, so the hazards' names are dealt over `tiers` lines.
     */
    int pitch;
    guint tiers;
} Grid;

/* The index of the name, which is added if it is new; the array takes it. */
static guint index_of(GPtrArray *names, char *name)
{
    guint index = names->len;
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index) || index == MOST_NAMES)
        g_free(name);
    else
        g_ptr_array_add(names, name);
    return index;
}

/* The lock, and its update if that is not the usual one: "set-lua + fenced". */
static char *line_name(const Row *row)
{
    g_autoptr(GString) name = g_string_new(key_string(row->vary, "lock"));
    const char *update = key_string(row->vary, "update");
    if (*update && !g_str_equal(update, "read-write"))
        g_string_append_printf(name, " + %s", update);
    return display_clip(name->str, WIDEST_NAME);
}

static void fill(Grid *grid, const GArray *rows)
{
    bool has_shares = true;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        has_shares &= !row->is_searched;
        guint line = index_of(grid->lines, line_name(row));
        guint hazard = index_of(grid->hazards, display_clip(row->scenario, WIDEST_HAZARD));
        if (line < MOST_NAMES && hazard < MOST_NAMES)
            grid->cells[line][hazard] = row;
    }
    grid->pitch = has_shares ? 4 : 3;
    grid->tiers = WIDEST_HAZARD / grid->pitch + 1;
    for (guint i = 0; i < grid->lines->len; i++)
        grid->name_width = MAX(grid->name_width, display_width(grid->lines->pdata[i]));
}

static const Summary *summary_at(const Grid *grid, guint line, guint hazard)
{
    return grid->cells[line][hazard] ? grid->cells[line][hazard]->summary : NULL;
}

static const Summary *summary_under(const Grid *grid, guint line, const char *name)
{
    guint hazard = 0;
    bool is_there = g_ptr_array_find_with_equal_func(grid->hazards, name, g_str_equal, &hazard);
    return is_there ? summary_at(grid, line, hazard) : NULL;
}

static const char letters[VERDICT_COUNT] = {[VERDICT_SAFE] = '.',
                                            [VERDICT_INCONCLUSIVE] = '?',
                                            [VERDICT_AT_RISK] = 'R',
                                            [VERDICT_STUCK] = 'S',
                                            [VERDICT_CORRUPT] = 'C'};

static bool is_in_doubt(const Row *row)
{
    return row->is_searched && !row->is_complete && row->summary->verdict < VERDICT_CORRUPT;
}

/* The worst verdict's letter. If it was only sampled, with its share unless every sale had it. */
static Label cell_letters(const Row *row)
{
    const Summary *summary = row ? row->summary : NULL;
    if (!summary)
        return label_printf("%s", row && row->is_unreached ? "?" : "-");
    char letter = letters[summary->verdict];
    double share = verdict_share(summary, summary->verdict);
    if (is_in_doubt(row) && summary->verdict != VERDICT_INCONCLUSIVE)
        return label_printf("%c?", letter);
    if (row->is_searched || share == 1)
        return label_printf("%c", letter);
    return label_printf("%c%ld", letter, CLAMP(lround(share * 100), 1, 99));
}

static Label cell_words(const Row *row)
{
    if (!row || !row->summary)
        return label_printf("%s", row && row->is_unreached ? "not run" : "n/a");
    if (!row->is_searched)
        return worst_words(row->summary);
    return label_printf("%s%s", verdict_names[row->summary->verdict], is_in_doubt(row) ? "?" : "");
}

static Tint cell_tint(const Row *row)
{
    if (!row || !row->summary)
        return TINT_FAINT;
    Verdict verdict = row->summary->verdict;
    return verdict_tint(is_in_doubt(row) ? MAX(verdict, VERDICT_INCONCLUSIVE) : verdict);
}

static void draw_as_table(const Grid *grid, Writer *out)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "lock", ALIGN_LEFT);
    for (guint hazard = 0; hazard < grid->hazards->len; hazard++)
        table_column(table, grid->hazards->pdata[hazard], ALIGN_LEFT);
    for (guint line = 0; line < grid->lines->len; line++) {
        table_cell(table, TINT_PLAIN, grid->lines->pdata[line]);
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++) {
            const Row *row = grid->cells[line][hazard];
            table_cell(table, cell_tint(row), cell_words(row).text);
        }
    }
    table_draw(table, out);
}

/* Each name has a stem down to its column. */
static void draw_hazard_names(const Grid *grid, Writer *out)
{
    for (guint tier = 0; tier <= MIN(grid->tiers, grid->hazards->len); tier++) {
        int column = -grid->name_width - 2;
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++) {
            bool is_named = hazard % grid->tiers == tier;
            int gap = (int)hazard * grid->pitch - column;
            if (hazard % grid->tiers > tier || gap < 1)
                continue;
            const char *text = is_named ? grid->hazards->pdata[hazard] : "|";
            write_pad(out, gap);
            write_put(out, is_named ? TINT_PLAIN : TINT_FAINT, text);
            column += gap + display_width(text);
        }
        write_end_line(out);
    }
}

static void draw_compactly(const Grid *grid, Writer *out)
{
    bool is_unsure = false;
    draw_hazard_names(grid, out);
    for (guint line = 0; line < grid->lines->len; line++) {
        write_put(out, TINT_PLAIN, grid->lines->pdata[line]);
        write_pad(out, grid->name_width + 2 - display_width(grid->lines->pdata[line]));
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++) {
            Label cell = cell_letters(grid->cells[line][hazard]);
            write_put(out, cell_tint(grid->cells[line][hazard]), cell.text);
            write_pad(out, grid->pitch - (int)strlen(cell.text));
            is_unsure |= strchr(cell.text, '?') != NULL;
        }
        write_end_line(out);
    }
    write_paragraph(out, TINT_PLAIN,
                    ". safe   R at risk   S stuck   C corrupt   %s- does not apply",
                    is_unsure ? "? not known   " : "");
}

/* How far the cells can be trusted. */
static void draw_method(const GArray *rows, Writer *out)
{
    int64_t schedules = 0, searched = 0, in_doubt = 0, buyers = DIGEST_BUYERS;
    list_each(const Row, row, rows) {
        schedules += row->schedules_tried;
        searched += row->is_searched;
        buyers = row->buyers_searched ? MIN(buyers, row->buyers_searched) : buyers;
        in_doubt += row->is_searched && is_in_doubt(row);
    }
    if (!searched) {
        write_paragraph(out, TINT_FAINT,
                        "This table is sampled: each cell tried its hazard at one moment, and "
                        "another moment may be worse. A number is the percentage of sales with "
                        "that verdict.");
        return;
    }
    /* A cell whose samples are all corrupt needs no search. */
    Label tried =
        schedules ? label_printf(" (%s in all)", count_text(schedules).text) : (Label){""};
    write_paragraph(out, TINT_FAINT, "A cell is the worst of all schedules of %s and 1 fault%s.",
                    counted(buyers, "buyer").text, tried.text);
    if (in_doubt)
        write_paragraph(out, TINT_WARNING,
                        "The search is not complete in %s, marked with ?: it stopped early, or the "
                        "scripts depend on time or chance.",
                        counted(in_doubt, "cell").text);
}

static void draw_costs(const Grid *grid, Writer *out)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "lock", ALIGN_LEFT);
    cost_columns(table);
    table_column(table, "crash stall", ALIGN_RIGHT);
    for (guint line = 0; line < grid->lines->len; line++) {
        const Summary *calm = summary_under(grid, line, "none");
        const Summary *crash = summary_under(grid, line, "crash");
        if (!calm)
            continue;
        table_cell(table, TINT_PLAIN, grid->lines->pdata[line]);
        cost_cells(table, calm, true);
        if (crash && crash->jammed > 0)
            table_cell(table, TINT_BAD, "for ever");
        else if (crash)
            table_cell(
                table, TINT_PLAIN,
                measure_mean_words(TIMING_STALL_MAX, crash->spreads[TIMING_STALL_MAX].mean).text);
        table_end_row(table);
    }
    write_heading(out, TINT_BOLD, "What each lock costs: with no hazard, and after a crash");
    table_draw(table, out);
}

/* "the lock has no server", from "fault evict: the local lock has no server; use set-lua". */
static char *gist_of(const Row *row)
{
    const char *colon = strstr(row->skipped, ": "), *start = colon ? colon + 2 : row->skipped;
    GString *gist = g_string_new_len(start, (gssize)strcspn(start, ";"));
    g_autofree char *its_name = g_strdup_printf("the %s lock", key_string(row->vary, "lock"));
    g_string_replace(gist, its_name, "the lock", 1);
    return g_string_free(gist, FALSE);
}

/* Each reason once, after the hazards that it rules out. */
static void draw_reasons(const Grid *grid, Writer *out)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    bool rules_out[MOST_NAMES + 1][MOST_NAMES] = {0};
    for (guint hazard = 0; hazard < grid->hazards->len; hazard++)
        for (guint line = 0; line < grid->lines->len; line++)
            if (grid->cells[line][hazard] && grid->cells[line][hazard]->skipped &&
                !grid->cells[line][hazard]->is_unreached)
                rules_out[index_of(reasons, gist_of(grid->cells[line][hazard]))][hazard] = true;
    for (guint i = 0; i < reasons->len; i++) {
        g_autoptr(GString) hazards = g_string_new(NULL);
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++)
            if (rules_out[i][hazard])
                g_string_append_printf(hazards, "%s%s", hazards->len ? ", " : "",
                                       (const char *)grid->hazards->pdata[hazard]);
        write_item(out, "-", TINT_FAINT, "%s: not tried where %s.", hazards->str,
                   (const char *)reasons->pdata[i]);
    }
}

/* The worst verdict of a line. A cell that was not run, or is not sure, is inconclusive. */
static Verdict line_verdict(const Grid *grid, guint line)
{
    Verdict worst = VERDICT_SAFE;
    bool has_cells = false;
    for (guint hazard = 0; hazard < grid->hazards->len; hazard++) {
        const Row *row = grid->cells[line][hazard];
        if (!row || !(row->summary || row->is_unreached))
            continue;
        has_cells = true;
        worst = MAX(worst, row_verdict(row));
        if (row->summary && is_in_doubt(row))
            worst = MAX(worst, VERDICT_INCONCLUSIVE);
    }
    return has_cells ? worst : VERDICT_INCONCLUSIVE;
}

static void draw_safe_lines(const Grid *grid, Writer *out)
{
    g_autoptr(GString) names = g_string_new(NULL);
    bool is_unsure = false;
    for (guint line = 0; line < grid->lines->len; line++) {
        Verdict verdict = line_verdict(grid, line);
        is_unsure |= verdict == VERDICT_INCONCLUSIVE;
        if (verdict == VERDICT_SAFE)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (const char *)grid->lines->pdata[line]);
    }
    if (g_str_equal(names->str, "none")) /* By itself, that name would say the opposite. */
        g_string_prepend(names, "--lock ");
    if (names->len)
        write_heading(out, TINT_BOLD, "Safe under every hazard that was tried: %s", names->str);
    else if (grid->lines->len == 1)
        write_heading(out, TINT_BOLD, "This lock %s under some hazards",
                      is_unsure ? "may fail" : "fails");
    else
        write_heading(out, TINT_BOLD, "No lock here is %ssafe under every hazard",
                      is_unsure ? "known to be " : "");
}

void draw_grid(Writer *out, const Report *report)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) hazards = g_ptr_array_new_with_free_func(g_free);
    Grid grid = {.lines = lines, .hazards = hazards};
    fill(&grid, report->rows);
    draw_safe_lines(&grid, out);
    draw_row_checks(out, report);
    write_gap(out);
    if (out->is_markdown || hazards->len <= FEW_HAZARDS)
        draw_as_table(&grid, out);
    else
        draw_compactly(&grid, out);
    draw_method(report->rows, out);
    if (out->is_markdown || lines->len <= FEW_LINES) {
        draw_reasons(&grid, out);
        draw_costs(&grid, out);
    } else if (out->cut < CUT_EXTRAS) {
        write_paragraph(out, TINT_FAINT, "--html or --markdown also shows what each lock costs.");
    }
}
