/* A child process that never outlives flashlock, even if flashlock is killed outright. */
#pragma once

#include "base/error.h"

typedef struct Process Process;

/* Every member but `arguments` may be left out. */
typedef struct {
    const char *const *arguments; /* ends in NULL; the first is looked for on PATH */
    const char *const *environment;
    const char *folder;
    int input, output, errors;      /* descriptors for the child; 0 stands for /dev/null */
    void (*prepare)(void *context); /* runs in the child, so only async-signal-safe calls */
    void *context;
    bool ties_family; /* those that it starts die with flashlock too; this takes two files */
} Launch;

/* Any thread may call it. The child gets a session of its own, so Ctrl-C reaches us alone. */
Process *process_start(const Launch *launch, GError **error);

bool process_has_ended(const Process *process);

/* Once it has ended. As in a shell, that is 128 and the signal's number if one killed it. */
int process_exit_code(const Process *process);

/* Signals the child, and those that it started. */
void process_signal(const Process *process, int number);

/* Leaves it to the child to end those that it started. */
void process_signal_alone(const Process *process, int number);

/* Kills them, and waits until the child is gone. */
void process_free(Process *process);

/* Each renewal, repeat or return has connections, and nobody knows how many will run at once. */
enum { SPARE_CONNECTIONS = 30000 };

/*
 * Raises the limit on open files, for us and for later children, so that `count` more fit. If it
 * can, it makes room for the spare connections too.
 */
bool open_files_reserve(int count, GError **error);
