/* A temporary folder that only this user can enter, for a private server's socket and files. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    char *short_path; /* another name for it, short enough to begin a unix socket's path */
    int descriptor;
    int marker; /* a file in it, which stays locked for as long as we live */
} Folder;

/* The first call also removes the folders that killed runs have left. */
Folder *folder_new(GError **error);

/* Empties the server's log, and returns a descriptor that writes to it; or -1. */
int folder_open_log(const Folder *folder, GError **error);

/* The log's last line that is not indented, fit to print. A new string. */
char *folder_last_log_line(const Folder *folder);

/* Advice in a message about a server. */
#define SEE_ITS_LOG "See its log"

/*
 * "`name` `trouble`", as a new string. A private server's log goes with its folder, so there
 * SEE_ITS_LOG gives way to the log's last line. `folder` is NULL for a user's server.
 */
char *server_trouble(const char *name, const Folder *folder, const char *trouble);

/* Removes it, with all that it holds. */
void folder_free(Folder *folder);
