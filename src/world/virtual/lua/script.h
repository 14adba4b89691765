/* Runs a script as Redis 7.0's EVAL does. */
#pragma once

#include "world/virtual/redis/call.h"

/* The call's words are the script's KEYS, and then its ARGV. */
Reply script_run(ModelLua *lua, Call *call, const Script *script, int key_count);

/* Whether it is known to need little of the C stack. Compiling needs much, and a user's may. */
bool script_is_shallow(ModelLua *lua, const Script *script);
