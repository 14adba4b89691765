#include "scenario/document.h"

#include "base/encoding.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const DocumentKind scenario_kind = {
    LARGEST_DOCUMENT, MOST_DOCUMENT_VALUES, "name a JSON file or a built-in scenario",
    "put measured times in a file of their own, and write \"work\": \"@FILE\""};

/* Stops just past the limit, since the path may be an endless pipe. */
static bool read_bytes(const char *path, const DocumentKind *kind, GString *bytes, GError **error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    int cause = errno;
    bool failed = !file;
    if (file) {
        char chunk[BUFSIZ];
        for (size_t got = 1; got && bytes->len <= kind->largest;) {
            got = fread(chunk, 1, sizeof chunk, file);
            g_string_append_len(bytes, chunk, (gssize)got);
        }
        cause = errno;
        failed = ferror(file);
        if (file != stdin)
            fclose(file);
    }
    if (failed)
        return bad_input(error, "cannot read it: %s; %s", g_strerror(cause), kind->if_unreadable);
    return true;
}

static int line_at(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static bool decode(GString *bytes, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!decoder_feed(&(Decoder){0}, bytes, true, text, error))
        return false;
    size_t mark = byte_order_mark_length(text->str);
    g_string_append_len(bytes, text->str + mark, (gssize)(text->len - mark));
    const char *end = NULL;
    if (!g_utf8_validate_len(bytes->str, bytes->len, &end))
        return bad_input(error, "line %d: %s; save the file as text, in the UTF-8 encoding",
                         line_at(bytes->str, end),
                         *end ? "this is not UTF-8" : "there is a NUL byte");
    return true;
}

static bool check_is_no_report(const GString *bytes, const char *path, GError **error)
{
    if (g_regex_match_simple("[{,]\\s*\"flashlock\"\\s*:", bytes->str, G_REGEX_RAW, 0))
        return bad_input(error,
                         "this is a report, not a scenario; `%s report %s` shows it, and "
                         "`jq .scenario %s > sale.json` saves its scenario, to run again",
                         g_get_prgname() ? g_get_prgname() : "flashlock", path, path);
    return true;
}

static bool check_size(const GString *bytes, const DocumentKind *kind, GError **error)
{
    if (bytes->len > kind->largest)
        return bad_input(error, "it is too large; the limit is %zu MB, so %s", kind->largest >> 20,
                         kind->if_too_large);
    return true;
}

char *document_read(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    /* A report may well be larger than any scenario, so the size comes second. */
    if (!read_bytes(path, &scenario_kind, bytes, error) ||
        !check_is_no_report(bytes, path, error) || !check_size(bytes, &scenario_kind, error) ||
        !decode(bytes, error))
        return NULL;
    return g_strdup(bytes->str);
}

/* From a string's opening quote to its closing one, or to the character that is its slip. */
static const char *skip_string(const char *at, const char **slip)
{
    for (at++; *at != '"' && !*slip; at++) {
        if (!*at || *at == '\n')
            *slip = "a text is not closed on its line; add the \", or write \\n for a line break";
        else if (strncmp(at, "\\u0000", 6) == 0)
            *slip = "a text holds a NUL character; remove the \\u0000";
        else if (*at == '\\' && (!at[1] || !strchr("\"\\/bfnrtu", *++at)))
            *slip = "a backslash starts no JSON escape; write \\\\ for one, or / in a path";
        if (*slip)
            break;
    }
    return at;
}

/* What is wrong with a character that stands outside any string, if that is plain to see. */
static const char *slip_at(const char *at)
{
    if (*at == '#' || (*at == '/' && (at[1] == '/' || at[1] == '*')))
        return "JSON has no comments; remove this one, or move it into \"about\"";
    if (*at == '\'')
        return "JSON has no single quotes; write double ones";
    if ((unsigned char)*at >= 0x80)
        return "a character outside quotes is not ASCII; retype any curly quote, wide comma, "
               "wide colon or special space as a plain one";
    if (*at == ',') {
        char next = at[1 + strspn(at + 1, " \t\r\n")];
        if (next == '}' || next == ']')
            return "JSON allows no trailing comma; remove it";
    }
    return NULL;
}

/* cJSON says only where it stopped, keeps no lines and has no limits: this pass sees to those. */
static bool scan(const char *text, const DocumentKind *kind, GArray *key_lines, GError **error)
{
    int line = 1, depth = 0, commas = 0;
    for (const char *at = text; *at; at++) {
        const char *slip = slip_at(at);
        if (*at == '"')
            at = skip_string(at, &slip);
        if (slip)
            return bad_input(error, "line %d: %s", line, slip);
        line += *at == '\n';
        commas += *at == ',';
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (depth > DEEPEST_DOCUMENT)
            return bad_input(error,
                             "line %d: the JSON is nested too deeply; the limit is %d levels", line,
                             DEEPEST_DOCUMENT);
        if (commas > kind->most_values)
            return bad_input(error, "line %d: there are too many values; the limit is %s, so %s",
                             line, count_text(kind->most_values).text, kind->if_too_large);
        if (*at == ':' && depth == 1 && key_lines)
            g_array_append_val(key_lines, line);
    }
    if (depth > 0)
        return bad_input(error, "line %d: the JSON ends too soon; close each { and [", line);
    return true;
}

static void refuse_at(const char *text, const char *at, const char *what, const char *fix,
                      GError **error)
{
    const char *start = at;
    while (start > text && start[-1] != '\n' && at - start < 30)
        start--;
    start += strspn(start, " \t");
    g_autofree char *nearby = g_strndup(start, MIN(strcspn(start, "\r\n"), 60));
    error_set(error, EXIT_BAD_INPUT, "line %d: %s, near `%s`; %s", line_at(text, at), what, nearby,
              fix);
}

static cJSON *parse(const char *text, const DocumentKind *kind, GArray *key_lines, GError **error)
{
    if (!scan(text, kind, key_lines, error))
        return NULL;
    const char *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, false);
    if (!json) {
        refuse_at(text, end, "this is not valid JSON",
                  "put keys and times in double quotes, and a comma after each value but the last",
                  error);
        return NULL;
    }
    end += strspn(end, " \t\r\n");
    if (*end) {
        refuse_at(text, end, "there is more after the JSON's end", "remove it", error);
        g_clear_pointer(&json, cJSON_Delete);
    }
    return json;
}

cJSON *document_parse(const char *text, GArray *key_lines, GError **error)
{
    if (!text[strspn(text, " \t\r\n")]) {
        error_set(error, EXIT_BAD_INPUT, "it is empty; write a JSON object like {\"stock\": 20}");
        return NULL;
    }
    return parse(text, &scenario_kind, key_lines, error);
}

char *document_read_text(const char *path, const DocumentKind *kind, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(path, kind, bytes, error) || !check_size(bytes, kind, error) ||
        !decode(bytes, error))
        return NULL;
    if (!bytes->str[strspn(bytes->str, " \t\r\n")]) {
        error_set(error, EXIT_BAD_INPUT, "it is empty; %s", kind->if_unreadable);
        return NULL;
    }
    return g_string_free(g_steal_pointer(&bytes), FALSE);
}

cJSON *document_load(const char *path, const DocumentKind *kind, GError **error)
{
    g_autofree char *text = document_read_text(path, kind, error);
    return text ? parse(text, kind, NULL, error) : NULL;
}
