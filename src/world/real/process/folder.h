/* A temporary folder that only this user can enter, for a private server's socket and files. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    char *short_path; /* another name for it, short enough to begin a unix socket's path */
    int descriptor;
} Folder;

Folder *folder_new(GError **error);

/* Empties the server's log, and returns a descriptor that writes to it; or -1. */
int folder_open_log(const Folder *folder, GError **error);

/* The log's last line that is not indented, fit to print. A new string. */
char *folder_last_log_line(const Folder *folder);

/* Removes it, with all that it holds. */
void folder_free(Folder *folder);
