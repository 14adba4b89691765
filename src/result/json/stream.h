/*
 * JSON that is written straight into text. A report's lists may have a million values, and a tree
 * of cJSON nodes for each item would cost more than the sale did.
 */
#pragma once

#include <cJSON.h>
#include <glib.h>

enum { STREAM_DEPTH = 8 };

typedef struct {
    GString *text;
    int depth; /* how many objects are open, inside the outermost */
    char keys[STREAM_DEPTH][48];
} JsonStream;

/* Starts a member of the object at `depth`, which closes those inside it. The value comes next. */
void stream_key(JsonStream *stream, int depth, const char *key);

/* Opens an object at `key` of the one at `depth`, unless it is still open. */
void stream_enter(JsonStream *stream, int depth, const char *key);

/* Closes the objects inside the one at `depth`. */
void stream_close(JsonStream *stream, int depth);

/* Both write valid UTF-8, though a file's name or a server's message may be in any encoding. */
void json_append_tree(GString *text, const cJSON *tree);
void json_append_string(GString *text, const char *string);
