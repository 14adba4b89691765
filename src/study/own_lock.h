/* Makes the user's own lock ready, and refuses before any sale what could never run. */
#pragma once

#include "base/error.h"
#include "scenario/own_lock.h"

OwnLock *own_lock_from_scripts(const char *folder, GError **error);
OwnLock *own_lock_from_command(const char *command, GError **error);

/* A missing script is no error here, and has no text. */
bool own_script_read(const char *folder, const char *name, TextFile *script, GError **error);

/* Refuses a file that is nearly named so: a misspelt renew.lua would silently never renew. */
bool own_check_file_name(const char *folder, const char *wanted, GError **error);

void own_lock_free(OwnLock *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnLock, own_lock_free)
