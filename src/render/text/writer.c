#include "render/text/writer.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 30, NARROWEST = 40, WIDEST_PARAGRAPH = 100 };

Style style_of(FILE *stream)
{
    Style style = {.width = USUAL_WIDTH, .height = USUAL_HEIGHT};
    if (!isatty(fileno(stream)) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return style;
    const char *no_colour = g_getenv("NO_COLOR");
    style.is_terminal = true;
    style.colour = !no_colour || !*no_colour;
    struct winsize size = {0};
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        style.width = MAX(size.ws_col, NARROWEST);
    style.height = MAX(size.ws_row, USUAL_HEIGHT);
    return style;
}

static int width_at(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static int width_between(const char *from, const char *to)
{
    int width = 0;
    for (; from < to; from = g_utf8_next_char(from))
        width += width_at(from);
    return width;
}

int display_width(const char *printable)
{
    return width_between(printable, strchr(printable, '\0'));
}

char *display_clip(const char *text, int columns)
{
    g_autofree char *whole = text_printable(text);
    int rest = display_width(whole), head = 0;
    if (rest <= columns)
        return g_steal_pointer(&whole);
    const char *cut = whole;
    for (; head < columns / 2 - 1; cut = g_utf8_next_char(cut))
        head += width_at(cut);
    const char *tail = cut;
    for (rest += 3; rest > columns && *tail; tail = g_utf8_next_char(tail))
        rest -= width_at(tail);
    return g_strdup_printf("%.*s...%s", (int)(cut - whole), whole, tail);
}

void write_put(Writer *out, Tint tint, const char *text)
{
    static const char *const codes[] = {[TINT_FAINT] = "2",
                                        [TINT_BOLD] = "1",
                                        [TINT_GOOD] = "1;32",
                                        [TINT_WARNING] = "1;33",
                                        [TINT_BAD] = "1;31"};
    g_autofree char *printable = text_printable(text);
    if (out->style.colour && tint != TINT_PLAIN && *text)
        g_string_append_printf(out->text, "\033[%sm%s\033[0m", codes[tint], printable);
    else
        g_string_append(out->text, printable);
}

void write_pad(Writer *out, int columns)
{
    g_string_append_printf(out->text, "%*s", MAX(columns, 0), "");
}

void write_end_line(Writer *out)
{
    GString *text = out->text;
    while (text->len > 0 && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

void write_gap(Writer *out)
{
    GString *text = out->text;
    if (out->cut < CUT_GAPS && text->len >= 2 && text->str[text->len - 2] != '\n')
        g_string_append_c(text, '\n');
}

void write_put_markdown(Writer *out, Tint tint, const char *text)
{
    g_autofree char *printable = g_strstrip(text_printable(text));
    const char *emphasis = tint >= TINT_WARNING && *printable ? "**" : "";
    g_string_append(out->text, emphasis);
    for (const char *at = printable; *at; at++) {
        bool is_first = at == printable;
        bool joins_words = !is_first && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !joins_words) ||
            (is_first && strchr("-+=", *at) && !g_ascii_isdigit(at[1])))
            g_string_append_c(out->text, '\\');
        if (strchr("<>&", *at))
            g_string_append(out->text, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            g_string_append_c(out->text, *at);
    }
    g_string_append(out->text, emphasis);
}

/* At a space, but not within "5 ms" or "orders >= 1"; and beside any Chinese character. */
static bool can_break_before(const char *at)
{
    if (*at != ' ')
        return width_at(at) == 2;
    bool is_beside_sign = at[-1] == '=' || at[1] == '=' || (at[1] && at[2] == '=');
    return !is_beside_sign && !(g_ascii_isdigit(at[-1]) && g_str_has_prefix(at, " ms"));
}

/* A word that is longer than a line, such as a path, is left whole. */
static const char *end_of_line(const char *line, int columns)
{
    const char *end = NULL, *at = line;
    for (int width = 0; *at && (width <= columns || !end); at = g_utf8_next_char(at)) {
        if (at > line && can_break_before(at))
            end = at;
        width += width_at(at);
    }
    return end && width_between(line, at) > columns ? end : at;
}

/* The first line's `indent` columns are already on the page. */
static void put_wrapped(Writer *out, Tint tint, int indent, const char *text)
{
    g_autofree char *printable = text_printable(text);
    const char *line = printable;
    do {
        const char *end = end_of_line(line, MIN(out->style.width, WIDEST_PARAGRAPH) - indent);
        g_autofree char *words = g_strndup(line, end - line);
        write_pad(out, line == printable ? 0 : indent);
        write_put(out, tint, words);
        write_end_line(out);
        line = end + strspn(end, " ");
    } while (*line);
}

static void put_markdown_block(Writer *out, const char *opening, const char *text)
{
    write_gap(out);
    g_string_append(out->text, opening);
    write_put_markdown(out, TINT_PLAIN, text);
    g_string_append(out->text, "\n\n");
}

#define FORMAT_INTO(text, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(text) = g_strdup_vprintf(format, arguments);                                 \
    va_end(arguments)

void write_heading(Writer *out, Tint tint, const char *format, ...)
{
    FORMAT_INTO(text, format);
    write_gap(out);
    if (out->is_markdown)
        put_markdown_block(out, "### ", text);
    else
        put_wrapped(out, tint, 0, text);
}

void write_paragraph(Writer *out, Tint tint, const char *format, ...)
{
    FORMAT_INTO(text, format);
    if (out->is_markdown)
        put_markdown_block(out, "", text);
    else
        put_wrapped(out, tint, 0, text);
}

void write_item(Writer *out, const char *mark, Tint tint, const char *format, ...)
{
    FORMAT_INTO(text, format);
    if (out->is_markdown && !g_str_equal(mark, "-"))
        g_string_append(out->text, "- ");
    write_put(out, tint, mark);
    write_pad(out, 1);
    if (out->is_markdown) {
        write_put_markdown(out, TINT_PLAIN, text);
        write_end_line(out);
    } else {
        put_wrapped(out, TINT_PLAIN, display_width(mark) + 1, text);
    }
}

void write_fence(Writer *out)
{
    if (out->is_markdown)
        g_string_append(out->text, "```\n");
}

void write_command(Writer *out, const char *purpose, const char *command)
{
    write_paragraph(out, TINT_PLAIN, "%s%s", purpose, command ? ":" : ".");
    if (!command)
        return;
    if (out->is_markdown && strpbrk(command, "`<")) {
        g_autofree char *printable = text_printable(command);
        g_autofree char *escaped = g_markup_escape_text(printable, -1);
        g_string_append_printf(out->text, "<pre>%s</pre>\n", escaped);
        return;
    }
    write_fence(out);
    write_pad(out, out->is_markdown ? 0 : 2);
    write_put(out, TINT_BOLD, command);
    write_end_line(out);
    write_fence(out);
}
