/* Every lock against every hazard: a line for each lock and update, and a column for each hazard.
 */
#include "render/text/sections.h"

#include <math.h>
#include <string.h>

/* A cell and its gap take PITCH columns, so the hazards' names are dealt over TIERS lines. */
enum { PITCH = 4, TIERS = 4, WIDEST_NAME = 30, MOST_NAMES = 64 };

typedef struct {
    GPtrArray *lines, *hazards; /* their names, in order of appearance */
    const Row *cells[MOST_NAMES][MOST_NAMES];
    int name_width;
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

/* The lock, and what sets the line apart from the first: "set-lua + fenced". */
static char *line_name(const Row *row, const Row *first)
{
    g_autoptr(GString) name = g_string_new(key_string(row->vary, "lock"));
    for (const cJSON *key = row->vary ? row->vary->child : NULL; key; key = key->next) {
        bool is_usual = g_str_equal(key->valuestring, key_string(first->vary, key->string));
        if (!is_usual && !g_str_equal(key->string, "lock"))
            g_string_append_printf(name, " + %s", key->valuestring);
    }
    return display_clip(name->str, WIDEST_NAME);
}

static void fill(Grid *grid, const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        guint line = index_of(grid->lines, line_name(row, &g_array_index(rows, Row, 0)));
        guint hazard = index_of(grid->hazards, display_clip(row->scenario, PITCH * TIERS - 1));
        if (line < MOST_NAMES && hazard < MOST_NAMES)
            grid->cells[line][hazard] = row;
    }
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

/* The worst verdict's letter, and unless every sale had it, in how many of a hundred. */
static Label cell_letters(const Summary *summary)
{
    if (!summary)
        return label_printf("-");
    double share = verdict_share(summary, summary->verdict);
    if (share == 1)
        return label_printf("%c", letters[summary->verdict]);
    return label_printf("%c%ld", letters[summary->verdict], CLAMP(lround(share * 100), 1, 99));
}

static Tint cell_tint(const Summary *summary)
{
    return summary ? verdict_tint(summary->verdict) : TINT_FAINT;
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
            const Summary *summary = summary_at(grid, line, hazard);
            table_cell(table, cell_tint(summary), summary ? worst_words(summary).text : "n/a");
        }
    }
    table_draw(table, out);
}

/* Each name has a stem down to its column. */
static void draw_hazard_names(const Grid *grid, Writer *out)
{
    for (guint tier = 0; tier <= MIN(TIERS, grid->hazards->len); tier++) {
        int column = -grid->name_width - 2;
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++) {
            bool is_named = hazard % TIERS == tier;
            int gap = (int)hazard * PITCH - column;
            if (hazard % TIERS > tier || gap < 1)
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
            const Summary *summary = summary_at(grid, line, hazard);
            Label cell = cell_letters(summary);
            write_put(out, cell_tint(summary), cell.text);
            write_pad(out, PITCH - (int)strlen(cell.text));
            is_unsure |= summary && summary->verdict == VERDICT_INCONCLUSIVE;
        }
        write_end_line(out);
    }
    write_gap(out);
    write_paragraph(out, TINT_PLAIN,
                    ". safe   R at risk   S stuck   C corrupt   %s- does not apply",
                    is_unsure ? "? cut short   " : "");
    write_paragraph(out, TINT_FAINT,
                    "A letter is the worst verdict: C in every sale, C40 in 40%% of them.");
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
            if (grid->cells[line][hazard] && grid->cells[line][hazard]->skipped)
                rules_out[index_of(reasons, gist_of(grid->cells[line][hazard]))][hazard] = true;
    write_gap(out);
    if (reasons->len > 0)
        write_paragraph(out, TINT_PLAIN, "Why a hazard does not apply:");
    for (guint i = 0; i < reasons->len; i++) {
        g_autoptr(GString) hazards = g_string_new(NULL);
        for (guint hazard = 0; hazard < grid->hazards->len; hazard++)
            if (rules_out[i][hazard])
                g_string_append_printf(hazards, "%s%s", hazards->len ? ", " : "",
                                       (const char *)grid->hazards->pdata[hazard]);
        write_item(out, "-", TINT_FAINT, "%s: %s", hazards->str, (const char *)reasons->pdata[i]);
    }
}

void draw_grid(Writer *out, const Report *report)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) hazards = g_ptr_array_new_with_free_func(g_free);
    Grid grid = {.lines = lines, .hazards = hazards};
    fill(&grid, report->rows);
    write_gap(out);
    if (out->is_markdown || hazards->len <= TIERS)
        draw_as_table(&grid, out);
    else
        draw_compactly(&grid, out);
    draw_reasons(&grid, out);
    draw_costs(&grid, out);
}
