/*
 * Faults on the way between a buyer and the lock's servers. They are the same in both worlds and
 * for every kind of server, because the traffic is held before it reaches a driver. All the tasks
 * that act for a buyer suffer them.
 */
#pragma once

#include "base/digest.h"
#include "world/world.h"

typedef struct Network Network;

typedef enum {
    OUTAGE_DISCONNECT, /* commands fail at once, and never arrive */
    OUTAGE_PARTITION,  /* commands and replies are held, and then delivered */
    OUTAGE_KIND_COUNT,
} OutageKind;

/* A task of its own ends the outage, and then delivers what was held. */
void network_begin_outage(Task *buyer, OutageKind kind, Micros until);

bool network_is_out(const Task *task, OutageKind kind);

/* When the task's outage is due to end; 0 if it has none. */
Micros network_outage_end(const Task *task, OutageKind kind);

/* Until when an attempt could only fail and leave no trace, so that it need not be made; or 0. */
Micros network_unreachable_until(const Task *task);

/* ---- Late commands: their senders gave up on them, and they land all the same ---- */

typedef enum { LATE_CREATED_KEY, LATE_REMOVED_KEY, LATE_OTHER } LateEffect;

typedef struct {
    int buyer;
    int32_t hold; /* 0 if the buyer had none when it sent the command */
    int lock;
    Micros sent;
    LateEffect effect; /* on the lock's key, at the server that it reached */
} LateCommand;

typedef void LateCommandLanded(Task *task, void *context, const LateCommand *late);

/* For the supervisor, before it admits the buyers. It does nothing in a sale with no outages. */
void network_open(Task *supervisor, LateCommandLanded *landed, void *context);

/* Drops the commands that are still held, and waits until every other task has returned. */
void network_close(Task *supervisor);

/* When the last of the late commands is due to land; 0 if none is on its way. */
Micros network_last_landing(const Task *task);

/* ---- For the world's own code ---- */

/* Adds each buyer's outages, and the commands that they hold. */
void network_digest(const Task *task, Digest *digest);

/* Waits until the task's partition is over, or for command_timeout. */
Io network_await_healing(Task *task);

typedef LateEffect LateDelivery(Task *task, int role, const Command *command, const char *key);

/* Copies a command that timed out, and gives it to `deliver` when the partition is over. */
void network_send_late(Task *sender, int role, const Command *command, LateDelivery *deliver);
