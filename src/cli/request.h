/* What the user typed after a command's name. */
#pragma once

#include "cli/option.h"
#include "scenario/draft.h"

typedef struct Subcommand Subcommand;

typedef struct {
    const Option *option;
    char *value; /* "true" for an option that takes none */
} Given;

typedef struct {
    const Subcommand *command;
    GArray *options;       /* of Option: all that the command takes */
    GArray *given;         /* of Given, in the order typed */
    GStrv operands;        /* never NULL */
    GPtrArray *inputs;     /* the paths of the files that it reads, which no output may overwrite */
    OwnUpdate *own_update; /* once a draft has needed it; or NULL */
    OwnLock *own_lock;     /* once a draft has needed it; or NULL */
    Draft *draft;          /* of request_scenario, kept so that a later error can name its line */
    ExitCode exit_code;    /* for a command that succeeds to set */
} Request;

/* `words` begins with the command's name, and ends in NULL. */
Request *request_parse(const Subcommand *command, char **words, GError **error);
void request_free(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)

/* The last value of the option, or else its variable's; NULL if there is none. */
const char *request_value(const Request *request, const char *name);

/* Every value of the option, or else its variable's words; NULL if there is none. */
GStrv request_values(const Request *request, const char *name);

/* Whether the option was typed. Its variable does not count. */
bool request_has(const Request *request, const char *name);

/* These two leave the value as it is if the option was not given. */
bool request_count(const Request *request, const char *name, int64_t least, int64_t most,
                   int64_t *count, GError **error);
bool request_duration(const Request *request, const char *name, Micros least, Micros *duration,
                      GError **error);

/* For a server that may be in real use: the variable counts only with `--redis env`. Or NULL. */
bool request_redis(const Request *request, const char **url, GError **error);

/* Puts "--name: " before the error, and is false. */
bool blame_option(const char *name, GError **error);

/* The scenario `source`, which may be NULL, with the options' keys laid over it. */
Draft *request_draft(Request *request, const char *source, GError **error);

/* The same for the only operand, resolved. */
Scenario *request_scenario(Request *request, GError **error);
