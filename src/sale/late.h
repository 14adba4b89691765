#pragma once

#include "world/network.h"

/* Records what a command did when it landed after its sender had given up. `sale` is the Sale. */
void late_command_landed(Task *task, void *sale, const LateCommand *late);
