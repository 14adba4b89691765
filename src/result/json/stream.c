#include "result/json/stream.h"

#include <string.h>

void stream_close(JsonStream *stream, int depth)
{
    g_assert(depth <= stream->depth);
    for (; stream->depth > depth; stream->depth--)
        g_string_append_c(stream->text, '}');
}

/* Keys are our own words, so they need no escapes. */
void stream_key(JsonStream *stream, int depth, const char *key)
{
    GString *text = stream->text;
    stream_close(stream, depth);
    if (text->str[text->len - 1] != '{')
        g_string_append_c(text, ',');
    g_string_append_c(text, '"');
    g_string_append(text, key);
    g_string_append_c(text, '"');
    g_string_append_c(text, ':');
}

void stream_enter(JsonStream *stream, int depth, const char *key)
{
    if (stream->depth > depth && strcmp(stream->keys[depth], key) == 0)
        return;
    g_assert(depth < STREAM_DEPTH);
    stream_key(stream, depth, key);
    g_string_append_c(stream->text, '{');
    g_strlcpy(stream->keys[stream->depth++], key, sizeof stream->keys[0]);
}

void json_append_tree(GString *text, const cJSON *tree)
{
    if (cJSON_IsRaw(tree)) {
        g_string_append(text, tree->valuestring);
        return;
    }
    char *compact = cJSON_PrintUnformatted(tree);
    g_autofree char *valid = g_utf8_make_valid(compact, -1);
    g_string_append(text, valid);
    cJSON_free(compact);
}

void json_append_string(GString *text, const char *string)
{
    const char *end = string;
    while ((signed char)*end >= ' ' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        json_append_tree(text, &(cJSON){.type = cJSON_String, .valuestring = (char *)string});
        return;
    }
    g_string_append_c(text, '"');
    g_string_append_len(text, string, end - string);
    g_string_append_c(text, '"');
}
