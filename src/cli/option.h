/* An option is one row, which drives its parsing, its help, the man page and the completion. */
#pragma once

#include "result/report.h"
#include "scenario/key.h"

/* The sets of options that commands share. */
typedef enum {
    OPTIONS_KEYS = 1 << 0,     /* every scenario key, and --fault */
    OPTIONS_RUNS = 1 << 1,     /* --runs and --jobs */
    OPTIONS_SERVERS = 1 << 2,  /* --engine, and the user's own servers */
    OPTIONS_REPORT = 1 << 3,   /* forms of any report */
    OPTIONS_TABLES = 1 << 4,   /* forms of the reports of `run` and `compare` */
    OPTIONS_SHOP = 1 << 7,     /* the user's own service */
    OPTIONS_OWN_LOCK = 1 << 8, /* the user's own lock; it comes with the keys */
} OptionSets;

typedef struct {
    const char *name;        /* without its dashes */
    const char *placeholder; /* for its value; NULL if it takes none. FILE and DIR complete so. */
    const char *help;
    OptionSets set;
    const char *const *choices;            /* ends in NULL; or NULL */
    const char *variable;                  /* in the environment, which gives its default */
    bool is_repeated_in_advice;            /* suggested commands carry it, less any password */
    char *(*render)(const Report *report); /* its value is a file to write this to */
    const Key *key;                        /* it sets this scenario key */
} Option;

/* Of Option: `own`, which may be NULL and ends in a NULL name, and then those of the sets. */
GArray *options_gather(const Option *own, OptionSets sets);

/* NULL if there is none of that name. */
const Option *options_find(const GArray *options, const char *name);

/* The names that the option takes, ending in NULL; NULL if it takes other values. */
GStrv option_choices(const Option *option);

/* Its help, with its choices and its default. */
char *option_describe(const Option *option);

/* "--ttl TIME" */
Label option_synopsis(const Option *option);
