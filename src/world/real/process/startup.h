/* Waiting for a private server to come up, and saying why it did not. */
#pragma once

#include "base/duration.h"
#include "world/real/process/folder.h"
#include "world/real/process/process.h"

typedef struct {
    const char *program;  /* for messages */
    const char *option;   /* that names the user's own server instead: "--redis URL" */
    const Folder *folder; /* has its log */
    const Process *process;
    Micros look_every, longest;
} Startup;

/* False if the process ends, the time runs out or Ctrl-C comes, before `goal` is met. */
bool startup_await(const Startup *startup, bool (*goal)(const void *server), const void *server,
                   GError **error);

/* Sets the error, with the server's last words. Returns false. */
bool startup_failed(const Startup *startup, GError **error);
