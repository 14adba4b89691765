/* A task's commands to Redis: which connection they take, and whose fault it is if that breaks. */
#pragma once

#include "world/real/state.h"

void redis_slots_init(RealTask *task);
void redis_slots_clear(RealTask *task);

/* These implement Driver. */
void real_connect(Task *task, int role);
void real_disconnect(Task *task, int role);
void real_send(Task *task, int role, const Command *command);
const Reply *real_receive(Task *task, int role, const Command *command);
const Reply *real_await_message(Task *task, Micros deadline);
char *real_explain(Task *task, int role, const char *error_text);
