/* calls.json: how a library calls each of its scripts, and which replies it takes for yes. */
#pragma once

#include "scenario/value.h"

#define CALLS_FILE "calls.json"

enum { MOST_CALL_WORDS = 32 };

/* What one script may be given. Both lists end in NULL. */
typedef struct {
    const char *name;                /* its member in the file */
    const char *const *placeholders; /* with their braces; the first is "{key}" */
    const char *const *default_args;
    bool takes_secrets; /* {env:NAME} too */
} CallKind;

typedef struct {
    const CallKind *kind;
    char *words[MOST_CALL_WORDS]; /* its KEYS and then its ARGV, with their placeholders */
    /* For a word that is one placeholder and nothing else, its index + 1; or else 0. */
    uint8_t whole[MOST_CALL_WORDS];
    int word_count, key_count;
    unsigned uses, word_uses[MOST_CALL_WORDS]; /* a bit for each placeholder */
    /* The replies that mean yes, as text, with NULL for nil. NULL if all but nil and 0 do. */
    GPtrArray *yes;
} ScriptCall;

/* The file's object, whose members must be among `names`. It is empty if there is no such file. */
cJSON *calls_load(const char *path, const char *const *names, GError **error);

/* Reads the kind's member of that object; the defaults fill in what it leaves out. */
bool call_read(const cJSON *calls, const CallKind *kind, ScriptCall *call, GError **error);
void call_clear(ScriptCall *call);

/* A call's words, filled in. They live as long as this, the call and the values do. */
typedef struct {
    const char *words[MOST_CALL_WORDS];
    GPtrArray *built; /* or NULL */
} CallWords;

/* Whether this word of the call has {env:NAME}, and so must not be shown once it is filled in. */
bool call_word_is_secret(const ScriptCall *call, int index);

/* `values` has a text for each of the kind's placeholders. */
void call_fill(const ScriptCall *call, const char *const *values, CallWords *words);
void call_words_clear(CallWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallWords, call_words_clear)
