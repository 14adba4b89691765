/*
 * The scenario's keys. One row drives a key's JSON, its option and help, its validation, its echo
 * in the report, and its part of the JSON Schema.
 */
#pragma once

#include "scenario/scenario.h"

typedef struct Key Key;

/* How one kind of value gets into and out of a Scenario. */
typedef struct {
    const char *placeholder; /* for the help: "TIME" */
    bool (*read)(const Key *key, const cJSON *value, Scenario *scenario, GError **error);
    cJSON *(*write)(const Key *key, const Scenario *scenario); /* NULL if it is absent */
    void (*clear)(const Key *key, Scenario *scenario);         /* may be NULL */
} KeyType;

/* A word that stands for a figure: "unlimited". */
typedef struct {
    const char *word;
    int64_t value;
} KeyWord;

struct Key {
    const char *name;
    const KeyType *type;
    size_t offset;        /* of its field in Scenario */
    const char *fallback; /* the default, as an option would give it; NULL if that is absent */
    const char *help;
    int64_t least, most;        /* of a count, a duration, or a text's length */
    const KeyWord *words;       /* ends in a NULL word; the first for a figure is written back */
    const char *const *choices; /* in the order of the field's enum */
    int64_t absent;             /* a duration's field when it has no value and no fallback */
    bool leaves_sale_alone;     /* so that a built-in's `expect` still applies */
};

extern const KeyType key_text, key_name, key_count, key_duration, key_ttl, key_choice, key_truth,
    key_arrival, key_work, key_retry, key_preset, key_faults, key_expect, key_range, key_share,
    key_popularity;

extern const Key keys[];
extern const size_t key_total;

/* By its name in a file. */
const Key *key_find(const char *name, GError **error);

/* "on-lost-lock" */
Label key_option(const Key *key);

static inline void *key_field(const Key *key, const Scenario *scenario)
{
    return (char *)scenario + key->offset;
}

/* For a KeyType's functions, which all have a `key` and a `scenario`. */
#define FIELD_AS(type) (*(type *)key_field(key, scenario))

/* Replaces the key's field. `scenario` is zeroed, or was filled by this function. */
bool key_read(const Key *key, const cJSON *value, Scenario *scenario, GError **error);
bool key_read_text(const Key *key, const char *text, Scenario *scenario, GError **error);
