/* Commands that a partition held, and that landed after their senders had given up. */
#pragma once

#include "world/network.h"

/* Records what the command did to the lock. `context` is the Sale. */
void late_command_landed(Task *task, void *context, const LateCommand *late);
