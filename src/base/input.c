#include "base/input.h"

#include "base/encoding.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, MOST_GIGABYTES = 8, MOST_EXPANSION = 200, LONGEST_CUT_LINE = 512 << 20 };
/* Up to this size gzip may expand as it likes: a column of equal times packs a thousandfold. */
#define HARMLESS_SIZE (INT64_C(128) << 20)

/* Bytes move from `packed` through `encoded` to `text`. */
struct Input {
    int descriptor;
    GChecksum *checksum;
    int64_t bytes_read, bytes_unpacked;
    bool ended, forgives, skips_checksum;

    GString *packed;
    bool is_gzip, inside_gzip;
    z_stream gzip;

    GString *encoded;
    Decoder decoder;

    GString *text, *head;
    size_t at;
    int64_t line_number;
    size_t cut; /* how much is left out of the line at hand */
};

static Input *input_new(int descriptor)
{
    Input *input = g_new0(Input, 1);
    input->descriptor = descriptor;
    input->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    input->packed = g_string_new(NULL);
    input->encoded = g_string_new(NULL);
    input->text = g_string_new(NULL);
    input->head = g_string_new(NULL);
    return input;
}

void input_free(Input *input)
{
    if (!input)
        return;
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->is_gzip)
        inflateEnd(&input->gzip);
    g_checksum_free(input->checksum);
    g_string_free(input->packed, TRUE);
    g_string_free(input->encoded, TRUE);
    g_string_free(input->text, TRUE);
    g_string_free(input->head, TRUE);
    g_free(input);
}

/* Fills `packed` with a chunk, or with what remains of the file. */
static bool read_chunk(Input *input, GError **error)
{
    struct pollfd waits[] = {{input->descriptor, POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}};
    g_string_set_size(input->packed, CHUNK);
    size_t filled = 0;
    for (ssize_t got = 1; got > 0 && filled < CHUNK; filled += (size_t)got) {
        poll(waits, G_N_ELEMENTS(waits), -1);
        if (interrupt_requested())
            return no_answer(error, "interrupted");
        got = read(input->descriptor, input->packed->str + filled, CHUNK - filled);
        if (got < 0)
            return bad_input(error, "cannot be read: %s", g_strerror(errno));
    }
    g_string_truncate(input->packed, filled);
    if (!input->skips_checksum)
        g_checksum_update(input->checksum, (const guchar *)input->packed->str, (gssize)filled);
    input->bytes_read += (int64_t)filled;
    input->ended = filled < CHUNK;
    return true;
}

static bool inflate_chunk(Input *input, GError **error)
{
    z_stream *gzip = &input->gzip;
    gzip->next_in = (Bytef *)input->packed->str;
    gzip->avail_in = (uInt)input->packed->len;
    while (gzip->avail_in > 0) {
        size_t before = input->encoded->len;
        g_string_set_size(input->encoded, before + CHUNK);
        gzip->next_out = (Bytef *)input->encoded->str + before;
        gzip->avail_out = CHUNK;
        int status = inflate(gzip, Z_NO_FLUSH);
        g_string_truncate(input->encoded, before + CHUNK - gzip->avail_out);
        if (status != Z_OK && status != Z_STREAM_END)
            return bad_input(error, "its gzip data is damaged; copy or export it again");
        input->inside_gzip = status == Z_OK;
        if (status == Z_STREAM_END)
            inflateReset(gzip); /* files joined with cat */
    }
    return true;
}

static bool unpack(Input *input, GError **error)
{
    if (input->bytes_read <= CHUNK && g_str_has_prefix(input->packed->str, "\x1f\x8b"))
        input->is_gzip = inflateInit2(&input->gzip, 16 + MAX_WBITS) == Z_OK;

    size_t before = input->encoded->len;
    if (!input->is_gzip)
        g_string_append_len(input->encoded, input->packed->str, (gssize)input->packed->len);
    else if (!inflate_chunk(input, error))
        return false;

    input->bytes_unpacked += (int64_t)(input->encoded->len - before);
    if (input->bytes_unpacked > MAX(HARMLESS_SIZE, MOST_EXPANSION * input->bytes_read))
        return bad_input(error, "it unpacks to over %d times its size, which is the limit",
                         MOST_EXPANSION);
    if (input->bytes_unpacked > (int64_t)MOST_GIGABYTES << 30)
        return bad_input(error, "it has over %d GB of text, which is the limit; use a part",
                         MOST_GIGABYTES);
    return true;
}

