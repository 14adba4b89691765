/* The inside of a Draft, for the files that fill it and the one that resolves it. */
#pragma once

#include "scenario/draft.h"
#include "scenario/key.h"

/* What was given for one key. */
typedef struct {
    cJSON *value; /* NULL if nothing was */
    int line;     /* in the file; 0 if an option gave it */
    char *option; /* the text of the option that gave it; NULL if a file did */
} Setting;

struct Draft {
    char *source; /* NULL for the defaults */
    bool is_builtin;
    int64_t random_seed;
    const OwnLock *own_lock;
    const OwnUpdate *own_update;
    Setting *settings;          /* one for each of keys[] */
    cJSON *added_faults;        /* the texts of --fault */
    cJSON *added_expectations;  /* the texts of --expect */
    GHashTable *measured_times; /* the files read so far, shared by all copies */
};

/* Adds "line 3: ttl: " or "--ttl: " to the error. */
void setting_blame(const Setting *setting, const Key *key, GError **error);

/* The file that a `work` or `retry` of "@FILE" names; otherwise NULL. */
const char *setting_file(const Key *key, const cJSON *value);
