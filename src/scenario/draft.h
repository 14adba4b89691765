/* A scenario on its way in: the keys of a file, with the options' keys laid over them. */
#pragma once

#include "scenario/scenario.h"

typedef struct Draft Draft;

/* `source` is a file, a built-in's name, or NULL for the defaults. */
Draft *draft_load(const char *source, GError **error);

/* It opens no file, even one that bears the name. */
Draft *draft_load_builtin(const char *name, GError **error);

/* A copy shares the original's random seed, and any measured times, which are read only once. */
Draft *draft_copy(const Draft *draft);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Each does what its option does: `--KEY VALUE`, `--fault TEXT` and `--expect TEXT`. */
bool draft_set(Draft *draft, const char *key, const char *value, GError **error);
bool draft_add_fault(Draft *draft, const char *text, GError **error);
bool draft_add_expectation(Draft *draft, const char *text, GError **error);

/* Takes back every --fault. */
void draft_forget_faults(Draft *draft);

/* Makes `own` the lock. It must outlive the draft and its scenarios. */
void draft_use_own_lock(Draft *draft, const OwnLock *own);
void draft_use_own_update(Draft *draft, const OwnUpdate *own);

Scenario *draft_resolve(Draft *draft, GError **error);

/* Adds a copy of the path of each file that the draft reads; "-" is standard input. */
void draft_list_files(const Draft *draft, GPtrArray *paths);

/* If the error begins with the name of a key that the file gave, adds the file and its line. */
void draft_locate(const Draft *draft, GError **error);
