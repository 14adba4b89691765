#include "traffic/extract.h"

#include "traffic/monitor_line.h"
#include "traffic/operation.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

enum { MOST_WORDS = 520, MOST_CALLS = 2000, NOT_KEPT = -2, ALWAYS_KEPT = -1 };

/*
 * Which families are locks shows only at the end. Until then the lines wait in a file with no
 * name, each after the numbers of the families that it concerns: "3,7 1700000001.000000 [0 ...".
 */
struct Extract {
    Traffic *traffic;
    const char *const *stock_keys;
    FILE *spool;
    GHmac *secret;
    Micros first, last;
    /* The latest command and its script's calls. Whether they matter shows once they have run. */
    GArray *commands, *words;
    GStringChunk *texts;
    GString *lines, *tags;
};

Extract *extract_new(Traffic *traffic, const char *const *stock_keys, GError **error)
{
    FILE *spool = tmpfile();
    if (!spool) {
        error_set(error, EXIT_NO_ANSWER, "--save needs a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *secret = g_uuid_string_random();
    Extract *extract = g_new(Extract, 1);
    *extract = (Extract){
        .traffic = traffic,
        .stock_keys = stock_keys,
        .spool = spool,
        .secret = g_hmac_new(G_CHECKSUM_MD5, (const guchar *)secret, strlen(secret)),
        .commands = g_array_new(FALSE, FALSE, sizeof(TrafficCommand)),
        .words = g_array_new(FALSE, FALSE, sizeof(Bytes)),
        .texts = g_string_chunk_new(1 << 16),
        .lines = g_string_new(NULL),
        .tags = g_string_new(NULL),
    };
    return extract;
}

void extract_free(Extract *extract)
{
    if (!extract)
        return;
    (void)fclose(extract->spool);
    g_hmac_unref(extract->secret);
    g_array_unref(extract->commands);
    g_array_unref(extract->words);
    g_string_chunk_free(extract->texts);
    g_string_free(extract->lines, TRUE);
    g_string_free(extract->tags, TRUE);
    g_free(extract);
}

static Bytes copy_of(const Extract *extract, Bytes bytes)
{
    return (Bytes){g_string_chunk_insert_len(extract->texts, bytes.text, (gssize)bytes.length),
                   bytes.length};
}

/* It is a number, a word, short or long if the original is, since the audit goes by those. */
static Bytes stand_in(const Extract *extract, Bytes word)
{
    guint8 digest[16];
    gsize size = sizeof digest;
    g_autoptr(GHmac) hmac = g_hmac_copy(extract->secret);
    g_hmac_update(hmac, (const guchar *)word.text, (gssize)word.length);
    g_hmac_get_digest(hmac, digest, &size);

    int64_t number = 0;
    bool is_number = bytes_to_integer(word, &number);
    bool is_letters = strspn(word.text, G_CSET_a_2_z G_CSET_A_2_Z) == word.length;
    size_t length = word.length < 4    ? 3
                    : word.length < 8  ? 7
                    : word.length == 8 ? 8
                    : word.length < 32 ? 16
                                       : 32;
    char text[33] = {0};
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(is_number ? '0' + digest[i % size] % 10 : 'a' + digest[i % size] % 26);
    if (!is_number && !is_letters)
        text[0] = '#';
    return copy_of(extract, (Bytes){text, length});
}

static int tag_of(const Extract *extract, int db, Bytes key)
{
    const Family *family = traffic_family_of(extract->traffic, db, key);
    return family ? family->index : bytes_match(key, extract->stock_keys) ? ALWAYS_KEPT : NOT_KEPT;
}

/* The key itself, its times and options, and the figures of a stock. */
static bool is_shown(const Verb *verb, const Operation *operation, int place, Bytes word, int tag)
{
    int64_t figure = 0;
    bool is_value = word.text == operation->value.text || word.text == operation->expected.text;
    if (is_value)
        return (tag == ALWAYS_KEPT || verb->kind == OP_ADD) && bytes_to_integer(word, &figure);
    return word.text == operation->key.text || place == verb->time_at ||
           (verb->options_at && place >= verb->options_at && operation->condition != IF_OTHER);
}

/* A command on several keys is written once for each that matters, with the others hidden. */
static void write_operations(Extract *extract, const TrafficCommand *command, const Verb *verb)
{
    Operation operation;
    for (int i = 0; operation_of(command, verb, i, &operation); i++) {
        int tag = tag_of(extract, command->db, operation.key);
        if (tag == NOT_KEPT)
            continue;
        Bytes words[MOST_WORDS] = {command->words[0]};
        TrafficCommand copy = *command;
        copy.words = words;
        copy.count = verb->stride ? MIN(command->count, 1 + 2 * verb->stride) : command->count;
        for (int place = 1; place < copy.count; place++) {
            bool is_filler = verb->stride && place > verb->stride;
            Bytes word = is_filler ? (Bytes){"...", 3} : command->words[place + i * verb->stride];
            words[place] = is_filler || is_shown(verb, &operation, place, word, tag)
                               ? word
                               : stand_in(extract, word);
        }
        g_string_append_printf(extract->lines, "%d ", tag);
        g_string_append_printf(extract->tags, "%s%d", extract->tags->len ? "," : "", tag);
        monitor_line_write(extract->lines, &copy);
    }
}

static void write_script(Extract *extract, const TrafficCommand *command)
{
    enum { KEY_COUNT_AT = 2 };
    Bytes words[MOST_WORDS] = {command->words[0]};
    for (int place = 1; place < command->count; place++) {
        Bytes word = command->words[place];
        const Family *family = traffic_family_of(extract->traffic, command->db, word);
        bool is_lock = family && family_is_lock(family);
        words[place] = place == KEY_COUNT_AT || is_lock ? word : stand_in(extract, word);
    }
    TrafficCommand copy = *command;
    copy.words = words;
    monitor_line_write(g_string_append_c(extract->tags, ' '), &copy);
    (void)fputs(extract->tags->str, extract->spool);
}

static void spool_commands(Extract *extract)
{
    TrafficCommand *commands = (TrafficCommand *)(void *)extract->commands->data;
    const Bytes *words = (Bytes *)(void *)extract->words->data;
    bool is_script = false;
    for (guint i = 0; i < extract->commands->len; words += commands[i++].count) {
        commands[i].words = words;
        const Verb *verb = verb_named(words[0]);
        is_script |= verb->kind == OP_SCRIPT;
        if (verb->kind == OP_FLUSH && !is_script) {
            g_string_append_printf(extract->lines, "%d ", ALWAYS_KEPT);
            monitor_line_write(extract->lines, &commands[i]);
        } else if (verb->kind != OP_SCRIPT && verb->kind != OP_FLUSH) {
            write_operations(extract, &commands[i], verb);
        }
    }
    if (is_script && extract->lines->len)
        write_script(extract, &commands[0]);
    if (extract->lines->len)
        (void)fputs(extract->lines->str, extract->spool);
    g_array_set_size(extract->commands, 0);
    g_array_set_size(extract->words, 0);
    g_string_chunk_clear(extract->texts);
    g_string_truncate(extract->lines, 0);
    g_string_truncate(extract->tags, 0);
}

void extract_end(Extract *extract)
{
    traffic_flush(extract->traffic);
    if (extract->commands->len)
        spool_commands(extract);
}

void extract_add(void *context, const TrafficCommand *command)
{
    Extract *extract = context;
    extract->first = extract->first ? extract->first : command->at;
    extract->last = MAX(extract->last, command->at);
    if (!command->is_from_script)
        extract_end(extract);
    if (!verb_named(command->words[0]) || extract->commands->len == MOST_CALLS)
        return;
    TrafficCommand copy = *command;
    copy.client = copy_of(extract, command->client);
    copy.count = MIN(command->count, MOST_WORDS);
    for (int i = 0; i < copy.count; i++) {
        Bytes word = copy_of(extract, command->words[i]);
        g_array_append_val(extract->words, word);
    }
    g_array_append_val(extract->commands, copy);
}

/* Where the kept lines go. */
typedef struct {
    FILE *file;
    Capture *capture;
} Outlet;

static void put_line(const Outlet *outlet, char *line)
{
    (void)fputs(line, outlet->file);
    line[strcspn(line, "\n")] = '\0';
    capture_add_line(outlet->capture, line);
}

/* The audit goes by how long the capture had run, so its start and its end are marked. */
static void write_mark(const Outlet *outlet, Micros at)
{
    TrafficCommand mark = {
        .at = at, .client = {"flashlock", 9}, .count = 1, .words = &(Bytes){"PING", 4}};
    g_autoptr(GString) line = g_string_new(NULL);
    monitor_line_write(line, &mark);
    if (at)
        put_line(outlet, line->str);
}

static void copy_kept_lines(const Extract *extract, const Outlet *outlet)
{
    const GPtrArray *families = traffic_families(extract->traffic);
    char *line = NULL;
    size_t room = 0;
    rewind(extract->spool);
    while (getline(&line, &room, extract->spool) > 0) {
        bool is_kept = false;
        char *rest = line - 1;
        do {
            long tag = strtol(rest + 1, &rest, 10);
            is_kept |= tag == ALWAYS_KEPT || family_is_lock(families->pdata[tag]);
        } while (*rest == ',');
        if (is_kept)
            put_line(outlet, rest + 1);
    }
    free(line);
}

bool extract_save(Extract *extract, const char *path, Capture *again, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    bool is_spooled = fflush(extract->spool) == 0 && !ferror(extract->spool);
    int descriptor = is_spooled ? g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600) : -1;
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (file) {
        Outlet outlet = {file, again};
        put_line(&outlet, (char[]){"OK\n"});
        write_mark(&outlet, extract->first);
        copy_kept_lines(extract, &outlet);
        write_mark(&outlet, extract->last);
        bool is_written = !ferror(file);
        if (fclose(file) == 0 && is_written && g_rename(draft, path) == 0)
            return true;
    }
    int cause = errno;
    if (descriptor >= 0)
        g_unlink(draft);
    g_autofree char *name = text_printable(path);
    return no_answer(error, "--save: %s cannot be written: %s", name, g_strerror(cause));
}
