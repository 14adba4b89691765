/*
 * One description of a struct's JSON serves to write it and to read it:
 *
 *     hold->n = codec_count(codec, "n", hold->n);
 *
 * In writing, each call adds the value under the key, and returns it. In reading, it returns what
 * the key holds. The first thing wrong sets the error; calls after that return harmless values.
 */
#pragma once

#include "base/duration.h"
#include "result/json/stream.h"

#include <cJSON.h>

typedef struct Codec {
    cJSON *object;
    bool is_reading;
    GError **error;
    /* Where the object is, for messages: at `key` in the parent, and then at `index`, unless -1. */
    const struct Codec *parent;
    const char *key;
    int index;
    /* An item of a list is written as text. It has no `object`, and must be written in order. */
    JsonStream *stream;
    int depth;
} Codec;

/* Only for writing: adds a value that is JSON already. */
void codec_put(const Codec *codec, const char *key, const char *json);

/* For what may be left out: in writing, `is_there`; in reading, whether the key is and not null. */
bool codec_has(const Codec *codec, const char *key, bool is_there);

/* The same, but what is not there is written as null. */
bool codec_unless_null(const Codec *codec, const char *key, bool is_there);

/* The object at `key`. */
Codec codec_enter(const Codec *codec, const char *key);

int64_t codec_between(const Codec *codec, const char *key, int64_t value, int64_t least,
                      int64_t most);
int64_t codec_count(const Codec *codec, const char *key, int64_t value);
bool codec_flag(const Codec *codec, const char *key, bool value);

/* In milliseconds, to the microsecond. For the second, null stands for the value `none`. */
Micros codec_time(const Codec *codec, const char *key, Micros value);
Micros codec_time_or(const Codec *codec, const char *key, Micros value, Micros none);

/* A time as the report writes it. */
Label codec_time_text(Micros value);

/* To twelve digits, in multiples of `unit`: MILLISECOND for a time, and otherwise 1. */
double codec_real(const Codec *codec, const char *key, double value, double unit);
double codec_share(const Codec *codec, const char *key, double value);

/* `names` ends in NULL. */
int codec_choice(const Codec *codec, const char *key, int value, const char *const *names);

/* What these three read is the caller's to free. Null stands for NULL, in the last two. */
char *codec_text(const Codec *codec, const char *key, char *value);
char *codec_optional_text(const Codec *codec, const char *key, char *value);
cJSON *codec_tree(const Codec *codec, const char *key, cJSON *object);

/* An array of at most `room` numbers from 0 to `most`. Returns how many there are. */
guint codec_numbers(const Codec *codec, const char *key, double *numbers, guint count, guint room,
                    double most);

/* An array of strings, and one of objects. Reading appends to the list. */
void codec_texts(const Codec *codec, const char *key, GPtrArray *texts);
typedef void ItemCoder(const Codec *codec, void *item);
void codec_list(const Codec *codec, const char *key, GArray *list, ItemCoder *code_item);

/* In reading, refuses what is at `key`, which `must_be` something else: "a list". */
void codec_refuse(const Codec *codec, const char *key, const char *must_be);
