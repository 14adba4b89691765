#include "traffic/monitor_line.h"

#include "traffic/operation.h"

#include <string.h>

/* Reads 1 to `most` digits, and returns what follows; or NULL. */
static const char *read_digits(const char *text, int most, int64_t *value)
{
    const char *at = text;
    int64_t sum = 0;
    for (; at < text + most && *at >= '0' && *at <= '9'; at++)
        sum = sum * 10 + (*at - '0');
    *value = sum;
    return at > text ? at : NULL;
}

const char *monitor_line_time(const char *line, Micros *at)
{
    enum { MOST_SECOND_DIGITS = 11, DECIMALS = 6 };
    int64_t seconds = 0, micros = 0;
    while (*line == ' ' || *line == '\t' || *line == '+') /* The protocol's own lines have a +. */
        line++;
    const char *point = read_digits(line, MOST_SECOND_DIGITS, &seconds);
    const char *end = point && *point == '.' ? read_digits(point + 1, DECIMALS, &micros) : NULL;
    *at = seconds * SECOND + micros;
    return end && end == point + 1 + DECIMALS ? end : NULL;
}

/* Turns the escape after a backslash into its byte, and returns what follows; or NULL. */
static char *unescape(char *text, char *byte)
{
    static const char letters[] = "\"\\nrtab", bytes[] = "\"\\\n\r\t\a\b";
    if (text[0] == 'x' && g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])) {
        *byte = (char)(g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2]));
        return text + 3;
    }
    for (size_t i = 0; letters[i]; i++) {
        if (text[0] == letters[i]) {
            *byte = bytes[i];
            return text + 1;
        }
    }
    return NULL;
}

/* Reads the word after an opening quote, and returns what follows its closing one; or NULL. */
static char *read_word(char *start, Bytes *word)
{
    char *from = start + strcspn(start, "\"\\"), *to = from;
    while (from && *from != '"') {
        if (*from == '\\')
            from = unescape(from + 1, to++);
        else if (*from)
            *to++ = *from++;
        else
            return NULL;
    }
    if (!from)
        return NULL;
    *to = '\0';
    *word = (Bytes){start, (size_t)(to - start)};
    return from + 1;
}

static bool is_blank(const char *text)
{
    return !*text || !text[strspn(text, " \t")];
}

static bool read_words(char *rest, GArray *words, TrafficCommand *command)
{
    for (command->count = 0; rest[0] == ' ' && rest[1] == '"';) {
        if ((guint)command->count == words->len)
            g_array_set_size(words, 2 * words->len + 16);
        Bytes *word = &g_array_index(words, Bytes, command->count++);
        command->words = (Bytes *)(void *)words->data;
        rest = read_word(rest + 2, word);
        if (!rest)
            return false;
        if (command->count == 1 && !verb_named(*word)) {
            const char *last_quote = strrchr(rest, '"');
            return is_blank(last_quote ? last_quote + 1 : rest);
        }
    }
    return command->count && is_blank(rest);
}

bool monitor_line_parse(char *line, GArray *words, TrafficCommand *command)
{
    enum { MOST_DB_DIGITS = 9 };
    int64_t db = 0;
    const char *at = monitor_line_time(line, &command->at);
    if (!at || at[0] != ' ' || at[1] != '[')
        return false;
    at = read_digits(at + 2, MOST_DB_DIGITS, &db);
    if (!at || *at != ' ')
        return false;

    /* An IPv6 address has brackets of its own, so the client ends at the first word. */
    char *client = line + (at + 1 - line), *quote = strchr(client, '"');
    if (!quote || quote - client < 3 || quote[-1] != ' ' || quote[-2] != ']')
        return false;
    quote[-2] = '\0';
    command->db = (int)db;
    command->client = (Bytes){client, (size_t)(quote - 2 - client)};
    command->is_from_script = command->client.length == 3 && memcmp(client, "lua", 3) == 0;
    return read_words(quote - 1, words, command);
}

void monitor_line_write(GString *line, const TrafficCommand *command)
{
    g_string_append_printf(line, "%" G_GINT64_FORMAT ".%06d [%d %s]", command->at / SECOND,
                           (int)(command->at % SECOND), command->db, command->client.text);
    for (const Bytes *word = command->words; word < command->words + command->count; word++) {
        g_string_append(line, " \"");
        for (const char *byte = word->text; byte < word->text + word->length; byte++) {
            if (g_ascii_isprint(*byte) && *byte != '"' && *byte != '\\')
                g_string_append_c(line, *byte);
            else
                g_string_append_printf(line, "\\x%02x", (uint8_t)*byte);
        }
        g_string_append_c(line, '"');
    }
    g_string_append_c(line, '\n');
}