static bool refill(Input *input, GError **error)
{
    g_string_erase(input->text, 0, (gssize)input->at);
    input->at = 0;
    return read_chunk(input, error) && unpack(input, error) &&
           decoder_feed(&input->decoder, input->encoded, input->ended, input->text, error);
}

static void keep_head(Input *input)
{
    const GString *text = input->text;
    size_t start = byte_order_mark_length(text->str), end = MIN(text->len, CHUNK);
    if (end < text->len || !input->ended) {
        size_t whole = end;
        while (whole > start && text->str[whole - 1] != '\n' && text->str[whole - 1] != '\r')
            whole--;
        end = whole > start ? whole : end;
    }
    g_string_append_len(input->head, text->str + start, (gssize)(end - start));
}

Input *input_open(const char *path, GError **error)
{
    int descriptor = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error_set(error, EXIT_BAD_INPUT, "cannot be opened: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Input) input = input_new(descriptor);
    if (!refill(input, error))
        return NULL;
    keep_head(input);
    return g_steal_pointer(&input);
}

const GString *input_head(const Input *input)
{
    return input->head;
}

Input *input_preview(const Input *input)
{
    Input *preview = input_new(-1);
    g_string_assign(preview->text, input->head->str);
    preview->ended = true;
    return preview;
}

void input_forgive_damage(Input *input)
{
    input->forgives = true;
}

void input_skip_checksum(Input *input)
{
    input->skips_checksum = true;
}

/* The line at hand has `length` bytes before its ending or a zero byte. Returns whether it changed.
 */
static bool mend_line(Input *input, size_t length)
{
    char *line = input->text->str + input->at;
    size_t left = input->text->len - input->at;
    if (length > LONGEST_LINE && input->cut < LONGEST_CUT_LINE) {
        input->cut += length - 2 * (size_t)CHUNK;
        g_string_erase(input->text, (gssize)input->at + CHUNK,
                       (gssize)(length - 2 * (size_t)CHUNK));
        return true;
    }
    if (length == left || line[length])
        return false;
    for (size_t i = length; i < left; i++)
        line[i] = (char)(line[i] ? line[i] : '?');
    return true;
}

/* LF, CRLF, a lone CR, or the CR CR LF that Python's csv module can write on Windows. */
static size_t ending_length(const char *ending)
{
    size_t returns = ending[0] != '\r' ? 0 : ending[1] != '\r' ? 1 : 2;
    return ending[returns] == '\n' ? returns + 1 : MIN(returns, 1);
}

char *input_line(Input *input, GError **error)
{
    for (;;) {
        char *line = input->text->str + input->at;
        size_t left = input->text->len - input->at, length = strcspn(line, "\r\n");
        if (input->forgives && mend_line(input, length))
            continue;
        if (input->ended && input->inside_gzip && !input->forgives) {
            error_set(error, EXIT_BAD_INPUT,
                      "its gzip data is incomplete; copy or export it again");
            return NULL;
        }
        if (length < left && !line[length]) {
            (void)bad_line(error, input->line_number + 1, "%s",
                           "it has a zero byte, so this is not text");
            return NULL;
        }
        if (length > LONGEST_LINE) {
            (void)bad_line(error, input->line_number + 1,
                           "it is longer than %d MB, which is the limit",
                           (input->forgives ? LONGEST_CUT_LINE : LONGEST_LINE) >> 20);
            return NULL;
        }
        if (input->ended && left == 0)
            return NULL;
        if (input->ended || length + strlen("\r\r\n") <= left) {
            input->at += length + ending_length(line + length);
            input->line_number++;
            input->cut = 0;
            line[length] = '\0';
            return line + byte_order_mark_length(line); /* joined files have marks inside */
        }
        if (!refill(input, error))
            return NULL;
    }
}

int64_t input_line_number(const Input *input)
{
    return input->line_number;
}

char *input_checksum(Input *input)
{
    return g_strdup(g_checksum_get_string(input->checksum));
}

Label excerpt(const char *text)
{
    enum { ROOM = sizeof(Label) - sizeof "..." };
    g_autofree char *start = g_strndup(text, 2 * sizeof(Label));
    g_autofree char *printable = text_printable(start);
    if (strlen(printable) <= ROOM)
        return label_printf("%s", printable);
    *g_utf8_find_prev_char(printable, printable + ROOM + 1) = '\0';
    return label_printf("%s...", printable);
}
